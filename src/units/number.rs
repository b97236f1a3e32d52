//! Figures as a reader wants them: few digits, and a unit that suits their size.

use super::Time;

/// What stands in for a figure that does not exist.
pub const NONE: &str = "–";

/// `value` to that many significant digits.
pub fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// Such as `1,234,567`.
pub fn count(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// Such as `1 server`, `1,200 streams` or `2 indexes`.
pub fn counted(value: u64, noun: &str) -> String {
    let plural = if noun.ends_with('x') { "es" } else { "s" };
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { plural })
}

/// That many significant digits, or all of the whole ones.
fn with_digits(value: f64, digits: usize) -> String {
    match value.abs() {
        size if !size.is_finite() => NONE.to_owned(),
        size if size < 1e-12 => "0".to_owned(),
        size if size.round() < 10f64.powi(digits as i32) => rounded(value, digits).to_string(),
        size => format!("{}{}", if value < 0.0 { "-" } else { "" }, count(size.round() as u64)),
    }
}

/// Three digits, for a table: `0.0123`, `12.3`, `12,345`.
pub fn figure(value: f64) -> String {
    with_digits(value, 3)
}

/// Two digits, for an estimate in a sentence: `0.012`, `12`, `12,345`.
pub fn roughly(value: f64) -> String {
    with_digits(value, 2)
}

/// As [`figure`], but short enough for an axis: `12.3k`, `5M`.
pub fn brief(value: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    match units.into_iter().find(|(size, _)| value.is_finite() && rounded(value.abs(), 3) >= *size) {
        Some((size, suffix)) => format!("{}{suffix}", figure(value / size)),
        None => figure(value),
    }
}

/// `share`, of which 1 is all, such as `0.1%` or `450%`.
pub fn percent(share: f64) -> String {
    if share.is_finite() { format!("{}%", figure(share * 100.0)) } else { NONE.to_owned() }
}

/// As [`percent`], for a sentence: `0.25%`, `85%`.
pub fn rough_percent(share: f64) -> String {
    format!("{}%", roughly(share * 100.0))
}

/// A latency, such as `70 µs`, `31.5 ms` or `60 s`.
pub fn millis(millis: f64) -> String {
    match rounded(millis, 3).abs() {
        size if !size.is_finite() => NONE.to_owned(),
        size if size < 1e-9 => "0 ms".to_owned(),
        size if size < 0.1 => format!("{} µs", figure(millis * 1e3)),
        size if size < 1e3 => format!("{} ms", figure(millis)),
        _ => format!("{} s", figure(millis / 1e3)),
    }
}

/// A moment or span of the run, such as `1m 30s`.
pub fn clock(seconds: f64) -> String {
    Time::from_secs_f64(seconds).rounded()
}

/// A size, such as `1.5 GiB`.
pub fn bytes(bytes: u64) -> String {
    bytesize::ByteSize(bytes).display().iec().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_up_carries_into_the_next_unit() {
        assert_eq!([millis(999.7), brief(999_700.0), figure(999.7)], ["1 s", "1M", "1,000"]);
    }

    #[test]
    fn figures_keep_three_digits() {
        assert_eq!([millis(0.0704), percent(0.00123456)], ["70.4 µs", "0.123%"]);
    }

    #[test]
    fn rough_figures_are_short_but_never_rounded_to_nothing() {
        assert_eq!(
            [0.0, 0.00123, 0.456, 10.0, 12.34, 99.99, 605.2, 1234567.8].map(roughly),
            ["0", "0.0012", "0.46", "10", "12", "100", "605", "1,234,568"]
        );
    }
}
