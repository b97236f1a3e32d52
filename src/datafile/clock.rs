//! Reads a column's numbers and times. Where a cell can be read in two ways, the rest of the column decides.

use foldhash::HashMap;

use super::calendar;
use super::decimal::Decimal;
use super::header::{Column, words};
use super::sheet::{Fault, Sheet};
use crate::scenario::{DateOrder, DecimalMark, FileFormat, TimeUnit};
use crate::units::Time;

const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];
const ORDERS: [DateOrder; 3] = [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst];
const SECOND: u64 = 1_000_000_000;

/// Reads the numbers of one column.
pub(super) struct Numbers<'a> {
    sheet: &'a Sheet,
    column: &'a Column,
    mark: Option<DecimalMark>,
}

impl<'a> Numbers<'a> {
    pub(super) fn new(sheet: &'a Sheet, column: &'a Column, format: &FileFormat) -> Self {
        Self { sheet, column, mark: format.decimal }
    }

    #[inline(always)]
    pub(super) fn read(&mut self, text: &[u8]) -> Result<Decimal, Fault> {
        Decimal::plain(text, self.mark).map_or_else(|| self.read_any(text), Ok)
    }

    #[cold]
    fn read_any(&mut self, text: &[u8]) -> Result<Decimal, Fault> {
        if self.mark.is_none() && text.iter().any(|byte| b".,".contains(byte)) && is_number(text) {
            self.mark = Some(self.find_mark(text)?);
        }
        Decimal::parse(text, self.mark.unwrap_or(DecimalMark::Point)).ok_or_else(|| {
            if is_number(text) {
                Fault::new("decimal", "has another decimal mark than the rest of its column")
            } else {
                Fault::new("file", "is not a number").help("correct or remove the row")
            }
        })
    }

    fn find_mark(&self, text: &[u8]) -> Result<DecimalMark, Fault> {
        match self.sheet.readings(self.column, &MARKS, |text, mark| Decimal::parse(text, mark).is_some())[..] {
            [mark] => Ok(mark),
            // Semicolons are the sign of a country where `1.234` is over a thousand.
            _ if !text.contains(&b',') && self.sheet.delimiter() != b';' => Ok(DecimalMark::Point),
            _ => Err(Fault::new("decimal", "may have a decimal mark or a thousands separator")
                .help("say which mark is the decimal one: `decimal = \".\"` or `decimal = \",\"`")),
        }
    }
}

/// Reads the times of one column, as nanoseconds from 1970 or from the origin of the file's own numbers.
pub(super) enum Clock<'a> {
    Numeric(Numbers<'a>, TimeUnit),
    Calendar(Dates<'a>),
    Formatted(&'a str),
}

impl<'a> Clock<'a> {
    /// The clock of a column that begins with `first`.
    pub(super) fn new(
        sheet: &'a Sheet,
        column: &'a Column,
        format: &'a FileFormat,
        first: &[u8],
    ) -> Result<Self, Fault> {
        if let Some(format) = &format.time_format {
            return Ok(Self::Formatted(format));
        }
        if !is_number(first) {
            return Ok(Self::Calendar(Dates::new(sheet, column, format.date_order)));
        }
        let unit = format.time_unit.map_or_else(|| stated_unit(column, first), Ok)?;
        Ok(Self::Numeric(Numbers::new(sheet, column, format), unit))
    }

    #[inline(always)]
    pub(super) fn read(&mut self, text: &[u8]) -> Result<i128, Fault> {
        match self {
            Self::Numeric(numbers, unit) => nanoseconds(numbers.read(text)?, *unit)
                .ok_or_else(|| Fault::new("time_unit", "is too large for a time")),
            Self::Calendar(dates) => dates.read(text),
            Self::Formatted(format) => calendar::formatted(text, format)
                .map_err(|error| Fault::new("time_format", "does not fit `time_format`").help(error.to_string())),
        }
    }

    /// The longest step that a clock which writes `text` can be taken to have, without more evidence.
    pub(super) fn step(&self, text: &[u8]) -> Time {
        match self {
            Self::Numeric(_, unit) if *unit != TimeUnit::Days => unit.length(),
            Self::Calendar(_) => match calendar::split(text).1 {
                [] => TimeUnit::Days.length(),
                time if time.iter().take(6).filter(|&&byte| byte == b':').count() == 1 => TimeUnit::Minutes.length(),
                _ => Time(SECOND),
            },
            _ => Time(SECOND),
        }
    }

    /// A time that the user gives: as the file spells it, or else as a calendar date.
    pub(super) fn read_setting(&mut self, text: &[u8]) -> Result<i128, Fault> {
        self.read(text).or_else(|fault| {
            let (date, time) = calendar::split(text);
            let moment = || Some(calendar::moment(evident_day(date)?, calendar::time_of_day(time)?));
            moment().ok_or(fault)
        })
    }
}

/// A spreadsheet counts days in decimal fractions, which miss whole seconds by a little.
#[inline(always)]
fn nanoseconds(number: Decimal, unit: TimeUnit) -> Option<i128> {
    let (exact, second) = (number.times(unit.length().0)?, i128::from(SECOND));
    Some(if unit == TimeUnit::Days { exact.checked_add(second / 2)?.div_euclid(second) * second } else { exact })
}

/// The unit that the column's name states. A size alone proves nothing: 1.7e15 is Unix time in microseconds,
/// and also twenty days of uptime in nanoseconds.
fn stated_unit(column: &Column, first: &[u8]) -> Result<TimeUnit, Fault> {
    let likely = unix_unit(first);
    let help = match likely {
        Some(unit) => format!("if these are Unix times, add `time_unit = \"{}\"`", unit.symbol()),
        None => {
            "add `time_unit`: \"s\", \"ms\", \"us\", \"ns\", \"m\", \"h\", or \"d\" for a spreadsheet's dates".into()
        }
    };
    match unit_in_name(&column.name) {
        Some(unit) if likely.is_none_or(|likely| likely == unit) => Ok(unit),
        Some(_) => Err(Fault::new("time_unit", "looks like a Unix time in another unit than its column's").help(help)),
        None => Err(Fault::new("time_unit", "is a number, and nothing says what it counts").help(help)),
    }
}

/// The unit in a name such as `time_ms` or `Time (seconds)`.
pub(crate) fn unit_in_name(name: &str) -> Option<TimeUnit> {
    words(name).iter().rev().find_map(|word| match word.as_str() {
        "ns" | "nanos" | "nsec" | "nanoseconds" => Some(TimeUnit::Nanoseconds),
        "us" | "µs" | "micros" | "usec" | "microseconds" => Some(TimeUnit::Microseconds),
        "ms" | "millis" | "msec" | "milliseconds" => Some(TimeUnit::Milliseconds),
        "s" | "sec" | "secs" | "second" | "seconds" => Some(TimeUnit::Seconds),
        "minute" | "minutes" => Some(TimeUnit::Minutes),
        "hour" | "hours" => Some(TimeUnit::Hours),
        _ => None,
    })
}

/// The unit in which `text` is a Unix time between 2001 and 2065.
pub(crate) fn unix_unit(text: &[u8]) -> Option<TimeUnit> {
    let number = MARKS.iter().find_map(|&mark| Decimal::parse(text, mark))?.to_f64();
    [TimeUnit::Seconds, TimeUnit::Milliseconds, TimeUnit::Microseconds, TimeUnit::Nanoseconds]
        .into_iter()
        .find(|unit| (1e9..3e9).contains(&(number * unit.length().as_secs())))
}

/// Whether `text` is a number under either decimal mark.
pub(crate) fn is_number(text: &[u8]) -> bool {
    MARKS.iter().any(|&mark| Decimal::parse(text, mark).is_some())
}

/// Whether `text` begins with a calendar date in any order.
pub(crate) fn is_date(text: &[u8]) -> bool {
    ORDERS.iter().any(|&order| calendar::fits(calendar::split(text).0, order))
}

/// The day, if the order of its parts is in no doubt.
fn evident_day(date: &[u8]) -> Option<i64> {
    let [first, second, third] = ORDERS.map(|order| calendar::day(date, order));
    first.filter(|_| first == second && second == third)
}

/// Reads the calendar dates of one column.
pub(super) struct Dates<'a> {
    sheet: &'a Sheet,
    column: &'a Column,
    order: Option<DateOrder>,
    /// The date of the row before, up to its time of day, and its day. Nearly every row repeats it.
    last: (Vec<u8>, i64),
    /// Each date seen, for files in no order.
    days: HashMap<Vec<u8>, i64>,
}

impl<'a> Dates<'a> {
    const MAX_REMEMBERED: usize = 10_000;

    fn new(sheet: &'a Sheet, column: &'a Column, order: Option<DateOrder>) -> Self {
        Self { sheet, column, order, last: (Vec::new(), 0), days: HashMap::default() }
    }

    #[inline]
    fn read(&mut self, text: &[u8]) -> Result<i128, Fault> {
        let (date, day) = &self.last;
        let ends_date = date.last().is_some_and(|last| !last.is_ascii_digit());
        match text.strip_prefix(&date[..]).filter(|_| ends_date).and_then(calendar::time_of_day) {
            Some(time) => Ok(calendar::moment(*day, time)),
            None => self.read_new_date(text),
        }
    }

    fn read_new_date(&mut self, text: &[u8]) -> Result<i128, Fault> {
        let (date, time) = calendar::split(text);
        let day = match self.days.get(date) {
            Some(&day) => day,
            None => self.parse_day(date)?,
        };
        date.clone_into(&mut self.last.0);
        self.last.1 = day;
        Ok(calendar::moment(day, calendar::time_of_day(time).ok_or_else(not_a_time)?))
    }

    fn parse_day(&mut self, date: &[u8]) -> Result<i64, Fault> {
        if !is_date(date) {
            return Err(not_a_time());
        }
        let day = match evident_day(date) {
            Some(day) => day,
            None => calendar::day(date, self.order()?).ok_or_else(|| {
                Fault::new("date_order", "is no date with day and month in the order of the rest of its column")
            })?,
        };
        if self.days.len() < Self::MAX_REMEMBERED {
            self.days.insert(date.to_vec(), day);
        }
        Ok(day)
    }

    fn order(&mut self) -> Result<DateOrder, Fault> {
        if self.order.is_none() {
            let fits = |text: &[u8], order| calendar::fits(calendar::split(text).0, order);
            let orders = self.sheet.readings(self.column, &ORDERS, fits);
            self.order = orders.first().copied().filter(|_| orders.len() == 1);
        }
        self.order.ok_or_else(|| {
            Fault::new("date_order", "is ambiguous: no date in the file shows which is the day and which the month")
                .help("add `date_order = \"day-first\"`, `\"month-first\"` or `\"year-first\"`")
        })
    }
}

fn not_a_time() -> Fault {
    Fault::new("time", "is not a date or time")
        .help("correct or remove the row, or give the spelling, as in `time_format = \"%d.%m.%Y %H:%M CET\"`")
}
