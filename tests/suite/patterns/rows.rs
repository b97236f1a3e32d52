//! Which rows `pick` and `where` choose, seen in the load on four servers that each hold a quarter of the keys.

use tabletsim::study::Run;

use super::{assert_near, assert_refused, assert_shares, outcome, run, shares};

const QUARTERS: &str = r#"
    duration = "100s"
    cluster = { preset = "bigtable-ssd", servers = 4, split.policy = "none", balance.policy = "none" }
    table.T = { key = "{id:04}", rows = 1000, presplit = 4, fields.id.type = "sequence" }
    stream.s = { table = "T", op = "read", rate = 200 }
"#;

/// Four regions of 25 shops.
const SHOPS: &str = r#"table.T={ key = "{region}#{shop:02}", rows = "all", fields = { region = { type = "choice", count = 4 }, shop = { type = "choice", count = 25 } } }"#;

fn quarters(changes: &[&str]) -> [f64; 4] {
    shares(&run(QUARTERS, changes).recording.slices)
}

fn in_shops(stream: &str) -> Run {
    run(QUARTERS, &["unset=['table.T.fields.id']", SHOPS, &format!("stream.s={{ {stream} }}")])
}

fn rows_per_request(run: &Run) -> f64 {
    let stream = &run.summary.streams["s"];
    stream.rows_read as f64 / stream.offered as f64
}

fn harmonic(ranks: u32) -> f64 {
    (1..=ranks).map(|rank| 1.0 / f64::from(rank)).sum()
}

#[test]
fn uniform_oldest_and_latest_fall_where_they_say() {
    assert_shares(quarters(&["stream.s.pick=uniform"]), [0.25; 4]);
    assert_shares(quarters(&["stream.s.pick=oldest"]), [1.0, 0.0, 0.0, 0.0]);
    assert_shares(quarters(&["stream.s.pick=latest"]), [0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_hot_set_gets_its_share() {
    assert_shares(quarters(&[r#"stream.s.pick={ hot = "25%", share = "70%" }"#]), [0.7, 0.1, 0.1, 0.1]);
}

#[test]
fn recent_follows_zipfs_law_from_the_newest_row() {
    let expected = [750, 500, 250, 0].map(|newer| (harmonic(newer + 250) - harmonic(newer)) / harmonic(1000));
    assert_shares(quarters(&["stream.s.pick={ recent = 1 }"]), expected);
}

#[test]
fn zipf_follows_its_law_over_rows_or_over_items() {
    let by_rank = |pick| {
        let mut shares = quarters(&["table.T.rows=4", pick]);
        shares.sort_by(|left, right| right.total_cmp(left));
        shares
    };
    assert_shares(by_rank("stream.s.pick={ zipf = 1 }"), [1.0, 2.0, 3.0, 4.0].map(|rank| 1.0 / rank / harmonic(4)));
    assert_shares(by_rank("stream.s.pick={ zipf = 1, items = 1 }"), [1.0, 0.0, 0.0, 0.0]);
}

#[test]
fn missing_finds_nothing_and_is_ok() {
    let stream = outcome(QUARTERS, &["stream.s.pick=missing"]);
    assert_near(stream.ok as f64, 20_000.0, 0.03);
    assert_eq!((stream.rows_read, stream.failed), (0, 0));
}

#[test]
fn key_order_and_shuffled_visit_each_row_once_and_only_one_is_in_order() {
    for (pick, at_first) in [("key-order", [1.0, 0.0, 0.0, 0.0]), ("shuffled", [0.25; 4])] {
        let stream = format!(r#"stream.s={{ op = "delete", pick = "{pick}", rate = 1000 }}"#);
        let run = run(QUARTERS, &[&stream, r#"table.T={ key = "{id}", rows = 80_000, fields.id.type = "uuid4" }"#]);
        assert_eq!((run.summary.streams["s"].offered, run.summary.tables["T"].rows), (80_000, 0), "{pick}");
        let slices = &run.recording.slices;
        assert_shares(shares(&slices[..slices.len() / 10]), at_first);
    }
}

#[test]
fn where_binds_a_read_to_a_value_a_range_or_any_value() {
    for (binding, expected) in
        [("{ is = 2 }", [0.0, 0.0, 1.0, 0.0]), ("{ min = 1, max = 2 }", [0.0, 0.5, 0.5, 0.0]), ("'any'", [0.25; 4])]
    {
        let run = in_shops(&format!("where.region = {binding}"));
        assert_shares(shares(&run.recording.slices), expected);
        assert_eq!(rows_per_request(&run), 1.0, "{binding}");
    }
}

#[test]
fn each_makes_a_call_for_every_value() {
    let run = in_shops("where = { region = 'each', shop.is = 7 }");
    assert_eq!((run.summary.streams["s"].calls_per_request, rows_per_request(&run)), (4.0, 4.0));
    assert_shares(shares(&run.recording.slices), [0.25; 4]);
}

#[test]
fn a_scan_returns_the_rows_within_its_bounds_on_any_number_of_tablets() {
    for (bindings, rows) in [
        ("region.is = 2", 25.0),
        ("region = 'any'", 25.0),
        ("region.min = 1", 75.0),
        ("region.max = 1", 50.0),
        ("region.is = 2, shop = { min = 5, max = 14 }", 10.0),
        ("region = 'each', shop.max = 2", 12.0),
    ] {
        assert_eq!(rows_per_request(&in_shops(&format!("op = 'scan', where = {{ {bindings} }}"))), rows, "{bindings}");
    }
}

#[test]
fn a_bound_on_time_moves_with_the_clock() {
    // A row was born in each second before the start, so the last ten minutes hold 600 at first and 500 at the end.
    let table = r#"table.T={ key = "{id}", history = "1000s", fields.id.type = "timestamp" }"#;
    let run = run(QUARTERS, &[table, r#"stream.s={ op = "scan", where.id = { min = "now-10m", max = "now" } }"#]);
    assert_near(rows_per_request(&run), 550.0, 0.01);
}

#[test]
fn an_insert_overwrites_its_key_and_may_go_beyond_a_choices_count() {
    let rows_after = |region| in_shops(&format!("op = 'insert', where.region.is = {region}")).summary.tables["T"].rows;
    assert_eq!([3, 4].map(rows_after), [100, 125]);
}

#[test]
fn a_scan_that_its_index_cannot_serve_is_refused() {
    let skips_a_field = "stream.s={ op = 'scan', where.shop.is = 7 }";
    assert_refused(QUARTERS, &[SHOPS, skips_a_field], "stream.s.where.shop", "cannot bind");
    let after_a_range = "stream.s={ op = 'scan', where = { region.min = 1, shop.is = 7 } }";
    assert_refused(QUARTERS, &[SHOPS, after_a_range], "stream.s.where.shop", "cannot bind");
    assert_refused(QUARTERS, &[SHOPS, "stream.s={ op = 'scan', index = ['shop'] }"], "stream.s.index", "index");
}

const READINGS: &str = r#"
    duration = "10s"
    cluster.preset = "bigtable-ssd"
    [table.T]
    key = "{device}#{second}"
    fields.device = { type = "choice", count = 2 }
    fields.second = { type = "timestamp", resolution = "1s" }
    [stream.write]
    table = "T"
    op = "insert"
    rate = 100
"#;

#[test]
fn an_insert_overwrites_the_row_with_its_rounded_time_or_its_hash() {
    let rows = |changes: &[&str]| run(READINGS, changes).recording.keyspaces[0].rows;
    assert_eq!(rows(&[]), 2 * 10);
    assert_eq!(
        rows(&[
            "table.T.fields.id.type=uuid4",
            "table.T.fields.h={type='hash',of='id',buckets=4}",
            "table.T.key='{h}'"
        ]),
        4
    );
}

#[test]
fn inserts_of_one_rounded_time_contend_for_one_entity_group() {
    let hourly = ["cluster.preset=datastore-legacy", "table.T.key='{second}'", "table.T.fields.second.resolution=1h"];
    let writes = outcome(READINGS, &hourly);
    // A burst of 20, and then one a second until the last has waited for 30.
    assert!((58..=61).contains(&writes.ok), "{}", writes.ok);
}

#[test]
fn listed_numbers_sort_as_their_padded_text_or_as_integer_ids() {
    let up_to_nine = |preset: &str, key: &str| {
        let text = format!(
            "duration = '10s'\ncluster.preset = '{preset}'\n\
             table.T = {{ key = '{key}', rows = 'all', fields.k = {{ type = 'choice', values = [2, 9, 10, 100] }} }}\n\
             stream.s = {{ table = 'T', op = 'scan', where.k.max = 9, rate = 5 }}"
        );
        let scans = outcome(&text, &[]);
        scans.rows_read / scans.offered
    };
    assert_eq!(
        [up_to_nine("bigtable-ssd", "{k:03}"), up_to_nine("datastore", "{k}"), up_to_nine("bigtable-ssd", "{k}")],
        [2, 2, 4]
    );
}

#[test]
fn a_transaction_that_is_abandoned_before_any_call_still_counts() {
    let abandoned = outcome(READINGS, &["stream.write.transaction.fail=100%"]);
    assert_eq!((abandoned.offered, abandoned.rows_written), (outcome(READINGS, &[]).offered, 0));
}

#[test]
fn a_where_loses_the_rows_that_an_update_takes_out_of_it() {
    let state = r#"table.T.fields.state={ type = "choice", count = 4 }"#;
    let work = r#"stream.s={ op = "update", set = ["state"], where.state.is = 0 }"#;
    for pick in ["uniform", "oldest"] {
        // A quarter of the rows match, and each draws until it gets another of the four states.
        let all = outcome(QUARTERS, &[state, work, "table.T.rows=9000", &format!("stream.s.pick={pick}")]);
        assert_near(all.rows_written as f64, 9000.0 / 4.0 / 0.75, 0.06);
    }
}

#[test]
fn a_where_finds_the_rows_that_an_update_has_brought_into_it() {
    let changes = [
        r#"table.T.fields.touched={ type = "timestamp" }"#,
        "table.T.history=1000d",
        r#"stream.s.where.touched.min="now-5s""#,
        r#"stream.touch={ table = "T", op = "update", set = ["touched"], where.id = { min = 251, max = 500 }, rate = 5, stop = "50s" }"#,
    ];
    let run = run(QUARTERS, &changes);
    assert_near(rows_per_request(&run), 0.55, 0.02);
    assert_shares(shares(&run.recording.slices[5..run.recording.slices.len() / 2]), [0.0, 1.0, 0.0, 0.0]);
    // The rows that are touched were born between 750 and 500 days ago.
    for (born, found) in [("now-800d", 0.55), ("now-400d", 0.0)] {
        let second = [r#"table.T.fields.born={ type = "timestamp" }"#, &format!("stream.s.where.born.min='{born}'")];
        assert_near(rows_per_request(&self::run(QUARTERS, &[&changes[..], &second].concat())), found, 0.02);
    }
}
