//! A scenario that replays a trace.

use super::columns::Columns;
use super::draft::{Draft, string};
use super::replay::{Settings, unreadable};
use super::{ImportError, Imported};
use crate::datafile::{DataFiles, Trace, quoted, usual_op, words};
use crate::scenario::{Op, TraceFile};
use crate::units::Time;
use crate::units::number::counted;

const MOST_OP_WORDS: usize = 100;
/// A longer trace is sped up, as long as it stays too thin for that to strain a server.
const LONG: Time = Time::from_secs(2 * 3600);
const THIN_RATE: f64 = 100.0;

pub(super) fn import(mut settings: Settings, mut columns: Columns) -> Result<Imported, ImportError> {
    settings.column("count", &mut columns, Columns::take_count);
    settings.column("key", &mut columns, Columns::take_most_varied);
    if !settings.has("key") {
        return Err(settings.source.error("has times, but no column of keys"));
    }
    let trace = read_with_words_as_field(&settings.spec()?)?;
    let keys = &trace.columns[0].values;
    if settings.has("op") {
        propose_ops(&mut settings, &trace)?;
    }
    if keys.iter().all(|key| key.parse::<i128>().is_ok()) && keys.iter().any(|key| key.len() != keys[0].len()) {
        settings.guess("key_order", "numeric", "\"text\" if they are stored as text, where 10 comes before 9");
    }
    let requests = trace
        .counts
        .as_ref()
        .map_or(trace.times.len() as u64, |counts| counts.iter().map(|&count| u64::from(count)).sum());
    let span = trace.times[trace.times.len() - 1] + trace.tick;
    propose_speed(&mut settings, span, requests);
    let summary = format!(
        "a trace of {} to {} over {}",
        counted(requests, "request"),
        counted(keys.len() as u64, "key"),
        span.rounded()
    );
    let mut draft = Draft::default();
    draft.comment(&format!("Imported from {}: {summary}. Correct each line marked \"guess\".", settings.source.name()));
    write(draft.notes(&settings.notes), &settings, &columns, keys.len() == trace.times.len());
    Ok(draft.finish(summary, settings.notes))
}

/// Reads the whole file, so that a bad row shows now. The operations come last among the columns, as mere words.
fn read_with_words_as_field(spec: &TraceFile) -> Result<std::sync::Arc<Trace>, ImportError> {
    let mut spec = spec.clone();
    if let Some(column) = spec.op.take() {
        spec.fields.insert(String::new(), column);
    }
    DataFiles::default().trace(&spec).map_err(unreadable)
}

/// Gives a meaning to each word that is not a usual one.
fn propose_ops(settings: &mut Settings, trace: &Trace) -> Result<(), ImportError> {
    let all = &trace.columns[trace.columns.len() - 1].values;
    if all.len() > MOST_OP_WORDS {
        let error = settings.source.error(format!("has {} different words in its column of operations", all.len()));
        return Err(error.help("name the right column with `--set op=COLUMN`"));
    }
    let given = settings.spec::<TraceFile>()?.ops;
    for word in all.iter().filter(|word| usual_op(word).is_none() && !given.contains_key(*word)) {
        let meaning = match words(word).iter().find_map(|part| usual_op(part)) {
            Some(Op::Insert) => "insert",
            Some(Op::Update) => "update",
            Some(Op::Delete) => "delete",
            Some(Op::Scan) => "scan",
            _ => "read",
        };
        settings.add_entry("ops", word, meaning.into(), Some("guess"));
        settings.notes.push(format!("the operation {} is replayed as `{meaning}`, a guess", quoted(word)));
    }
    Ok(())
}

fn propose_speed(settings: &mut Settings, span: Time, requests: u64) {
    let speed = 10f64.powf(span.ratio(LONG).log10().ceil());
    if speed > 1.0 && requests as f64 * speed / span.as_secs() <= THIN_RATE && !settings.has("speed") {
        settings.guess("speed", speed as i64, "1 is as it happened");
        settings.notes.push(format!("the trace is long and thin, so it is replayed {speed} times faster than life"));
    }
}

fn write(draft: &mut Draft, settings: &Settings, unused: &Columns, keys_are_unique: bool) {
    draft.title(&format!("Replay of {}", settings.source.name()));
    draft.guessed_cluster();
    draft.section("table", "Rows").remarked(r#"row_size = "1KiB""#, "guess");
    draft.section("stream", "replay").line(r#"table = "Rows""#);
    if !settings.has("op") {
        let (op, remark) = if keys_are_unique { ("insert", "guess: no key comes twice") } else { ("read", "guess") };
        draft.remarked(format!("op = \"{op}\""), remark);
    }
    settings.write(draft, "trace");
    if let Some(column) = unused.free().first().filter(|_| !settings.has("fields")) {
        draft.comment("Other columns can feed fields, for use in the table's key and indexes:");
        draft.comment(&format!("trace.fields.other = {}", string(&column.label)));
    }
    draft.line("").comment("The same traffic under another key design. To see both: tabletsim compare THIS.toml");
    draft.line("[variant.salted]").line(r#"table.Rows.key = "{salt:02}#{key}""#);
    draft.line(r#"table.Rows.fields.salt = { type = "hash", of = "key", buckets = 16 }"#);
}
