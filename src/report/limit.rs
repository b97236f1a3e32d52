//! The report of a search for a limit.

use super::page::{Block, Page, Table, Text};
use super::{Files, chart, section, tally};
use crate::study::{Goal, Level, Limit, Metric, Probe};
use crate::units::number;

/// `limit.html`, `limit.md` and their charts. `command` is the line that reproduces them.
pub fn limit(limit: &Limit, command: &str) -> Files {
    let mut page = Page::new("limit", &limit.name, None, Text::prose(&limit.conclusion));
    page.push(facts(limit));
    page.extend(limit.notes.iter().map(|note| Block::paragraph(Text::prose(note))));
    page.push(section::sensitivity_unchecked());
    page.show("latency", chart::limit::of_limit(limit));
    if let Some(fails) = limit.bracket.fails.as_ref().filter(|_| !limit.findings.is_empty()) {
        page.push(Block::heading(format!("What breaks at {}", fails.text)));
        page.extend(section::findings(&limit.findings));
    }
    page.push(Block::heading("The values tried"));
    page.extend(probes(limit));
    page.extend(section::reproduce(command, &limit.seeds));
    page.report()
}

fn facts(limit: &Limit) -> Block {
    let shown =
        |level: &Option<Level>| level.as_ref().map_or("none in the range".into(), |level| Text::strong(&level.text));
    let facts = vec![
        ("Parameter", Text::code(&limit.path)),
        (
            if limit.goal == Goal::Max { "Highest that passes" } else { "Lowest that passes" },
            shown(&limit.bracket.passes),
        ),
        ("First that fails", shown(&limit.bracket.fails)),
        ("Runs", number::count(limit.probes.iter().map(|probe| probe.tally.runs as u64).sum()).into()),
    ];
    Block::Facts { facts }
}

fn probes(limit: &Limit) -> Vec<Block> {
    let mut table = Table::of(&limit.probes)
        .words("Value", |probe| Text::strong(&probe.level.text))
        .words("Verdict", |probe| tally::verdict(&probe.tally) + if probe.stopped_early { " (cut short)" } else { "" })
        .words_if_any("Cause", |probe| probe.tally.cause.as_deref().map(Text::code))
        .figures("Seeds", |probe| probe.tally.runs.to_string());
    for stream in tally::charted_streams(limit.probes.iter().map(|probe| &probe.tally)) {
        let p99 = |probe: &&Probe| tally::with_margin(&probe.tally, stream, Metric::WorstP99, number::millis);
        table = table.figures(format!("Worst p99 of {stream}"), p99);
    }
    table.blocks()
}
