//! The load on each server.

use std::collections::BTreeMap;

use super::timeline::{self, by_slice};
use crate::recording::Recording;
use crate::report::draw::{Point, ink};
use crate::report::panel::{Axis, Chart, Rule, Series, Style, Unit};
use crate::units::{ServerId, number};

const NAMED: usize = 3;
const MOST_LINES: usize = 16;

pub fn of_run(recording: &Recording) -> Chart {
    let count = recording.slices.iter().map(|slice| slice.server_count as usize).max().unwrap_or(0);
    let line = |(rank, server): (usize, ServerId)| match rank {
        ..NAMED => {
            Series::new(format!("server {}", server.0), ink::series(rank), Style::Line, loads(recording, server))
        }
        _ => Series::new("others", ink::FAINT, Style::Faint, loads(recording, server)),
    };
    let mut series: Vec<_> = by_peak(recording).take(MOST_LINES).enumerate().map(line).collect();
    if count > 1 {
        let mean = by_slice(recording, |_, slice| slice.offered / f64::from(slice.server_count));
        series.push(Series::new("mean of all", ink::TEXT, Style::Line, mean));
    }

    let mut plot = timeline::plot(recording, Unit::Share, series);
    plot.rules.push(Rule { label: "a full server".to_owned(), colour: ink::FAIL, at: 1.0 });
    plot.y = Axis::from_zero(plot.heights(), Unit::Share);
    let mut note = "The load that each was offered. Above 100%, its queue grows.".to_owned();
    if count > MOST_LINES {
        note += &format!(
            " These are the {MOST_LINES} of {} with the highest peaks.",
            number::counted(count as u64, "server")
        );
    }
    Chart::new("Load per server", note).panel(plot)
}

fn by_peak(recording: &Recording) -> impl Iterator<Item = ServerId> {
    let mut peaks = BTreeMap::new();
    for load in recording.slices.iter().flat_map(|slice| &slice.servers) {
        let peak = peaks.entry(load.server).or_insert(0.0);
        *peak = load.offered.max(*peak);
    }
    let mut peaks = Vec::from_iter(peaks);
    peaks.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    peaks.into_iter().map(|(server, _)| server)
}

/// The server's load, with gaps where it was not in the cluster or not recorded.
fn loads(recording: &Recording, server: ServerId) -> Vec<Point> {
    by_slice(recording, |_, slice| {
        slice.servers.iter().find(|load| load.server == server).map_or(f64::NAN, |load| load.offered)
    })
}
