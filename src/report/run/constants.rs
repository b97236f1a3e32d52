//! The constants that a run rests on, and how far each can be trusted.

use toml::Value;

use crate::report::page::{Block, Table, Text};
use crate::report::parameter::short_path;
use crate::scenario::{Constant, Origin, Scenario};

/// Those that were fitted or set in the scenario matter most, so the others are folded away.
pub fn section(scenario: &Scenario) -> Vec<Block> {
    let constants = scenario.constants();
    let count = |origin| constants.iter().filter(|constant| !constant.overridden && constant.origin == origin).count();
    let (published, fitted, assumed) = (count(Origin::Published), count(Origin::Fitted), count(Origin::Assumed));
    let own = constants.len() - published - fitted - assumed;
    let sentence = Text::from("Of the constants of the ")
        + Text::code(&scenario.cluster.preset)
        + format!(" preset, {published} are published, {fitted} fitted to published figures and {assumed} assumed.")
        + if own > 0 { format!(" The scenario overrides {own} more.") } else { String::new() };
    let (open, folded): (Vec<_>, Vec<_>) =
        constants.iter().partition(|constant| constant.overridden || constant.origin == Origin::Fitted);
    let mut blocks = vec![Block::heading("Constants"), Block::paragraph(sentence)];
    blocks.extend(table(open));
    blocks.push(Block::details("The published and assumed constants", table(folded)));
    blocks
}

fn table(constants: Vec<&Constant>) -> Vec<Block> {
    let range = |[low, high]: &[Value; 2]| format!("{} to {}", shown(low), shown(high));
    Table::of(constants)
        .words("Constant", |constant| Text::code(short_path(&constant.path)))
        .words("Value", |constant| shown(&constant.value))
        .words("Origin", |constant| {
            if constant.overridden { Text::strong("scenario") } else { constant.origin.to_string().into() }
        })
        .words_if_any("Range", |constant| constant.range.as_ref().filter(|_| !constant.overridden).map(range))
        .prose("Source", |constant| match constant.overridden {
            true => format!("The preset has {}", shown(&constant.preset_value)),
            false => constant.source.clone(),
        })
        .unfolded()
}

fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
