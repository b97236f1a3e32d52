//! Reading, resolving and writing scenario files.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tabletsim::scenario::*;
use tabletsim::units::{Share, Time};
use toml::Value;

const EVERY_KEY: &str = include_str!("every_key.toml");

const ORDERS: &str = r#"# Orders.
#
# They arrive.
duration = "5m"

[cluster]
preset = "datastore"
write_cost = "1ms"

[table.Order]
key = "{id}"
indexes = [["id"], ["at"]]
fields.id = { type = "sequence" }
fields.at = { type = "timestamp", offset = "1h", indexed = false }

[stream.save]
table = "Order"
op = "insert"
rate = { ramp = "500/50/5", max = 900 }
pick = { zipf = 0.5, items = 10 }
where.id = { min = 1, max = 5 }

# Workers in place of a rate.
[variant.closed]
unset = ["stream.save.rate", "cluster.write_cost"]
stream.save.workers = 4
table.Order.key = "x{id}"

[variant.broken]
stream.save.batch = 0

[expect.base]
verdict = "fail"
"#;

fn orders() -> ScenarioFile {
    ScenarioFile::from_text("/plans/orders.toml", ORDERS).unwrap()
}

fn overrides(texts: &[&str]) -> Vec<Override> {
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

/// The value at `path` after one override, as TOML.
fn after(change: &str, path: &str) -> String {
    orders().resolve(None, &overrides(&[change])).unwrap().value_at(path).unwrap().to_string()
}

fn refusal(change: &str) -> Problem {
    orders().resolve(None, &overrides(&[change])).unwrap_err().problem
}

#[test]
fn layers_apply_in_the_order_preset_file_variant_overrides() {
    let base = orders().resolve(None, &[]).unwrap();
    assert_eq!((base.name.as_str(), base.seed), ("orders", 1));
    assert_eq!((base.cluster.write_cost, base.cluster.base_latency), (Time::from_millis(1), Time::from_millis(20)));

    let changes = overrides(&["stream.save.workers=5", "stream.save.workers=6"]);
    let closed = orders().resolve(Some("closed"), &changes).unwrap();
    assert_eq!(closed.table["Order"].key.as_deref(), Some("x{id}"));
    assert_eq!(closed.stream["save"].workers, Some(Shape::Constant(6.0)));
}

#[test]
fn unset_removes_a_value_and_uncovers_the_presets() {
    let closed = orders().resolve(Some("closed"), &[]).unwrap();
    assert_eq!(closed.stream["save"].rate, None);
    assert_eq!(closed.cluster.write_cost, Time(1_650_000));
    assert_eq!(refusal(r#"unset=["stream.sav"]"#).help.unwrap(), "did you mean `save`?");
}

#[test]
fn tables_merge_and_arrays_replace() {
    assert_eq!(after("stream.save.rate={max=7}", "stream.save.rate"), r#"{ ramp = "500/50/5", max = 7.0 }"#);
    assert_eq!(after("stream.save.where.id.min=2", "stream.save.where.id"), "{ min = 2, max = 5 }");
    assert_eq!(after(r#"table.Order.indexes=[["at"]]"#, "table.Order.indexes"), r#"[["at"]]"#);
}

#[test]
fn a_series_starts_from_a_number_as_from_its_text() {
    let from =
        |time| after(&format!("stream.save.rate={{file='a',time='t',value='n',from={time}}}"), "stream.save.rate.from");
    assert_eq!(["60", "'60'"].map(from), [r#""60""#; 2]);
}

#[test]
fn a_path_can_name_one_item_of_an_array() {
    assert_eq!(after("table.Order.indexes.1.0=-at", "table.Order.indexes"), r#"[["id"], ["-at"]]"#);
    assert_eq!(refusal("table.Order.indexes.2.0=at").message, "the list has 2 items, counted from 0");
}

#[test]
fn a_new_kind_drops_the_old_ones_keys() {
    assert_eq!(after(r#"stream.save.rate.steps=[["1s",2]]"#, "stream.save.rate"), r#"{ steps = [["1s", 2.0]] }"#);
    assert_eq!(after("stream.save.pick.recent=1", "stream.save.pick"), "{ recent = 1.0 }");
    assert_eq!(after("stream.save.where.id.is=3", "stream.save.where.id"), "{ is = 3 }");
    let field = "table.Order.fields.at";
    assert_eq!(after(&format!("{field}.type=uuid4"), field), r#"{ type = "uuid4", indexed = false }"#);
    assert_eq!(after(&format!("{field}.type=timestamp"), &format!("{field}.offset")), r#""1h""#);
}

#[test]
fn an_unknown_key_gets_the_nearest_valid_name_wherever_it_is() {
    let typos = [
        ("duraton", "duration"),
        ("cluster.split.treshold", "threshold"),
        ("table.Order.Rows", "rows"),
        ("table.Order.fields.at.ofset", "offset"),
        ("table.Order.fields.id.indexd", "indexed"),
        ("table.Order.fields.new.tpye", "type"),
        ("stream.save.rte", "rate"),
        ("stream.save.bach", "batch"),
        ("stream.save.step.a.aftr", "after"),
        ("stream.save.rate.mx", "max"),
        ("stream.save.pick.zipff", "zipf"),
        ("stream.save.limit.mn", "min"),
        ("stream.save.trace.fiel", "file"),
        ("stream.save.workers.fil", "file"),
        ("slo.error", "errors"),
    ];
    for (path, nearest) in typos {
        let problem = refusal(&format!("{path}=1"));
        assert_eq!(problem.path.join("."), path);
        assert_eq!(problem.help, Some(format!("did you mean `{nearest}`?")), "{path}");
    }
}

#[test]
fn a_word_that_is_no_slip_gets_its_synonym_or_all_the_choices() {
    let advice = [
        ("cluster.nodes=3", "did you mean `servers`?"),
        ("stream.save.op=write", "did you mean `insert`?"),
        ("stream.save.op=query", "did you mean `scan`?"),
        ("table.Order.fields.id.type=int", "the choices are "),
        ("slo.p90=1s", "the choices are p50, p95, p99"),
    ];
    for (change, beginning) in advice {
        let help = refusal(change).help.unwrap();
        assert!(help.starts_with(beginning), "{change}: {help}");
    }
}

#[test]
fn of_very_many_choices_only_the_nearest_are_listed() {
    let help = ScenarioFile::builtin("timestamp").unwrap_err().problem.help.unwrap();
    assert!(help.contains("timestamp-index") && help.split(", ").count() == 5, "{help}");
}

#[test]
fn a_value_that_is_wrong_by_itself_is_refused_at_its_own_path() {
    let wrong = [
        ("duration=0s", ""),
        ("duration=20", ""),
        ("cluster.cores=0", ""),
        ("cluster.servers=2.5", ""),
        ("cluster.tick=0s", ""),
        ("cluster.group.rate=0", ""),
        ("cluster.autoscale={min=3,max=2,target=0.5}", ".max"),
        ("table.Order.rows=-1", ""),
        ("table.Order.fields.c={type='choice',values=[1,2],weights=[1,-1]}", ".weights.1"),
        ("table.Order.fields.at.offset=soon", ""),
        ("stream.save.rate=-1", ""),
        ("stream.save.rate=nan", ""),
        ("stream.save.rate.max=inf", ""),
        ("stream.save.rate={steps=[['2s',1],['1s',1]]}", ".steps.1"),
        ("stream.save.rate={points=[['2s',1,3]]}", ".points.0"),
        ("stream.save.rate={ramp='1/1/1',steps=[]}", ".steps"),
        ("stream.save.if.below=2", ""),
        ("stream.save.client.attempts=0", ""),
        ("stream.save.step.a.pick.zipf=-1", ""),
        ("slo.errors=5", ""),
        ("slo.window=0s", ""),
    ];
    for (change, inner) in wrong {
        assert_eq!(refusal(change).path.join("."), format!("{}{inner}", Override::split(change).unwrap().0));
    }
}

#[test]
fn a_problem_points_at_the_layer_that_gave_the_value() {
    let (file, changes) = (orders(), overrides(&["stream.save.op=read"]));
    let place = |path: &str| {
        let diagnostic = file.locate(Problem::at(&path.split('.').collect::<Vec<_>>(), "no"), Some("closed"), &changes);
        diagnostic.location().map(|(origin, line)| format!("{origin}:{line}")).unwrap()
    };
    assert_eq!(place("table.Order.indexes.1.0"), "/plans/orders.toml:12");
    assert_eq!(place("table.Order.key"), "/plans/orders.toml:27");
    assert_eq!(place("stream.save.op"), "command line:1");
    assert_eq!(place("cluster.tick"), "preset datastore:1");
    assert_eq!(place("stream.save.stop"), "/plans/orders.toml:16", "an absent key is shown at its table");

    let message = file.resolve(Some("broken"), &[]).unwrap_err().to_string();
    assert!(message.contains("orders.toml:30") && message.contains("stream.save.batch = 0"), "{message}");
}

#[test]
fn a_resolved_scenario_reads_back_the_same_from_any_folder() {
    let file = ScenarioFile::from_text("/plans/all.toml", EVERY_KEY).unwrap();
    let scenario = file.resolve(None, &[Override::seed(u64::MAX)]).unwrap();
    assert_eq!(scenario.stream["replay"].trace.as_ref().unwrap().file, Path::new("/plans/data/trace.csv"));
    assert_eq!(scenario.stream["many"].transaction, Some(Transaction { fail: Share(0.02), rollback: Share(1.0) }));
    assert_eq!((scenario.cluster.group.rate, scenario.cluster.group.per_transaction), (None, Some(25)));

    let copy = ScenarioFile::from_text("/elsewhere/scenario.toml", &scenario.to_toml()).unwrap();
    assert_eq!(copy.resolve(None, &[]), Ok(scenario));
}

#[test]
fn comments_and_expectations_are_kept_beside_the_scenario() {
    let file = orders();
    assert_eq!(file.story(), "Orders.\n\nThey arrive.");
    assert_eq!(file.variants().collect::<Vec<_>>(), ["closed", "broken"]);
    assert_eq!([file.variant_story("closed"), file.variant_story("broken")], ["Workers in place of a rate.", ""]);
    assert_eq!(file.expectations()["base"]["verdict"].as_str(), Some("fail"));
    assert_eq!(file.text_without_expectations(), ORDERS[..ORDERS.find("\n[expect").unwrap()]);
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("orders.toml");
    let text = format!("\u{feff}{}", ORDERS.replace('\n', "\r\n"));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        std::fs::write(&path, bytes).unwrap();
        let file = ScenarioFile::open(&path).unwrap();
        assert_eq!((file.resolve(None, &[]), file.story()), (orders().resolve(None, &[]), orders().story()));
    }
}

#[test]
fn words_may_be_in_any_letter_case() {
    let changes = [
        "cluster.preset=Datastore",
        "cluster.max_wait=None",
        "stream.save.op=INSERT",
        "table.Order.fields.at.type=Timestamp",
    ];
    assert_eq!(orders().resolve(None, &overrides(&changes)), orders().resolve(None, &[]));
}

#[test]
fn huge_and_deeply_nested_files_are_refused() {
    let deep = ["a = ".to_owned() + &"[".repeat(100_000), "a.".repeat(100_000) + "a = 1"];
    for text in deep.into_iter().chain(["#".repeat(5 << 20)]) {
        let message = ScenarioFile::from_text("big.toml", &text).unwrap_err().to_string();
        assert!(message.len() < 1000, "{} bytes", message.len());
    }
}

fn only_preset(name: &str) -> ScenarioFile {
    ScenarioFile::from_text("preset.toml", &format!("cluster.preset = '{name}'")).unwrap()
}

/// A time, share, size or plain number as a number.
fn magnitude(value: &Value) -> Option<f64> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let share = || text.parse().ok().map(|Share(share)| share);
    let size = || text.parse().ok().map(|tabletsim::units::Bytes(size)| size as f64);
    text.parse().ok().or_else(|| text.parse().ok().map(Time::as_secs)).or_else(share).or_else(size)
}

#[test]
fn every_unpublished_number_of_a_preset_lies_in_a_valid_range() {
    let is_users_choice = |path: &str| path.starts_with("slo.") || ["cluster.servers", "cluster.cores"].contains(&path);
    for file in PRESETS.map(only_preset) {
        for Constant { path, value, origin, range, overridden, .. } in file.resolve(None, &[]).unwrap().constants() {
            let is_uncertain = origin != Origin::Published && magnitude(&value).is_some() && !is_users_choice(&path);
            assert!(!overridden && range.is_some() == is_uncertain, "{path}");
            let Some([low, high]) = range else { continue };
            assert!([&low, &value, &high].map(magnitude).is_sorted(), "{path}");
            file.resolve(None, &[low, high].map(|end| Override::new(&path, end).unwrap())).unwrap();
        }
    }
}

#[test]
fn bigtables_costs_are_the_reciprocals_of_its_published_rates() {
    for (name, published) in [("bigtable-ssd", [17_000.0, 14_000.0, 220e6]), ("bigtable-hdd", [500.0, 10_000.0, 180e6])]
    {
        let cluster = only_preset(name).resolve(None, &[]).unwrap().cluster;
        let seconds = [cluster.read_cost.as_secs(), cluster.write_cost.as_secs(), cluster.scan_cost.as_secs() / 1024.0];
        assert!(seconds.iter().zip(published).all(|(cost, rate)| (cost * rate - 1.0).abs() < 1e-3), "{name}");
    }
}

#[test]
fn every_presets_clients_have_every_key_but_a_budget_and_the_choice_of_retries() {
    let keys = ScenarioFile::json_schema()["definitions"]["Client"]["properties"].as_object().unwrap().len();
    for name in PRESETS {
        let Clients { read, write, scan, transaction } = only_preset(name).resolve(None, &[]).unwrap().cluster.client;
        for client in [read, write, scan, transaction] {
            let given = toml::Table::try_from(client).unwrap().len() - usize::from(client.retry_timeouts.is_some());
            assert_eq!((given, client.budget), (keys - 2, None), "{name}");
        }
    }
}

#[test]
fn datastore_does_not_retry_a_commit_but_bigtable_and_firestore_do() {
    let attempts = |name| only_preset(name).resolve(None, &[]).unwrap().cluster.client.write.attempts;
    assert_eq!(["bigtable-ssd", "datastore", "firestore"].map(attempts), [Some(10), Some(1), Some(5)]);
}

#[test]
fn only_a_different_value_counts_as_overridden() {
    let constants = orders().resolve(None, &overrides(&["cluster.split.window=120s"])).unwrap().constants();
    let overridden: Vec<_> = constants.iter().filter(|constant| constant.overridden).collect();
    assert_eq!(overridden.iter().map(|constant| &constant.path).collect::<Vec<_>>(), ["cluster.write_cost"]);
    assert_eq!((overridden[0].value.as_str(), overridden[0].preset_value.as_str()), (Some("1ms"), Some("1650us")));
}

/// The names of all the keys and words that a schema allows.
fn vocabulary<'a>(schema: &'a serde_json::Value, words: &mut Vec<&'a str>) {
    words.extend(schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str()));
    words.extend(schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]).filter_map(|w| w.as_str()));
    let values = schema.as_object().into_iter().flat_map(|keys| keys.values());
    values.chain(schema.as_array().into_iter().flatten()).for_each(|inner| vocabulary(inner, words));
}

#[test]
fn the_reference_names_every_key_and_word_of_the_schema() {
    let code = include_str!("../../docs/scenarios.md").split('`').skip(1).step_by(2);
    let named: Vec<_> =
        code.flat_map(|code| code.split(|c: char| !(c.is_alphanumeric() || "_-".contains(c)))).collect();
    let (schema, mut words) = (ScenarioFile::json_schema(), Vec::new());
    vocabulary(&schema, &mut words);
    assert!(["unset", "buckets", "key-order", "loop", "firestore"].iter().all(|word| words.contains(word)));
    words.retain(|word| word.contains(char::is_alphanumeric) && !named.contains(word));
    assert!(words.is_empty(), "docs/scenarios.md lacks {words:?}");
}

fn paths(value: &Value, path: Vec<String>, all: &mut Vec<Vec<String>>) {
    let keys = value.as_table().into_iter().flatten().map(|(key, inner)| (key.clone(), inner));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(at, inner)| (at.to_string(), inner));
    keys.chain(items).for_each(|(key, inner)| paths(inner, [&path[..], &[key]].concat(), all));
    all.extend((!path.is_empty()).then_some(path));
}

#[test]
fn any_value_at_any_path_is_refused_with_its_place_or_reads_back_the_same() {
    let file = ScenarioFile::from_text("/plans/all.toml", EVERY_KEY).unwrap();
    let mut all = Vec::new();
    paths(&file.resolve(None, &[]).unwrap().to_table().into(), Vec::new(), &mut all);
    let values = ["0", "-1", "3", "0.5", "1e300", "nan", "9223372036854775807", "true", "[]", "[1]", "{}", "{a=1}"];
    for path in all {
        for value in values.iter().chain(&["''", "none", "1ns", "500y", "50%", "2020-01-01", "\"\\u001b\\n\""]) {
            let change = Override { path: path.clone(), value: Override::parse_value(value) };
            match file.resolve(None, std::slice::from_ref(&change)) {
                Ok(scenario) => {
                    let copy = ScenarioFile::from_text("copy.toml", &scenario.to_toml()).unwrap();
                    assert_eq!(copy.resolve(None, &[]), Ok(scenario), "{change}");
                }
                Err(error) => assert!(error.location().is_some() && !error.to_string().contains('\u{1b}'), "{change}"),
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 500, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_read_or_refused_with_its_line(at in 0..EVERY_KEY.len() - 9, cut in 0..9usize, noise in "[ -~\n\ré\u{9b}]{0,4}") {
        let text = format!("{}{noise}{}", &EVERY_KEY[..at], &EVERY_KEY[at + cut..]);
        if let Err(error) = ScenarioFile::from_text("all.toml", &text).and_then(|file| file.resolve(None, &[])) {
            let message = error.to_string();
            prop_assert!(message.contains("all.toml:") && !message.contains(['\r', '\u{9b}']), "{}", message);
        }
    }
}
