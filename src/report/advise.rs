//! The report of the fixes that were tried.

use super::chart::p99_bars;
use super::page::{Block, Page, Table, Text};
use super::{Files, compare, section};
use crate::diagnosis::Verdict;
use crate::study::advise::{Advice, Remedy};
use crate::units::number;

const MOST_STREAMS: usize = 3;

/// `advise.html`, `advise.md` and their charts. `command` is the line that reproduces them.
pub fn advise(advice: &Advice, command: &str) -> Files {
    let mut page = Page::new("advise", &advice.name, None, Text::prose(&advice.conclusion));
    page.push(section::sensitivity_unchecked());
    if !advice.base.findings.is_empty() {
        page.push(Block::heading("What breaks"));
        page.extend(section::findings(&advice.base.findings));
    }
    let (passing, others): (Vec<_>, Vec<_>) =
        advice.remedies.iter().partition(|remedy| remedy.verdict == Verdict::Pass);
    if !passing.is_empty() {
        page.push(Block::heading("What works"));
        page.extend(passing.iter().enumerate().map(|(rank, remedy)| card(rank + 1, remedy)));
    }
    if !others.is_empty() {
        page.push(Block::heading("What does not"));
        page.extend(failures(others));
    }
    if !advice.remedies.is_empty() {
        let remedies = advice.remedies.iter().map(|remedy| (remedy.name.as_str(), &remedy.summary));
        let designs: Vec<_> = [("as it stands", &advice.base)].into_iter().chain(remedies).collect();
        let mut streams = compare::streams(designs.iter().map(|(_, summary)| *summary));
        streams.truncate(MOST_STREAMS);
        page.push(Block::heading("Side by side"));
        page.show("remedies", p99_bars::of_designs(&designs, &streams));
    }
    page.extend(section::reproduce(command, &[advice.base.seed]));
    page.report()
}

fn card(rank: usize, remedy: &Remedy) -> Block {
    let times = |factor: f64| Text::from(format!("× {}", number::figure(factor)));
    let facts = vec![
        ("Calls per request", times(remedy.price.fan_out)),
        ("Billed operations", times(remedy.price.operations)),
        ("Node-hours", times(remedy.price.node_hours)),
        ("Passed on", number::counted(remedy.seeds.len() as u64, "seed").into()),
    ];
    let labelled = |label: &str, text: &str| Text::strong(label) + " " + Text::prose(text);
    let points = [labelled("Result:", &remedy.outcome)].into_iter();
    let points = points.chain(remedy.costs.iter().map(|cost| labelled("Cost:", cost)));
    let points = points.chain(remedy.caveats.iter().map(|caveat| labelled("Gives up:", caveat)));
    let blocks = vec![
        Block::list(points),
        Block::Facts { facts },
        Block::code("text", &remedy.changes.join("\n")),
        Block::note(Text::from("The whole scenario is in ") + Text::code(&remedy.scenario.to_string_lossy()) + "."),
    ];
    let (verdict, standing) = match remedy.caveats[..] {
        [] => (Verdict::Pass, "passes"),
        _ => (Verdict::Unjudged, "passes, with a caveat"),
    };
    Block::Card {
        tag: format!("{rank} · {} · {standing}", remedy.name).into(),
        verdict,
        title: Text::prose(&remedy.title),
        blocks,
    }
}

fn failures(remedies: Vec<&Remedy>) -> Vec<Block> {
    Table::of(remedies)
        .prose("Fix", |remedy| Text::prose(&remedy.title))
        .words("Verdict", |remedy| remedy.verdict)
        .prose("What happens", |remedy| Text::prose(&remedy.outcome))
        .blocks()
}
