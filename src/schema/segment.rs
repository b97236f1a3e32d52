use std::sync::Arc;

use super::spelling::padded;
use super::{Field, FieldId, Spelling};

/// Room beside an unpadded decimal for its length, which is at most 16 digits.
const LENGTH_BITS: u32 = 4;

const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// How a field sorts in a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// As its text, padded with zeros to this width.
    Text {
        pad: usize,
    },
    /// As text that counts down.
    ReversedText {
        pad: usize,
    },
    Ascending,
    Descending,
}

/// One field in a key, with the text after it. Its *code* is a number that sorts as the two together do.
#[derive(Debug, Clone)]
pub struct Segment {
    pub field: FieldId,
    pub literal: String,
    order: Order,
    coding: Coding,
    pub(super) bits: u32,
    /// All ones in a field that sorts downwards.
    pub(super) flip: u64,
}

#[derive(Debug, Clone)]
enum Coding {
    /// The text sorts as the value does.
    Value,
    /// Decimals of several lengths: the digits filled out to `digits`, and then the length. If the
    /// literal sorts after the digits, they are filled with nines and longer ones come first.
    Decimal { digits: u32, pad: u32, literal_is_high: bool },
    /// Listed values in an order of their own.
    Ranked { codes: Arc<[u32]>, values: Arc<[u32]> },
}

impl Segment {
    pub fn new(id: FieldId, field: &Field, order: Order, literal: &str) -> Self {
        let coding = match order {
            Order::Text { pad } => Coding::of_text(field, pad as u32, literal),
            _ => Coding::Value,
        };
        let highest = match coding {
            Coding::Decimal { digits, .. } => (POWERS_OF_TEN[digits as usize] << LENGTH_BITS) - 1,
            _ => field.max,
        };
        let bits = highest.max(1).ilog2() + 1;
        let downwards = matches!(order, Order::Descending | Order::ReversedText { .. });
        let flip = if downwards { u64::MAX >> (64 - bits) } else { 0 };
        Self { field: id, literal: literal.to_owned(), order, coding, bits, flip }
    }

    /// The same order, the other way round.
    pub fn reversed(mut self) -> Self {
        self.flip ^= self.highest_code();
        self
    }

    /// Whether the text's length varies, so that its order depends on what comes next. `last`
    /// says that the key ends with the literal.
    pub fn runs_into_next(&self, field: &Field, last: bool) -> bool {
        let next = self.literal.chars().next();
        match (&self.coding, &field.spelling, self.order) {
            (Coding::Decimal { .. }, ..) => next.map_or(!last, |next| next.is_ascii_digit()),
            (_, Spelling::Listed { values, fixed_order: false }, Order::Text { pad }) if next.is_none() && !last => {
                let mut texts: Vec<_> = values.iter().map(|value| padded(value, pad)).collect();
                texts.sort_unstable();
                texts.windows(2).any(|pair| pair[1].starts_with(&*pair[0]))
            }
            _ => false,
        }
    }

    pub(super) fn highest_code(&self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    #[inline(always)]
    pub(super) fn code(&self, value: u64) -> u64 {
        let code = match self.coding {
            Coding::Value => value,
            Coding::Decimal { digits, pad, literal_is_high } => {
                let unused = digits - (value.max(1).ilog10() + 1).max(pad).min(digits);
                let fill = POWERS_OF_TEN[unused as usize];
                if literal_is_high {
                    (((value + 1) * fill - 1) << LENGTH_BITS) | u64::from(unused)
                } else {
                    ((value * fill) << LENGTH_BITS) | u64::from(digits - unused - 1)
                }
            }
            Coding::Ranked { ref codes, .. } => codes[value as usize].into(),
        };
        code ^ self.flip
    }

    /// Hands on the place and the code of each value.
    #[inline(always)]
    pub(super) fn code_each(&self, values: impl Iterator<Item = u64>, mut take: impl FnMut(usize, u64)) {
        // Most values are their own codes, and are not asked about one by one.
        if matches!(self.coding, Coding::Value) {
            for (place, value) in values.enumerate() {
                take(place, value ^ self.flip);
            }
        } else {
            for (place, value) in values.enumerate() {
                take(place, self.code(value));
            }
        }
    }

    /// The text of `code`, without the literal. A code that no value has gets a text that is still in order.
    pub(super) fn spell(&self, field: &Field, code: u64) -> String {
        let code = code ^ self.flip;
        let value = match self.coding {
            Coding::Value => code.min(field.max),
            Coding::Ranked { ref values, .. } => values[code.min(field.max) as usize].into(),
            Coding::Decimal { digits, literal_is_high, .. } => return spell_decimal(code, digits, literal_is_high),
        };
        match self.order {
            Order::Text { pad } => field.spelling.spell(value, pad),
            Order::ReversedText { pad } => field.spelling.spell_reversed(value, field.max, pad),
            Order::Ascending | Order::Descending => field.spelling.spell(value, 0),
        }
    }

    /// Several codes of a decimal are spelled alike. This is the one that rows have, if any is.
    pub(super) fn code_of_same_text(&self, field: &Field, code: u64) -> u64 {
        let text = self.spell(field, code);
        let value = text.parse().ok().filter(|_| matches!(self.coding, Coding::Decimal { .. }));
        value.map(|value| self.code(value)).filter(|&same| self.spell(field, same) == text).unwrap_or(code)
    }

    pub(super) fn sorts_as_text(&self) -> bool {
        matches!(self.order, Order::Text { .. } | Order::ReversedText { .. })
    }
}

impl Coding {
    fn of_text(field: &Field, pad: u32, literal: &str) -> Self {
        let length = |number: u64| (number.max(1).ilog10() + 1).max(pad);
        match &field.spelling {
            Spelling::Number { base } if length(*base) != length(base + field.max) => {
                let literal_is_high = literal.bytes().next().is_some_and(|byte| byte > b'9');
                Self::Decimal { digits: length(field.max), pad, literal_is_high }
            }
            Spelling::Listed { values, fixed_order: false } if pad > 0 || !values.stay_sorted_before(literal) => {
                let texts: Vec<_> = values.iter().map(|value| padded(value, pad as usize)).collect();
                let text = |value: u32| texts[value as usize].bytes().chain(literal.bytes());
                let mut by_code: Vec<u32> = (0..values.len() as u32).collect();
                by_code.sort_by(|&left, &right| text(left).cmp(text(right)));
                if by_code.is_sorted() {
                    return Self::Value;
                }
                let mut codes = vec![0; by_code.len()];
                for (code, &value) in (0..).zip(&by_code) {
                    codes[value as usize] = code;
                }
                Self::Ranked { codes: codes.into(), values: by_code.into() }
            }
            _ => Self::Value,
        }
    }
}

fn spell_decimal(code: u64, digits: u32, literal_is_high: bool) -> String {
    let digits = digits as usize;
    let mut text = format!("{:0digits$}", (code >> LENGTH_BITS).min(POWERS_OF_TEN[digits] - 1));
    let tag = (code & ((1 << LENGTH_BITS) - 1)) as usize;
    let (length, fill) = if literal_is_high { (digits.saturating_sub(tag), '9') } else { (tag + 1, '0') };
    text.truncate(length.max(text.trim_end_matches(fill).len()).max(1));
    text
}
