//! The verdict and its causes, from a [`Recording`](crate::recording::Recording) alone.

mod bill;
mod blame;
mod case;
mod cause;
mod course;
mod finding;
mod findings;
mod headroom;
mod scene;
mod stream;
mod summary;
mod verdict;
pub(crate) mod wording;

pub use bill::Bill;
pub use course::{Course, Window};
pub use finding::{Cause, Finding, Headroom, KeyRange, Place};
pub use stream::{Latency, StepSummary, StreamSummary, TimeSpent};
pub use summary::{ClusterSummary, IndexSummary, KeyspaceSummary, Summary};
pub(crate) use verdict::has_surely_failed;
pub use verdict::{Check, Verdict};
