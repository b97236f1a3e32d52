//! A discrete-event simulator of Bigtable tablets that split under load, and of Datastore and
//! Firestore on top of them.
//!
//! ```
//! use tabletsim::diagnosis::Verdict;
//! use tabletsim::plan::Context;
//! use tabletsim::scenario::ScenarioFile;
//! use tabletsim::study::Setup;
//!
//! let file = ScenarioFile::builtin("timestamp-index")?;
//! let run = Setup::new(&file).set("stream.ingest.rate=400".parse()?).run(&Context::default())?;
//! assert_eq!(run.summary.verdict, Verdict::Pass);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`scenario`] is compiled into a [`plan`], which the [`engine`] turns into a [`recording`].
//! [`diagnosis`] judges that, and [`report`] draws it. [`study`] does all of this in one call, or many
//! times over, and takes a [`policy`] of your own. So does [`cli`], which is the whole command line.
//!
//! The API is what these pages show. The few items that they hide serve the crate's own binary, tests
//! and benchmarks, and may change in any release.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod cli;
mod cluster;
#[doc(hidden)]
pub mod datafile;
pub mod diagnosis;
pub mod engine;
pub mod import;
pub mod plan;
mod random;
pub mod recording;
pub mod report;
mod safe_text;
pub mod scenario;
mod schema;
mod storage;
pub mod study;
pub mod units;
mod workload;

pub use cluster::policy;
