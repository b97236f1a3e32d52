//! Requests that wait for each other's locks, or for an entity group's turn.

use crate::diagnosis::case::{Account, Case};
use crate::diagnosis::{KeyRange, TimeSpent};
use crate::recording::Failure;
use crate::units::number::{count, counted, millis};

pub(super) fn account(case: &Case) -> Account {
    let victim = case.victim();
    let counts = &victim.total.counts;
    let waited = millis(TimeSpent::of(victim).locks);
    let mut evidence = vec![format!("A request of {} waited {waited} for its group, on average.", victim.name)];
    let gave_up = counts.failures[Failure::Contention as usize];
    if gave_up > 0 {
        evidence.push(format!("{} gave up waiting.", count(gave_up)));
    }
    let abandoned = case.recording.streams.iter().map(|stream| stream.total.counts.abandoned).sum();
    if abandoned > 0 {
        let abandoned = counted(abandoned, "transaction");
        // It joins the sentence that the terminal shows, as a few of them can hold up all the rest.
        evidence[0] += &format!(" The application abandoned {abandoned}, and each keeps its locks unless rolled back.");
    }
    let bounds = case.tablets().first().map(|(_, tablet)| KeyRange {
        first: tablet.start.text.clone(),
        last: tablet.end.as_ref().map(|end| end.text.clone()).unwrap_or_default(),
    });
    Account {
        headline: format!("Requests to {} queue for the same entity groups.", case.place()),
        evidence,
        splitting: "A group takes one commit at a time on any server, and the servers had room.".into(),
        keys: case.keys().or(bounds),
    }
}
