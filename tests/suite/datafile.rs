//! Traces and rate series, as people save them.

use std::io::Write;
use std::sync::Arc;

use flate2::Compression;
use flate2::write::GzEncoder;
use tabletsim::datafile::{DataFiles, Trace};
use tabletsim::scenario::{Op, Problem, SeriesFile, TraceFile};
use tabletsim::units::Time;
use tempfile::NamedTempFile;

const TIME_AND_KEY: &str = "time = 'time'\nkey = 'key'\n";
const TIME_AND_VALUE: &str = "time = 'time'\nvalue = 'value'\n";
const CLEAN: &str = "time,key\n2024-01-31 23:59:58,b\n2024-01-31 23:59:59,a\n2024-02-01 00:00:01,b\n";

/// A file that holds `content`, and the `settings` that read it.
fn saved<Spec: serde::de::DeserializeOwned>(content: impl AsRef<[u8]>, settings: &str) -> (NamedTempFile, Spec) {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(content.as_ref()).unwrap();
    let spec = toml::from_str(&format!("file = '{}'\n{settings}", file.path().display())).unwrap();
    (file, spec)
}

fn trace_with(content: impl AsRef<[u8]>, settings: &str) -> Result<Arc<Trace>, Problem> {
    let (_file, spec) = saved(content, settings);
    DataFiles::default().trace(&spec)
}

fn trace(content: impl AsRef<[u8]>, more_settings: &str) -> Result<Arc<Trace>, Problem> {
    trace_with(content, &format!("{TIME_AND_KEY}{more_settings}"))
}

/// Seconds and rates.
fn series(content: &str, more_settings: &str) -> Result<Vec<(f64, f64)>, Problem> {
    let (_file, spec) = saved(content, &format!("{TIME_AND_VALUE}{more_settings}"));
    Ok(DataFiles::default().series(&spec)?.into_iter().map(|(time, rate)| (time.as_secs(), rate)).collect())
}

fn keys(trace: &Trace) -> Vec<&str> {
    trace.columns[0].ranks.iter().map(|&rank| &trace.columns[0].values[rank as usize]).collect()
}

fn seconds(trace: &Trace) -> Vec<f64> {
    trace.times.iter().map(|time| time.as_secs()).collect()
}

fn gzipped(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Problem>, setting: &str, words: &str) {
    let problem = outcome.unwrap_err();
    assert!(problem.path == [setting] && problem.message.contains(words), "{problem:?}");
}

#[test]
fn a_trace_is_the_same_however_it_was_saved() {
    let clean = trace(CLEAN, "").unwrap();
    assert_eq!((seconds(&clean), keys(&clean)), (vec![0.0, 1.0, 3.0], vec!["b", "a", "b"]));
    let dated = |january: &str, february: &str| CLEAN.replace("2024-01-31", january).replace("2024-02-01", february);
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , ").replace('\n', "\n  \n,\n"),
        CLEAN.replace('\n', ",\n").replace("time,key", "Time ,\"KEY\""),
        format!("Requests, by hour\nExported,2024-03-01\n\n{}", CLEAN.trim_end()),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        dated("31/01/2024", "01/02/2024"),
        dated("1/31/24", "2/1/24"),
        dated("31 Jan 2024", "1 Feb 2024"),
    ];
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in texts.map(String::into_bytes).into_iter().chain([utf16, gzipped(CLEAN.as_bytes())]) {
        assert_eq!(trace(&content, "").as_ref(), Ok(&clean), "{}", String::from_utf8_lossy(&content));
    }
}

#[test]
fn columns_go_by_number_where_there_is_no_header() {
    let numbered = "time = '1'\nkey = '2'\n";
    assert_eq!(trace_with(CLEAN.replace("time,key\n", ""), numbered), trace(CLEAN, ""));
    assert_eq!(trace_with(CLEAN, &format!("{numbered}header = true")), trace(CLEAN, ""));
    assert_refused(trace_with(CLEAN, numbered), "time", "line 1: `time`");
}

#[test]
fn rows_are_sorted_and_those_at_one_time_keep_their_sequence() {
    for rows in ["1,a\n2,b\n2,c\n3,d\n4,e", "4,e\n3,d\n2,c\n2,b\n1,a", "2,b\n1,a\n2,c\n3,d\n4,e"] {
        assert_eq!(keys(&trace(format!("time,key\n{rows}"), "time_unit = 's'").unwrap()), ["a", "b", "c", "d", "e"]);
    }
    let shuffled: String = (0..5003).map(|row| row * 2711 % 5003).map(|time| format!("{time},{time}\n")).collect();
    let sorted = trace(format!("time,key\n{shuffled}"), "time_unit = 's'\nkey_order = 'numeric'").unwrap();
    assert!(sorted.columns[0].ranks.iter().copied().eq(0..5003));
}

#[test]
fn keys_sort_as_text_unless_they_are_said_to_be_numbers() {
    let ranks = |order| trace("time,key\n0,9\n1,10\n", order).unwrap().columns[0].ranks.to_vec();
    assert_eq!(ranks("time_unit = 's'"), [1, 0]);
    assert_eq!(ranks("time_unit = 's'\nkey_order = 'numeric'"), [0, 1]);
}

#[test]
fn operations_counts_and_fields_follow_their_rows() {
    let content = "time,key,verb,n,zone\n2,b,Purge,1,west\n1,a,GET,3,east\n";
    let settings = "time_unit = 's'\nop = 'verb'\ncount = 'n'\nfields.region = 'zone'\n";
    assert_refused(trace(content, settings), "ops", "line 2: `Purge`");
    let read = trace(content, &format!("{settings}ops.purge = 'delete'")).unwrap();
    assert_eq!((&read.ops, &read.counts), (&Some(vec![Op::Read, Op::Delete]), &Some(vec![3, 1])));
    assert_eq!((&*read.columns[1].field, &read.columns[1].ranks[..]), ("region", &[0, 1][..]));
}

#[test]
fn the_tick_is_the_step_of_the_clock_but_two_bursts_do_not_make_one() {
    let tick = |times: &[u64]| {
        let rows: String = times.iter().map(|time| format!("{time},k\n")).collect();
        trace(format!("time,key\n{rows}"), "time_unit = 'ms'").unwrap().tick
    };
    assert_eq!(tick(&[0, 2, 5, 5, 6, 9, 11, 14, 20, 21, 30].map(|tens| 7 + tens * 10_000)), Time::from_secs(10));
    assert_eq!(tick(&[0, 0, 3_600_000, 3_600_000]), Time::from_millis(1));
}

#[test]
fn numeric_times_need_a_unit_from_the_scenario_or_the_header() {
    assert_refused(trace("time,key\n1700000000,a\n", ""), "time_unit", "line 2: `1700000000`");
    let named = |rows: &str| trace_with(format!("time_ms,key\n{rows}"), "time = 'time_ms'\nkey = 'key'");
    assert_eq!(seconds(&named("0,a\n1500.5,b").unwrap()), [0.0, 1.5005]);
    assert_refused(named("1700000000,a"), "time_unit", "another unit");
    let serial_dates = trace("time,key\n45322.5,a\n45322.500694,b\n", "time_unit = 'd'").unwrap();
    assert_eq!(seconds(&serial_dates), [0.0, 60.0]);
}

#[test]
fn a_date_that_reads_two_ways_is_settled_by_a_later_row_or_by_the_user() {
    let content = "time,key\n01/02/2024,a\n02/02/2024,b\n";
    assert_refused(trace(content, ""), "date_order", "line 2: `01/02/2024`");
    assert_eq!(seconds(&trace(content, "date_order = 'month-first'").unwrap())[1], 31.0 * 86_400.0);
    assert_eq!(seconds(&trace(format!("{content}13/02/2024,c"), "").unwrap())[1], 86_400.0);
    assert_refused(trace(format!("{content}13/02/2024,c\n02/14/2024,d"), ""), "date_order", "line 5");
}

#[test]
fn any_other_spelling_can_be_given_as_a_format() {
    let read = trace("time,key\n20240131235958,a\n20240201000001,b\n", "time_format = '%Y%m%d%H%M%S'").unwrap();
    assert_eq!(seconds(&read), [0.0, 3.0]);
}

#[test]
fn a_bad_row_is_reported_with_its_line_whatever_the_line_ends() {
    let rows = [("soon,b", "file"), ("2", "file"), ("2,b,c", "file"), ("2,", "key"), ("2,\"b\n3,c", "file")];
    for (row, setting) in rows {
        for end in ["\n", "\r\n", "\r"] {
            let content = format!("time,key\n1,a\n\n{row}\n4,d\n5,e").replace('\n', end);
            assert_refused(trace(content, "time_unit = 's'"), setting, "line 4:");
        }
    }
}

#[test]
fn a_missing_column_is_answered_with_the_nearest() {
    let problem = trace(CLEAN.replace("key", "keys"), "").unwrap_err();
    assert!(problem.help.unwrap().contains("did you mean `keys`?"));
}

#[test]
fn endless_lines_and_gzip_bombs_are_refused() {
    assert_refused(trace(format!("{CLEAN}{}", "x".repeat(2 << 20)), ""), "file", "line 5: the row is longer");
    let rows = gzipped(format!("1,{}\n", "k".repeat(4000)).repeat(256).as_bytes());
    let bomb = [gzipped(b"time,key\n"), rows.repeat(1000)].concat();
    assert_refused(trace(bomb, "time_unit = 's'"), "file", "unpacks to over");
}

#[test]
fn a_file_is_parsed_once_for_every_speed_and_scale() {
    let files = DataFiles::default();
    let (file, spec): (_, TraceFile) = saved(CLEAN, TIME_AND_KEY);
    let first = files.trace(&spec).unwrap();
    drop(file);
    assert!(Arc::ptr_eq(&first, &files.trace(&TraceFile { speed: 10.0, ..spec }).unwrap()));
    let (file, spec): (_, SeriesFile) = saved("time,value\n2024-01-01,1\n2024-01-02,1\n", TIME_AND_VALUE);
    files.series(&spec).unwrap();
    drop(file);
    assert_eq!(files.series(&SeriesFile { scale: 3.0, ..spec }).unwrap()[0].1, 3.0);
}

#[test]
fn the_fingerprint_follows_the_content_and_not_the_name() {
    let fingerprint = |content: &str| {
        let (files, (_file, spec)) = (DataFiles::default(), saved(content, TIME_AND_KEY));
        files.trace(&spec).unwrap();
        files.fingerprint()
    };
    assert_eq!(fingerprint(CLEAN), fingerprint(CLEAN));
    assert_ne!(fingerprint(CLEAN), fingerprint(&CLEAN.replace(",a", ",c")));
}

#[test]
fn counts_become_rates_that_hold_through_gaps_and_end_with_the_series() {
    let content = "time,value\n0,60\n1,120\n2,\n3,180\n4,240\n7,60\n";
    let counts = "time_unit = 'm'\nper = '1m'\n";
    let held = [(0.0, 1.0), (60.0, 2.0), (180.0, 3.0), (240.0, 4.0), (420.0, 1.0), (480.0, 0.0)];
    assert_eq!(series(content, counts).unwrap(), held);
    let zeroed = series(content, &format!("{counts}gaps = 'zero'")).unwrap();
    let requests: f64 = zeroed.windows(2).map(|pair| pair[0].1 * (pair[1].0 - pair[0].0)).sum();
    assert_eq!(requests, 660.0);
}

#[test]
fn a_series_starts_at_from() {
    let content = "time,value\n31.01.2024 10:00,1\n31.01.2024 10:05,2\n31.01.2024 10:10,3\n";
    let from = |time: &str| series(content, &format!("scale = 10\nfrom = '{time}'"));
    assert_eq!(from("2024-01-31T10:06:00Z").unwrap(), [(0.0, 20.0), (240.0, 30.0), (540.0, 0.0)]);
    assert_refused(from("2024-01-31 10:15"), "from", "outside");
}

#[test]
fn a_number_that_reads_two_ways_is_settled_by_a_later_row_or_by_the_user() {
    let first_rate = |rows: &str, setting: &str| {
        series(&format!("time;value\n{rows}"), &format!("time_unit = 's'\n{setting}")).map(|rates| rates[0].1)
    };
    assert_refused(first_rate("0;1.234\n1;5", ""), "decimal", "line 2: `1.234`");
    assert_eq!(first_rate("0;1.234\n1;5,5", ""), Ok(1234.0));
    assert_eq!(first_rate("0;1.234\n1;5.5", ""), Ok(1.234));
    assert_eq!(first_rate("0;1,234\n1;5", "decimal = ','"), Ok(1.234));
}

#[test]
fn a_series_refuses_what_is_not_one_rate_at_a_time() {
    assert_refused(series("time,value\n0,1\n1,2\n0,3\n", "time_unit = 's'"), "time", "lines 2 and 4");
    assert_refused(series("time,value\n0,1\n1,-2\n", "time_unit = 's'"), "value", "line 3");
    assert_refused(series("time,value\n0,1\n1,#N/A\n", "time_unit = 's'"), "file", "line 3");
}

#[test]
fn keys_that_are_not_utf8_are_escaped_and_stay_apart() {
    // End to end, the first two would be a valid letter.
    let read = trace(b"time,key\n0,a\xc3\n1,\xa9\n2,b\n3,\xa9\n", "time_unit = 's'").unwrap();
    assert_eq!(keys(&read), [r"a\xc3", r"\xa9", "b", r"\xa9"]);
    assert_eq!(*read.columns[0].ranks, [0, 2, 1, 2]);
}
