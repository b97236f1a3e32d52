//! The report of a parameter study.

use std::collections::HashSet;

use super::chart::sweep_lines::{Lines, MOST_LINES};
use super::chart::sweep_map;
use super::page::{Block, Page, Table, Text};
use super::{Files, parameter, section, tally};
use crate::diagnosis::Verdict;
use crate::study::{MODEL_VERSION, Metric, Sweep};
use crate::units::number;

/// `sweep.html`, `sweep.md` and their charts. `command` is the line that reproduces them.
pub fn sweep(sweep: &Sweep, command: &str) -> Files {
    let mut page = Page::new("sweep", &sweep.name, None, answer(sweep));
    page.push(facts(sweep));
    page.push(section::sensitivity_unchecked());
    add_evidence(&mut page, sweep);
    page.push(Block::note(Text::prose(
        "`runs.csv` holds every run, `summary.csv` the means with their intervals, `differences.csv` the paired differences, \
         and `cluster.csv` what the policies did and cost.",
    )));
    if sweep.model_version == MODEL_VERSION {
        page.extend(section::reproduce(command, &[]));
    } else {
        page.push(Block::note(Text::prose(
            "This release only drew these runs. An earlier version of the model made them, and a new sweep may differ.",
        )));
    }
    page.report()
}

pub(super) fn answer(sweep: &Sweep) -> Text {
    let passing = sweep.points.iter().filter(|point| point.tally.verdict() == Verdict::Pass).count();
    let which = if sweep.points_omitted > 0 { "the first " } else { "" };
    let paths = sweep.parameters.iter().map(|parameter| Text::code(&parameter.path)).collect();
    let varied = if sweep.parameters.is_empty() { Text::default() } else { Text::from(" of ") + Text::list(paths) };
    Text::strong(&format!("{passing} of {which}{}", number::counted(sweep.points.len() as u64, "configuration")))
        + varied
        + if passing == 1 { " passes on every seed." } else { " pass on every seed." }
}

fn facts(sweep: &Sweep) -> Block {
    let count = |count: usize| Text::from(number::count(count as u64));
    let mut facts = vec![
        ("Design", if sweep.sampled { "Latin hypercube" } else { "full grid" }.into()),
        ("Seeds for each", count(sweep.replications)),
        ("Runs", count(sweep.runs)),
        ("Passed", count(sweep.passed)),
        ("Failed", count(sweep.failed)),
    ];
    facts.extend((sweep.errors > 0).then(|| ("Ended in an error", count(sweep.errors))));
    Block::Facts { facts }
}

/// The charts that suit the number of parameters, and a table of the configurations.
pub(super) fn add_evidence(page: &mut Page, sweep: &Sweep) {
    match sweep.parameters.len() {
        2 if sweep.sampled => page.show("map", sweep_map::of_sample(sweep)),
        2.. if !sweep.sampled => page.show("map", sweep_map::of_grid(sweep)),
        _ => {}
    }
    match lines(sweep) {
        Some(lines) => {
            page.show("latency", lines.chart("The p99 of the worst window"));
            page.show("goodput", Lines { metric: Metric::Goodput, ..lines }.chart("Successes a second"));
        }
        None if sweep.parameters.is_empty() => {}
        None => page.show("latency", sweep_map::by_parameter(sweep)),
    }
    page.push(Block::heading("The configurations"));
    page.extend(configurations(sweep));
}

/// Lines along the parameter with most values, numbers first, if the other parameters leave few enough.
fn lines(sweep: &Sweep) -> Option<Lines<'_>> {
    let merit = |&nth: &usize| {
        let levels = || sweep.points.iter().map(move |point| &point.levels[nth]);
        (levels().all(|level| level.number.is_some()), levels().map(|level| &level.text).collect::<HashSet<_>>().len())
    };
    let along = (0..sweep.parameters.len()).rev().max_by_key(merit)?;
    let lines = Lines { sweep, along, metric: Metric::WorstP99 };
    let has_lines = !sweep.sampled || sweep.parameters.len() == 1;
    (has_lines && lines.groups().len() <= MOST_LINES).then_some(lines)
}

fn configurations(sweep: &Sweep) -> Vec<Block> {
    let mut table = Table::of(&sweep.points);
    for (nth, parameter) in sweep.parameters.iter().enumerate() {
        table = table.words(parameter::short_path(&parameter.path), |point| point.levels[nth].text.clone());
    }
    table = table
        .words("Verdict", |point| tally::verdict(&point.tally))
        .words_if_any("Cause", |point| point.tally.cause.as_deref().map(Text::code));
    for stream in tally::charted_streams(sweep.points.iter().map(|point| &point.tally)).into_iter().take(2) {
        table = table
            .figures(format!("Worst p99 of {stream}"), |point| {
                tally::with_margin(&point.tally, stream, Metric::WorstP99, number::millis)
            })
            .figures("Successes/s", |point| tally::with_margin(&point.tally, stream, Metric::Goodput, number::figure));
    }
    table.blocks()
}
