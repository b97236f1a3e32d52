//! Index files, workloads, traces and series become scenarios that mean the same.

use std::fs;

use tabletsim::diagnosis::Cause;
use tabletsim::import::{ImportError, Imported, import};
use tabletsim::plan::Context;
use tabletsim::scenario::{FieldKind, KeyOrder, Op, Pick, Rows, ScanLimit, Scenario, ScenarioFile, Shape, TimeUnit};
use tabletsim::study::{Run, Setup};
use tabletsim::units::{Bytes, Time};
use tempfile::TempDir;

use crate::workspace::Workspace;

const YAML: &str = "\
indexes:
- kind: shop.Order
  ancestor: yes
  properties:
  - name: __key__
    direction: desc
- kind: shop.Order
  ancestor: no
  properties:
    - name: customer.id
    - {name: placedAt, direction: descending}
";

const XML: &str = r#"<datastore-indexes autoGenerate="true">
  <!-- Newest first. -->
  <datastore-index kind="shop.Order" ancestor="true"><property name="__key__" direction="desc"/></datastore-index>
  <datastore-index kind="shop.Order" ancestor="false" source="manual">
    <property name="customer.id" direction="asc"/>
    <property name="placedAt" direction="desc"/>
  </datastore-index>
</datastore-indexes>"#;

const JSON: &str = r#"{
  // Comments are allowed.
  "indexes": [
    { "collectionGroup": "posts", "queryScope": "COLLECTION", "fields": [
      { "fieldPath": "tags", "arrayConfig": "CONTAINS" },
      { "fieldPath": "postedAt", "order": "DESCENDING" },
      { "fieldPath": "__name__", "order": "DESCENDING" } ] },
    { "collectionId": "posts", "fields": [
      { "fieldPath": "meta.author", "mode": "ASCENDING" }, { "fieldPath": "id", "mode": "DESCENDING" } ] },
    { "collectionGroup": "posts", "fields": [ { "fieldPath": "embedding", "vectorConfig": { "dimension": 3 } } ] },
    { "collectionGroup": "logs", "fields": [
      { "fieldPath": "level", "order": "ASCENDING" }, { "fieldPath": "time", "order": "ASCENDING" } ] }
  ],
  "fieldOverrides": [
    { "collectionGroup": "posts", "fieldPath": "postedAt", "indexes": [] },
    { "collectionGroup": "posts", "fieldPath": "meta", "indexes": [] },
    { "collectionGroup": "posts", "fieldPath": "purge", "ttl": true },
    { "collectionGroup": "logs", "fieldPath": "*", "indexes": [] },
    { "collectionGroup": "logs", "fieldPath": "level", "indexes": [ { "order": "DESCENDING" } ] }
  ]
}"#;

/// An import, and the folder that holds its file.
struct Trial {
    outcome: Result<Imported, ImportError>,
    _folder: TempDir,
}

impl Trial {
    fn named(name: &str, content: impl AsRef<[u8]>, settings: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, content).unwrap();
        let settings: Vec<_> = settings.iter().map(|setting| setting.parse().unwrap()).collect();
        Self { outcome: import(&path, &settings), _folder: folder }
    }

    fn of(content: impl AsRef<[u8]>) -> Self {
        Self::named("file", content, &[])
    }

    fn scenario(&self) -> Scenario {
        let text = &self.outcome.as_ref().unwrap().scenario;
        ScenarioFile::from_text("imported.toml", text).unwrap().resolve(None, &[]).unwrap()
    }

    fn run(&self, variant: Option<&str>) -> Run {
        let file = ScenarioFile::from_text("imported.toml", &self.outcome.as_ref().unwrap().scenario).unwrap();
        Setup::new(&file).variant(variant).run(&Context::default()).unwrap()
    }

    fn notes(&self) -> String {
        self.outcome.as_ref().unwrap().notes.join("\n")
    }

    #[track_caller]
    fn assert_refused(&self, words: &str) {
        let error = self.outcome.as_ref().unwrap_err();
        assert!(error.message.contains(words), "{error:?}");
    }
}

fn indexes(scenario: &Scenario, table: &str) -> Vec<String> {
    scenario.table[table].indexes.iter().flatten().map(|index| index.join(" ")).collect()
}

#[test]
fn datastore_indexes_keep_their_ancestors_keys_and_directions() {
    let scenario = Trial::of(YAML).scenario();
    assert_eq!(indexes(&scenario, "shop.Order"), ["__ancestor__ -__key__", "customer.id -placedAt"]);
    let table = &scenario.table["shop.Order"];
    assert!(table.parent.is_some() && matches!(table.fields["placedAt"].kind, FieldKind::Timestamp { .. }));
    assert_eq!(Trial::of(XML).scenario(), scenario);
}

#[test]
fn a_document_is_the_same_as_windows_saves_it() {
    for content in [YAML, XML, JSON, "recordcount=5\nreadproportion=1\n"] {
        let windows = format!("\u{feff}{}", content.replace('\n', "\r\n"));
        let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let clean = Trial::of(content).outcome.unwrap();
        assert_eq!((Trial::of(windows).outcome.unwrap(), Trial::of(utf16).outcome.unwrap()), (clean.clone(), clean));
    }
}

#[test]
fn firestore_overrides_replace_the_automatic_indexes() {
    let scenario = Trial::of(JSON).scenario();
    assert_eq!(indexes(&scenario, "posts"), ["tags -postedAt", "meta.author -id"]);
    assert_eq!(indexes(&scenario, "logs"), ["level time", "-level"]);
    let fields = scenario.table.values().flat_map(|table| &table.fields);
    let exempt: Vec<_> = fields.filter(|(_, field)| field.indexed == Some(false)).map(|(name, _)| name).collect();
    assert_eq!(exempt, ["postedAt", "meta.author", "meta", "level", "time"]);
    assert!(matches!(scenario.table["posts"].fields["purge"].kind, FieldKind::Timestamp { offset: Some(_), .. }));
}

#[test]
fn no_index_is_dropped_in_silence() {
    assert!(Trial::of(JSON).notes().contains("(`embedding`) is left out"));
    let more = "- kind: A\n  properties: [{name: place, mode: geospatial}]\n- kind: shop.Order\n  ancestor: true\n  \
                properties: [{name: __key__, direction: desc}]";
    let notes = Trial::of(format!("{YAML}{more}")).notes();
    assert!(
        notes.contains("(`place`) is left out") && notes.contains("`-__key__`) is listed more than once"),
        "{notes}"
    );
}

#[test]
fn a_mistake_in_an_index_file_is_reported_with_its_line() {
    Trial::of(YAML.replace("direction: desc\n", "directon: desc\n")).assert_refused("line 6");
    Trial::of(XML.replace("\"asc\"", "\"up\"")).assert_refused("line 5: the direction `up`");
    Trial::of(&XML[..XML.rfind('<').unwrap()]).assert_refused("ends inside <datastore-indexes>");
    Trial::of(JSON.replace("arrayConfig", "array")).assert_refused("line 5");
}

#[test]
fn an_empty_index_file_gets_an_example_to_start_from() {
    for (name, content) in [("index.yaml", ""), ("a", "indexes:\n# None yet."), ("a", r#"{"indexes": []}"#)] {
        let trial = Trial::named(name, content, &[]);
        assert!(trial.notes().contains("lists no indexes") && trial.scenario().table.contains_key("Example"));
    }
}

#[test]
fn a_file_of_another_kind_is_told_so() {
    Trial::named("index.yaml", "apiVersion: v1\nentries: {}\n", &[]).assert_refused("Helm");
    Trial::named("app.yaml", "runtime: go\n", &[]).assert_refused("not Datastore's index.yaml");
    Trial::of(r#"{"name": "package"}"#).assert_refused("not firestore.indexes.json");
    Trial::of("{\"t\": 1}\n{\"t\": 2}\n").assert_refused("JSON Lines");
    Trial::of("<html></html>").assert_refused("no <datastore-indexes>");
    Trial::of("[cluster]\npreset = 'firestore'").assert_refused("a scenario already");
    Trial::of("name,colour\nrose,red\n").assert_refused("no column of times");
    Trial::of(b"PK\x03\x04\x14\0\0\0").assert_refused("not text");
}

#[test]
fn names_stay_text_in_keys_strings_and_comments() {
    let name = "a\"]\n[cluster]\n# {x}.'\\ $(y)\u{7}";
    let index =
        serde_json::json!({ "collectionGroup": name, "fields": [{ "fieldPath": name, "arrayConfig": "CONTAINS" }] });
    let scenario = Trial::named("x\nseed = 2", serde_json::json!({ "indexes": [index] }).to_string(), &[]).scenario();
    assert_eq!((indexes(&scenario, name), scenario.seed), (vec![name.to_owned()], 1));
}

#[test]
fn hostile_documents_are_refused() {
    let level = |n: u32| format!("l{n}: &l{n} [{}]\n", format!("*l{},", n - 1).repeat(9));
    Trial::of(format!("l0: &l0 [x]\n{}indexes: *l29", (1..30).map(level).collect::<String>()))
        .assert_refused("not a valid");
    Trial::of(format!("indexes: {}", "[".repeat(100_000))).assert_refused("not a valid");
    Trial::of(format!("{{\"indexes\": {}", "[".repeat(100_000))).assert_refused("not a valid");
    Trial::of("<datastore-indexes>".repeat(100_000)).assert_refused("does not belong");
    Trial::of(format!("indexes: {}", "x".repeat(5 << 20))).assert_refused("over 4 MiB");
}

fn rates(scenario: &Scenario) -> Vec<(&str, Option<Shape>)> {
    scenario.stream.iter().map(|(name, stream)| (name.as_str(), stream.rate.clone())).collect()
}

#[test]
fn ycsb_has_its_own_defaults() {
    let scenario = Trial::of("recordcount=1000\ntarget=100").scenario();
    assert_eq!(rates(&scenario), [("read", Some(Shape::Constant(95.0))), ("update", Some(Shape::Constant(5.0)))]);
    let table = &scenario.table["usertable"];
    assert_eq!((table.rows, table.row_size), (Some(Rows::Count(1000)), Some(Bytes(1000))));
    assert_eq!((table.key.as_deref(), &scenario.stream["read"].call.pick), (Some("user{hash}"), &Some(Pick::Uniform)));
}

#[test]
fn ycsb_proportions_are_weights_beside_the_defaults() {
    let scenario =
        Trial::of("readproportion=0\nscanproportion : 0.1\nreadmodifywriteproportion 0.05\ntarget=400").scenario();
    let expected = [("update", 100.0), ("scan", 200.0), ("read-modify-write", 100.0)];
    assert_eq!(rates(&scenario), expected.map(|(name, rate)| (name, Some(Shape::Constant(rate)))));
    assert_eq!(scenario.stream["scan"].call.limit, Some(ScanLimit::Between { min: 1, max: 1000 }));
    assert_eq!(scenario.stream["read-modify-write"].step["write"].after, ["read"]);
}

#[test]
fn ycsb_distributions_and_key_orders_carry_over() {
    let pick =
        |name| Trial::of(format!("requestdistribution={name}")).scenario().stream["read"].call.pick.clone().unwrap();
    assert_eq!(pick("zipfian"), Pick::Zipf { zipf: 0.99, items: Some(10_000_000_000) });
    assert_eq!(pick("latest"), Pick::Recent { recent: 0.99 });
    assert_eq!(pick("hotspot"), Pick::Hotspot { hot: "20%".parse().unwrap(), share: "80%".parse().unwrap() });
    let ordered = Trial::of("recordcount=1\ninsertorder=ordered\nzeropadding=12").scenario();
    assert_eq!(ordered.table["usertable"].key.as_deref(), Some("user{n:012}"));
    Trial::of("recordcount=1\n\nreadproportion=most").assert_refused("line 3: `readproportion` is `most`");
}

#[test]
fn a_traces_columns_are_proposed_from_their_names() {
    let trial = Trial::of("size,Row Key,count,method,ts\n7,9,2,BatchDelete,1700000000000\n8,10,1,GET,1700000000500\n");
    let trace = trial.scenario().stream["replay"].trace.clone().unwrap();
    let columns = [Some(trace.time), trace.key, trace.op, trace.count].map(Option::unwrap);
    assert_eq!(columns, ["ts", "Row Key", "method", "count"]);
    assert_eq!((trace.format.time_unit, trace.key_order), (Some(TimeUnit::Milliseconds), KeyOrder::Numeric));
    assert_eq!(trace.ops["BatchDelete"], Op::Delete);
}

#[test]
fn without_a_header_they_are_proposed_from_their_cells() {
    let rows: String = (0..40).map(|row| format!("{},{},k{row},get\n", row * 7 % 5, row ^ 1)).collect();
    let trace = Trial::of(rows).scenario().stream["replay"].trace.clone().unwrap();
    assert_eq!([Some(trace.time), trace.key, trace.op].map(Option::unwrap), ["2", "3", "4"]);
}

#[test]
fn the_users_settings_go_before_guesses() {
    let content = "date,from,to\n01/02/2024 10:00,a,b\n01/02/2024 10:01,c,d\n";
    Trial::of(content).assert_refused("line 2: `01/02/2024 10:00` in column `date` is ambiguous");
    let trial = Trial::named("file", content, &["date_order=day-first", "key=to"]);
    assert_eq!(trial.scenario().stream["replay"].trace.as_ref().unwrap().key.as_deref(), Some("to"));
    Trial::named("file", content, &["date_ordre=day-first"]).assert_refused("unknown key `date_ordre`");
}

#[test]
fn a_series_is_taken_as_counts_unless_it_looks_like_rates() {
    for (name, per) in [("requests", 300), ("requests/s", 1)] {
        let content = format!("Time,host,{name}\n2024-01-31 10:00,a,30\n2024-01-31 10:05,a,60\n");
        let scenario = Trial::of(content).scenario();
        let Some(Shape::File(series)) = &scenario.stream["load"].rate else { panic!("{scenario:?}") };
        assert_eq!((series.per, scenario.duration), (Some(Time::from_secs(per)), Some(Time::from_secs(600))));
    }
}

#[test]
fn every_request_of_an_imported_trace_is_replayed_under_either_key() {
    let trial = Trial::of("time,key,op,count\n3,a,get,5\n1,b,set,1\n2,a,scan,2\n3,c,delete,1\n3,b,incr,4\n");
    for variant in [None, Some("salted")] {
        assert_eq!(trial.run(variant).summary.streams["replay"].offered, 13);
    }
}

#[test]
fn every_ycsb_distribution_runs_with_every_operation() {
    let mix = "recordcount=500\ntarget=40\ninsertproportion=1\nscanproportion=1\nreadmodifywriteproportion=1";
    for distribution in ["uniform", "zipfian", "latest", "hotspot", "sequential", "exponential"] {
        for order in ["hashed", "ordered"] {
            let run = Trial::of(format!("{mix}\nrequestdistribution={distribution}\ninsertorder={order}")).run(None);
            assert!(run.summary.streams.values().all(|stream| stream.ok > 0), "{distribution}, {order}");
        }
    }
}

#[test]
fn an_imported_index_file_shows_its_first_hotspot_at_once() {
    let summary = Trial::of(YAML).run(None).summary;
    let first = &summary.findings[0];
    let index = first.place.index.as_ref().unwrap();
    assert_eq!((first.cause, index.concat().trim_start_matches('-')), (Cause::MovingTail, "placedAt"));
}

#[test]
fn times_of_day_are_taken_to_be_on_one_day() {
    let trial = Trial::of("time,key\n9:59:59,a\n10:00:01.5,b\n");
    assert!(trial.notes().contains("one day") && trial.outcome.unwrap().summary.ends_with("over 3 s"));
}

#[test]
fn the_command_prints_only_the_scenario_and_refuses_with_status_2() {
    let workspace = Workspace::with(&[("file", JSON), ("other", "hello")]);
    workspace.run("import file").success().stdout(Trial::of(JSON).outcome.unwrap().scenario);
    workspace.run("import other").code(2).stdout("");
}
