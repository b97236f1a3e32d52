//! Phrases that findings and remedies share.

use crate::units::number::{rough_percent, roughly};

/// A load: `85% of a server`, `the work of 4.2 servers`.
pub(crate) fn load(servers: f64) -> String {
    if servers < 1.5 {
        format!("{} of a server", rough_percent(servers))
    } else {
        format!("the work of {} servers", roughly(servers))
    }
}

/// `a`, `a and b`, `a, b and c`, `a, b, c and 7 more`.
pub(crate) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > 4 {
        let more = items.split_off(3).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
