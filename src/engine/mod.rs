//! The clock, the event queue and the path of a request.
//!
//! Every request is simulated, but few are events. A server is a first-come, first-served queue and
//! the cost of work is known when it arrives, so its start, its finish and a missed deadline follow
//! at once. The agenda holds only follow-ups: retries, later steps, the turns of closed loops, and
//! waits for a lock or a moving tablet.
//!
//! At one instant, incidents come first, then the cluster's beat, then follow-ups in the order in
//! which they were scheduled, and last arrivals, in the order of their streams.

mod agenda;
mod audit;
mod burst;
mod call;
mod caller;
mod column;
mod dispatch;
mod event;
mod gate;
mod groups;
mod heat;
#[doc(hidden)]
pub mod journal;
mod locks;
mod main_loop;
mod new_values;
mod points;
mod pool;
mod requests;
mod results;
mod scans;
mod single_calls;
mod spread_sort;
mod steps;
mod stream;
mod survey;
mod tally;
mod tournament;
mod transactions;
mod waiting;
mod wave;
mod world;

use std::ops::ControlFlow;

use crate::plan::Plan;
pub use crate::plan::limits::LimitExceeded;
use crate::recording::{Objective, Period, Recording};
use crate::units::Time;
use main_loop::Engine;

/// How far a run has come.
#[derive(Debug)]
pub struct Progress<'a> {
    /// The simulated time.
    pub now: Time,
    /// Each stream's objective, and its windows whose requests have all ended.
    pub streams: Vec<(&'a Objective, &'a [Period])>,
}

/// Runs `plan`. The result depends on nothing else.
pub fn run(plan: &Plan) -> Result<Recording, LimitExceeded> {
    run_watched(plan, &mut |_| ControlFlow::Continue(()))
}

/// Runs `plan` and tells `watch` of its progress after each slice. If that breaks, no more
/// requests are offered and those under way are followed to their end.
pub fn run_watched(
    plan: &Plan,
    watch: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Recording, LimitExceeded> {
    let mut engine = Engine::new(plan);
    engine.run(watch)?;
    Ok(engine.into_recording())
}
