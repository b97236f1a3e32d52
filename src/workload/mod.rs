//! Who asks for what, and when.

mod arrivals;
mod candidates;
mod chooser;
mod client;
mod curve;
mod key_order;
mod matcher;
mod picker;
mod replay;
mod scanner;
mod selector;
mod step;
mod stream;
mod tracker;

pub use arrivals::{Arrival, ArrivalList, Arrivals};
pub use client::{Client, Retrier};
pub use curve::Curve;
pub use replay::Replay;
pub use scanner::{Lane, Scan, Scanner};
pub use selector::{Rows, Selection, Selector, Source};
pub use step::{Action, Cohort, Cost, Gate, Locking, Point, PointOp, RowsFrom, Step};
pub use stream::{Load, Lookahead, Stream, TracedSteps, Transaction};
