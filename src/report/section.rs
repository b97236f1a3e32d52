//! The parts that the pages of several commands share.

use super::page::{Block, Text};
use crate::diagnosis::{Finding, Verdict};
use crate::units::number;

/// A card for each finding. Beyond the first few they are folded away.
pub fn findings(findings: &[Finding]) -> Vec<Block> {
    const OPEN: usize = 3;
    const MOST: usize = 30;
    let mut cards: Vec<_> = findings.iter().take(MOST).map(finding).collect();
    if cards.len() > OPEN {
        let rest = cards.split_off(OPEN);
        cards.push(Block::details(format!("{} of {} lesser findings", rest.len(), findings.len() - OPEN), rest));
    }
    cards
}

fn finding(finding: &Finding) -> Block {
    const NAMED_STREAMS: usize = 4;
    let named = finding.streams.keys().take(NAMED_STREAMS).map(|name| name.as_str().into());
    let more = finding.streams.len().saturating_sub(NAMED_STREAMS);
    let more = (more > 0).then(|| format!("{more} more").into());
    let mut facts = vec![
        ("When", format!("{} to {}", number::clock(finding.start_s), number::clock(finding.end_s)).into()),
        ("Share of the load", number::percent(finding.load_share).into()),
        ("Requests hurt", number::count(finding.requests_hurt).into()),
        ("Streams hurt", Text::join(named.chain(more), ", ")),
    ];
    facts.extend(finding.keys.iter().map(|keys| match keys.first == keys.last {
        true => ("Key", key(&keys.first)),
        false => ("Keys", key(&keys.first) + " to " + key(&keys.last)),
    }));
    let blocks = vec![
        Block::Facts { facts },
        Block::list(finding.evidence.iter().map(String::as_str)),
        Block::paragraph(Text::strong("Why splitting did not help.") + " " + finding.splitting.as_str()),
    ];
    Block::Card {
        tag: finding.cause.name().into(),
        verdict: Verdict::Fail,
        title: finding.headline.as_str().into(),
        blocks,
    }
}

/// A real key. The empty one is the start of its keyspace.
pub fn key(text: &str) -> Text {
    if text.is_empty() { "(start)".into() } else { Text::code(text) }
}

pub fn sensitivity_unchecked() -> Block {
    Block::note(
        Text::strong("Sensitivity has not been checked.")
            + Text::prose(
                " Some constants are fitted or assumed; `tabletsim sensitivity` shows whether a verdict survives their ranges.",
            ),
    )
}

pub fn not_modelled() -> [Block; 2] {
    let omission = |what: &str, effect: &str| Text::strong(what) + " " + effect;
    let omissions = [
        omission(
            "Caches.",
            "Every read costs the same, so a hot row that a cache would serve looks worse here than it is.",
        ),
        omission(
            "Replication and networks.",
            "They are one fixed delay, so real tails are longer and regions do not fail.",
        ),
        omission(
            "The work of compactions and splits.",
            "They take no server time, so heavy writes look cheaper than they are.",
        ),
        omission(
            "Other tenants, quotas and throttling.",
            "The servers are yours alone, so a real service may refuse work sooner.",
        ),
        omission(
            "The service's own policies.",
            "Google publishes no split threshold or window; these are fitted to its advice.",
        ),
    ];
    [Block::heading("What is not modelled"), Block::list(omissions)]
}

/// The end of a study's page. `seeds` are those that it ran on.
pub fn reproduce(command: &str, seeds: &[u64]) -> [Block; 3] {
    let seeds: Vec<_> = seeds.iter().map(u64::to_string).collect();
    let seeds = match &seeds[..] {
        [] => String::new(),
        [seed] => format!(" and seed {seed}"),
        seeds => format!(" and seeds {}", seeds.join(", ")),
    };
    let sentence = format!("With tabletsim {}{seeds}, this gives the same results again:", env!("CARGO_PKG_VERSION"));
    [Block::heading("Reproduce"), Block::paragraph(sentence), Block::code("sh", command)]
}
