use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, Sub};
use std::str::FromStr;

use super::{ParseError, number, written_as_text};

const MICROSECOND: u64 = 1_000;
const MILLISECOND: u64 = 1_000_000;
const SECOND: u64 = 1_000_000_000;
const MINUTE: u64 = 60 * SECOND;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// Each unit with its spellings, largest first.
const UNITS: [(u64, &[&str]); 9] = [
    (365 * DAY, &["y", "yr", "year", "years"]),
    (7 * DAY, &["w", "wk", "week", "weeks"]),
    (DAY, &["d", "day", "days"]),
    (HOUR, &["h", "hr", "hrs", "hour", "hours"]),
    (MINUTE, &["m", "min", "mins", "minute", "minutes"]),
    (SECOND, &["s", "sec", "secs", "second", "seconds"]),
    (MILLISECOND, &["ms", "msec", "millis"]),
    (MICROSECOND, &["us", "\u{b5}s", "\u{3bc}s", "usec", "micros"]),
    (1, &["ns", "nsec", "nanos"]),
];

/// A span of simulated time, written like `"20m"`, or the moment that long after the start.
///
/// It counts nanoseconds. Arithmetic saturates, so [`Time::NEVER`] stays never.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub u64);

impl Time {
    /// No time, or the start of the run.
    pub const ZERO: Self = Self(0);
    /// Later than anything that happens.
    pub const NEVER: Self = Self(u64::MAX);

    /// That many milliseconds.
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis.saturating_mul(1_000_000))
    }

    /// That many seconds.
    pub const fn from_secs(seconds: u64) -> Self {
        Self(seconds.saturating_mul(1_000_000_000))
    }

    /// That many seconds, to the nearest nanosecond.
    pub fn from_secs_f64(seconds: f64) -> Self {
        Self((seconds * 1e9).round() as u64)
    }

    /// The span in seconds.
    pub fn as_secs(self) -> f64 {
        self.0 as f64 / 1e9
    }

    /// The span in milliseconds.
    pub fn as_millis(self) -> f64 {
        self.0 as f64 / 1e6
    }

    /// The span multiplied by `factor`.
    pub fn scaled(self, factor: f64) -> Self {
        // Adding a half rounds without the call that `round` needs on the oldest x86-64.
        Self((self.0 as f64 * factor + 0.5) as u64)
    }

    /// How many times `other` fits into this span.
    pub fn ratio(self, other: Self) -> f64 {
        self.0 as f64 / other.0 as f64
    }

    /// A short rounded form for people, such as `1.2 ms` or `5m 20s`.
    pub fn rounded(self) -> String {
        if self == Self::ZERO {
            return "0 s".into();
        }
        if number::rounded(self.as_secs(), 3) < 60.0 {
            return number::millis(self.as_millis());
        }
        let count = |unit: u64| self.0.saturating_add(unit / 2) / unit;
        let (count, per_large, large, small) = match self {
            _ if count(SECOND) < 3600 => (count(SECOND), 60, 'm', 's'),
            _ if count(MINUTE) < 24 * 60 => (count(MINUTE), 60, 'h', 'm'),
            _ => (count(HOUR), 24, 'd', 'h'),
        };
        match (count / per_large, count % per_large) {
            (whole, 0) => format!("{whole}{large}"),
            (whole, rest) => format!("{whole}{large} {rest}{small}"),
        }
    }
}

/// Reads numbers with units, such as `58.8us`, `1.5h` or `5m 20s`, to the nearest nanosecond.
impl FromStr for Time {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let invalid = |reason| ParseError::new(text, "a time", reason);
        let mut rest = text.trim();
        if rest == "0" {
            return Ok(Self::ZERO);
        }
        if rest.starts_with('-') {
            return Err(invalid("it cannot be negative"));
        }
        let mut total = 0;
        loop {
            let (number, after) = split_while(rest, |c| c.is_ascii_digit() || c == '.');
            let (word, after) = split_while(after, char::is_alphabetic);
            let nanos = unit(word).and_then(|unit| nanoseconds(number, unit));
            let nanos =
                nanos.ok_or_else(|| invalid("write a number and one of ns, us, ms, s, m, h or d, like \"20m\""))?;
            total = u64::try_from(u128::from(total) + nanos).map_err(|_| invalid("it is over 584 years"))?;
            if after.is_empty() {
                return Ok(Self(total));
            }
            rest = after;
        }
    }
}

fn split_while(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    let (head, tail) = text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()));
    (head, tail.trim_start())
}

fn unit(word: &str) -> Option<u64> {
    // Other tools read a capital M as months, so it is not taken for minutes.
    let spells = |name: &&str| word != "M" && name.eq_ignore_ascii_case(word);
    UNITS.iter().find(|(_, names)| names.iter().any(spells)).map(|(unit, _)| *unit)
}

/// A decimal number of units, in integers because a float would lose the nanoseconds of a long span.
fn nanoseconds(number: &str, unit: u64) -> Option<u128> {
    number.parse::<f64>().ok()?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = &fraction[..fraction.len().min(20)];
    let digits = |text: &str| text.bytes().fold(0, |n: u128, digit| (n * 10 + u128::from(digit - b'0')).min(1 << 68));
    let (unit, scale) = (u128::from(unit), 10u128.pow(fraction.len() as u32));
    Some(digits(whole) * unit + (digits(fraction) * unit + scale / 2) / scale)
}

/// Writes the exact span, in the form that a scenario uses.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let suits = |unit: u64| unit <= self.0.min(DAY) && (unit <= SECOND || self.0.is_multiple_of(unit));
        let Some((unit, names)) = UNITS.iter().find(|(unit, _)| suits(*unit)) else { return f.pad("0s") };
        let digits = format!("{}.{:02$}", self.0 / unit, self.0 % unit, unit.ilog10() as usize);
        f.pad(&format!("{}{}", digits.trim_end_matches('0').trim_end_matches('.'), names[0]))
    }
}

written_as_text!(Time, "a time with a unit, such as \"20m\"");

impl Add for Time {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Time {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Time {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Mul<u64> for Time {
    type Output = Self;

    fn mul(self, times: u64) -> Self {
        Self(self.0.saturating_mul(times))
    }
}

impl Div<u64> for Time {
    type Output = Self;

    fn div(self, parts: u64) -> Self {
        Self(self.0 / parts)
    }
}
