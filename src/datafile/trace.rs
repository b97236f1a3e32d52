//! Reads a trace.

use super::clock::{Clock, Numbers};
use super::header::{Column, Wanted};
use super::ops::OpWords;
use super::ranks::Ranks;
use super::sheet::{Fault, Rows, Sheet};
use super::text::{Checksum, quoted};
use super::timeline::Timeline;
use super::{Trace, TraceColumn};
use crate::scenario::{KeyOrder, Op, Problem, TraceFile};
use crate::units::Time;

const MAX_ROWS: usize = 200_000_000;
/// Fewer distinct times than this may share a divisor by chance: two bursts an hour apart are not an hourly clock.
const TIMES_THAT_SHOW_A_TICK: usize = 10;
const KEY: &str = "key";

pub(super) fn read(spec: &TraceFile) -> Result<(Trace, Checksum), Problem> {
    if spec.key.is_some() && spec.fields.contains_key(KEY) {
        return Err(Problem::at(&["fields", KEY], "the trace's `key` already feeds the field `key`"));
    }
    let sheet = Sheet::open(&spec.file, &spec.format, &wanted(spec))?;
    let mut rows = sheet.rows()?;
    let mut reader = Reader::new(spec, &sheet, &rows)?;
    reader.add(&rows)?;
    while rows.advance()? {
        reader.add(&rows)?;
    }
    Ok((reader.finish(&sheet, spec.tick)?, rows.checksum()))
}

/// The columns, in the order in which [`Reader::new`] takes them.
fn wanted(spec: &TraceFile) -> Vec<Wanted<'_>> {
    let settings = [
        ("time", Some(&spec.time)),
        ("op", spec.op.as_ref()),
        ("count", spec.count.as_ref()),
        (KEY, spec.key.as_ref()),
    ];
    let given = settings.into_iter().filter_map(|(setting, name)| Some(Wanted::new(setting, name?)));
    given.chain(spec.fields.iter().map(|(field, name)| Wanted { path: vec!["fields", field], name })).collect()
}

/// The columns of a trace as far as it has been read.
struct Reader<'a> {
    time: &'a Column,
    clock: Clock<'a>,
    written_step: Time,
    timeline: Timeline,
    ops: Option<(&'a Column, OpWords<'a>, Vec<Op>)>,
    counts: Option<(&'a Column, Numbers<'a>, Vec<u32>)>,
    fields: Vec<Field<'a>>,
}

struct Field<'a> {
    name: &'a str,
    is_key: bool,
    column: &'a Column,
    ranks: Ranks,
}

impl<'a> Reader<'a> {
    fn new(spec: &'a TraceFile, sheet: &'a Sheet, first_row: &Rows) -> Result<Self, Problem> {
        let time = &sheet.columns[0];
        let mut columns = sheet.columns[1..].iter();
        let mut column_if = |setting: &Option<String>| setting.as_ref().and_then(|_| columns.next());
        let ops = column_if(&spec.op).map(|column| (column, OpWords::new(&spec.ops), Vec::new()));
        let counts =
            column_if(&spec.count).map(|column| (column, Numbers::new(sheet, column, &spec.format), Vec::new()));
        let names = spec.key.iter().map(|_| KEY).chain(spec.fields.keys().map(String::as_str));
        let field = |(name, column)| {
            let is_key = name == KEY;
            let ranks = Ranks::new(if is_key { spec.key_order } else { KeyOrder::Text });
            let ranks = ranks.map_err(|error| sheet.problem("file", &format!("cannot be read: {error}")))?;
            Ok(Field { name, is_key, column, ranks })
        };
        let fields = names.zip(columns).map(field).collect::<Result<_, Problem>>()?;
        let mut clock = first_row.read(time, |text| Clock::new(sheet, time, &spec.format, text))?;
        let timeline = Timeline::new(first_row.read(time, |text| clock.read(text))?, MAX_ROWS);
        let written_step = clock.step(first_row.cell(time));
        Ok(Self { time, clock, written_step, timeline, ops, counts, fields })
    }

    #[inline]
    fn add(&mut self, row: &Rows) -> Result<(), Problem> {
        row.read(self.time, |text| self.timeline.push(self.clock.read(text)?))?;
        if let Some((column, words, ops)) = &mut self.ops {
            ops.push(row.read(column, |text| words.read(text))?);
        }
        if let Some((column, numbers, counts)) = &mut self.counts {
            counts.push(row.read(column, |text| count(numbers, text))?);
        }
        for Field { is_key, column, ranks, .. } in &mut self.fields {
            row.read(column, |text| match text {
                [] if *is_key => Err(Fault::new(KEY, "is not a key").help("correct or remove the row")),
                _ => ranks.push(text),
            })?;
        }
        Ok(())
    }

    fn finish(self, sheet: &Sheet, tick: Option<Time>) -> Result<Trace, Problem> {
        let (_, times, order) = self.timeline.finish();
        let column = |field: Field| {
            let too_many = format!("is past the limit of 2 GiB of distinct values in {}", quoted(&field.column.name));
            let (values, ranks) = field.ranks.finish().ok_or_else(|| sheet.problem("file", &too_many))?;
            Ok(TraceColumn { field: field.name.to_owned(), values: values.into(), ranks: order.apply(ranks).into() })
        };
        Ok(Trace {
            tick: tick.unwrap_or_else(|| find_tick(&times, self.written_step)),
            times,
            columns: self.fields.into_iter().map(column).collect::<Result<_, Problem>>()?,
            ops: self.ops.map(|(.., ops)| order.apply(ops)),
            counts: self.counts.map(|(.., counts)| order.apply(counts)),
        })
    }
}

#[inline]
fn count(numbers: &mut Numbers, text: &[u8]) -> Result<u32, Fault> {
    let count = numbers.read(text)?.whole().and_then(|count| u32::try_from(count).ok());
    count.ok_or_else(|| Fault::new("count", "is not a whole number of requests from 0 to 4 billion"))
}

/// The longest step that leads from each time to the next in whole numbers.
fn find_tick(times: &[Time], written_step: Time) -> Time {
    let steps = || times.windows(2).map(|pair| (pair[1] - pair[0]).0).filter(|&step| step > 0);
    let shows_tick = steps().nth(TIMES_THAT_SHOW_A_TICK - 2).is_some();
    Time(steps().fold(if shows_tick { 0 } else { written_step.0 }, greatest_common_divisor))
}

fn greatest_common_divisor(mut known: u64, mut other: u64) -> u64 {
    while known > 1 && known != other {
        (known, other) = (other % known, known);
    }
    if known == 0 { other } else { known }
}
