use std::borrow::Cow;
use std::sync::Arc;

use jiff::Timestamp;

use super::Clock;
use crate::units::{Texts, Time};

const BASE_62: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const CROCKFORD_BASE_32: &[u8] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const SNOWFLAKE_EPOCH_MILLIS: u64 = 1_288_834_974_657;

/// How a field's values are written. Digits too far right to affect the order are shown as `…`.
#[derive(Debug, Clone)]
pub enum Spelling {
    /// `base` plus the value, in decimal.
    Number {
        base: u64,
    },
    /// The leading 48 bits of a UUID.
    Uuid4,
    /// The leading characters of a Firestore id.
    AutoId,
    Uuid7(Clock),
    Ulid(Clock),
    Snowflake(Clock),
    /// As in RFC 3339, to the precision of the clock.
    Timestamp(Clock),
    /// The values in their own order. `fixed_order` keeps that order even where a key is text.
    Listed {
        values: Arc<Texts>,
        fixed_order: bool,
    },
}

impl Spelling {
    pub const UUID4_VALUES: u64 = 1 << 48;
    pub const AUTO_ID_VALUES: u64 = 62u64.pow(Self::AUTO_ID_DIGITS);
    const AUTO_ID_DIGITS: u32 = 8;
    /// The bits kept after the millisecond: whole digits of each kind of id.
    pub const UUID7_RANDOM_BITS: u32 = 12;
    pub const ULID_RANDOM_BITS: u32 = 20;
    pub const SNOWFLAKE_RANDOM_BITS: u32 = 22;

    pub fn spell(&self, value: u64, pad: usize) -> String {
        match self {
            Self::Number { base } => format!("{:0pad$}", base + value),
            Self::Uuid4 => format!("{:08x}-{:04x}-4…", value >> 16, value & 0xffff),
            Self::AutoId => in_base(BASE_62, value, Self::AUTO_ID_DIGITS) + "…",
            Self::Uuid7(clock) => {
                let (millis, random) = time_and_random(clock, value, Self::UUID7_RANDOM_BITS);
                format!("{:08x}-{:04x}-7{random:03x}-…", millis >> 16, millis & 0xffff)
            }
            Self::Ulid(clock) => {
                let (millis, random) = time_and_random(clock, value, Self::ULID_RANDOM_BITS);
                in_base(CROCKFORD_BASE_32, millis, 10) + &in_base(CROCKFORD_BASE_32, random, 4) + "…"
            }
            Self::Snowflake(clock) => {
                let (millis, random) = time_and_random(clock, value, Self::SNOWFLAKE_RANDOM_BITS);
                let id = (millis.saturating_sub(SNOWFLAKE_EPOCH_MILLIS) << Self::SNOWFLAKE_RANDOM_BITS) | random;
                format!("{id:019}")
            }
            Self::Timestamp(clock) => {
                let time = Timestamp::from_nanosecond(clock.moment(value).unix_nanos()).unwrap_or(Timestamp::MAX);
                format!("{time:.digits$}", digits = fraction_digits(clock.step()))
            }
            Self::Listed { values, .. } => padded(&values[value as usize], pad).into_owned(),
        }
    }

    /// A text that sorts the other way round, as an application would write it into a key.
    pub fn spell_reversed(&self, value: u64, max: u64, pad: usize) -> String {
        match self {
            Self::Timestamp(clock) => {
                let micros = clock.moment(value).unix_nanos() / 1000;
                (i128::from(i64::MAX) - micros).to_string()
            }
            _ => {
                let digits = pad.max(max.to_string().len());
                let nines = 10u128.pow(digits.min(38) as u32) - 1;
                format!("{:0digits$}", nines - u128::from(value))
            }
        }
    }
}

/// A listed value with zeros before it, up to `pad` digits, if it is a number.
pub(super) fn padded(text: &str, pad: usize) -> Cow<'_, str> {
    if text.len() >= pad || !text.bytes().all(|byte| byte.is_ascii_digit()) {
        text.into()
    } else {
        format!("{text:0>pad$}").into()
    }
}

fn time_and_random(clock: &Clock, value: u64, random_bits: u32) -> (u64, u64) {
    let millis = clock.moment(value >> random_bits).unix_nanos() / 1_000_000;
    (millis.max(0) as u64, value & ((1 << random_bits) - 1))
}

fn fraction_digits(step: Time) -> usize {
    [(0, 1_000_000_000), (3, 1_000_000), (6, 1_000)]
        .into_iter()
        .find_map(|(digits, nanos)| step.0.is_multiple_of(nanos).then_some(digits))
        .unwrap_or(9)
}

fn in_base(alphabet: &[u8], value: u64, digits: u32) -> String {
    let base = alphabet.len() as u64;
    (0..digits).rev().map(|place| char::from(alphabet[(value / base.pow(place) % base) as usize])).collect()
}
