//! Numbers as people write them, read exactly: a time in nanoseconds has more digits than a float holds.

use crate::scenario::DecimalMark;

/// `digits` x 10^`exponent`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Decimal {
    digits: i128,
    exponent: i32,
}

impl Decimal {
    /// A number in which the other mark, a space or an apostrophe may part the thousands.
    pub(super) fn parse(text: &[u8], mark: DecimalMark) -> Option<Self> {
        let (negative, text) = match text {
            [b'-', rest @ ..] => (true, rest),
            [b'+', rest @ ..] => (false, rest),
            _ => (false, text),
        };
        let (text, exponent) = match text.iter().position(|byte| byte.eq_ignore_ascii_case(&b'e')) {
            Some(at) => (&text[..at], str::from_utf8(&text[at + 1..]).ok()?.parse::<i16>().ok()?),
            None => (text, 0),
        };
        let (whole, fraction) = split_at_mark(text, mark);
        if whole.len() + fraction.len() == 0 || !is_grouped(whole) || !fraction.iter().all(u8::is_ascii_digit) {
            return None;
        }
        let fraction = &fraction[..fraction.len().min(18)];
        let mut all = whole.iter().filter(|byte| byte.is_ascii_digit()).chain(fraction);
        let digits = all.try_fold(0i128, |sum, byte| sum.checked_mul(10)?.checked_add(i128::from(byte - b'0')))?;
        Some(Self {
            digits: if negative { -digits } else { digits },
            exponent: i32::from(exponent) - fraction.len() as i32,
        })
    }

    /// Bare digits around at most one `mark`: what nearly every row of a trace holds, read without ado.
    #[inline(always)]
    pub(super) fn plain(text: &[u8], mark: Option<DecimalMark>) -> Option<Self> {
        let (whole, fraction) = mark.map_or((text, &[][..]), |mark| split_at_mark(text, mark));
        if whole.is_empty() || whole.len() + fraction.len() > 19 {
            return None;
        }
        let digits = append_digits(append_digits(0, whole)?, fraction)?;
        Some(Self { digits: digits.into(), exponent: -(fraction.len() as i32) })
    }

    /// The number times `factor`, without its fraction.
    #[inline(always)]
    pub(super) fn times(self, factor: u64) -> Option<i128> {
        // The usual number fits in 64 bits, and its product then needs no check.
        let short = u64::try_from(self.digits).ok().map(|digits| u128::from(digits) * u128::from(factor));
        let product = short.map_or_else(|| self.digits.checked_mul(factor.into()), |short| short.try_into().ok())?;
        match self.exponent {
            0 => Some(product),
            1.. => product.checked_mul(10i128.checked_pow(self.exponent.unsigned_abs())?),
            _ => Some(10i128.checked_pow(self.exponent.unsigned_abs()).map_or(0, |divisor| product / divisor)),
        }
    }

    /// The number, if it is whole.
    #[inline]
    pub(super) fn whole(self) -> Option<i128> {
        self.times(1).filter(|&whole| self.exponent >= 0 || whole as f64 == self.to_f64())
    }

    pub(super) fn to_f64(self) -> f64 {
        let power = 10f64.powi(self.exponent.abs());
        if self.exponent < 0 { self.digits as f64 / power } else { self.digits as f64 * power }
    }
}

/// The number whose digits are those of `number` and then `text`. Eight are read at once, each pair of neighbours
/// being joined by one multiplication (Lemire, "Number parsing at a gigabyte per second", 2021).
#[inline(always)]
fn append_digits(number: u64, text: &[u8]) -> Option<u64> {
    const ONES: u64 = u64::MAX / 0xff;
    let (eights, rest) = text.as_chunks();
    let number = eights.iter().try_fold(number, |number, &eight| {
        let digits = u64::from_le_bytes(eight) ^ (ONES * u64::from(b'0'));
        let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
        let are_digits = (digits | digits.wrapping_add(ONES * 6)) & (ONES * 0xf0) == 0;
        are_digits.then(|| number * 100_000_000 + (fours.wrapping_mul(1 + (10_000 << 32)) >> 32))
    })?;
    rest.iter().try_fold(number, |number, byte| byte.is_ascii_digit().then(|| number * 10 + u64::from(byte - b'0')))
}

#[inline]
fn split_at_mark(text: &[u8], mark: DecimalMark) -> (&[u8], &[u8]) {
    let mark = match mark {
        DecimalMark::Point => b'.',
        DecimalMark::Comma => b',',
    };
    text.iter().position(|&byte| byte == mark).map_or((text, &[]), |at| (&text[..at], &text[at + 1..]))
}

/// Whether this is all digits, or digits in groups of three.
fn is_grouped(whole: &[u8]) -> bool {
    let Ok(whole) = str::from_utf8(whole) else { return false };
    let mut groups = whole.split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']);
    let first = groups.next().unwrap_or_default();
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let leads_groups = (1..=3).contains(&first.len()) && !first.starts_with('0');
    digits(first) && groups.all(|group| leads_groups && group.len() == 3 && digits(group))
}

#[cfg(test)]
mod tests {
    use super::*;
    use DecimalMark::{Comma, Point};

    #[test]
    fn a_number_means_what_its_mark_says() {
        let value = |text: &str, mark| Decimal::parse(text.as_bytes(), mark).map(Decimal::to_f64);
        assert_eq!((value("1,234", Point), value("1,234", Comma)), (Some(1234.0), Some(1.234)));
        assert_eq!((value("1.234,5", Point), value("1.234,5", Comma)), (None, Some(1234.5)));
        assert_eq!((value("0,234", Point), value("12,5", Point)), (None, None));
        assert_eq!((value("-9.4E+01", Point), value(".5", Point)), (Some(-94.0), Some(0.5)));
        assert_eq!([".", "", "NaN", "1e", "1 2"].map(|text| value(text, Point)), [None; 5]);
    }

    #[test]
    fn a_plain_number_has_nothing_but_digits() {
        assert_eq!(append_digits(0, b"9876543210123456789"), Some(9_876_543_210_123_456_789));
        for (place, byte) in (0..11).flat_map(|place| (0..=u8::MAX).map(move |byte| (place, byte))) {
            let mut text = *b"90817263545";
            text[place] = byte;
            let expected = str::from_utf8(&text).ok().filter(|_| byte != b'+').and_then(|text| text.parse().ok());
            assert_eq!(append_digits(0, &text), expected);
        }
    }

    #[test]
    fn seconds_keep_their_nanoseconds() {
        let seconds = Decimal::plain(b"1700000000.000000001", Some(Point)).unwrap();
        assert_eq!(seconds.times(1_000_000_000), Some(1_700_000_000_000_000_001));
    }
}
