//! Charts, pages and tables.
//!
//! Each report is a pure function from results to [`Files`], which a [`Folder`] then writes. A report
//! fills a `page` with text, tables and charts. A `chart` puts results into panels, a `panel` lays itself
//! out as shapes, and `draw` writes those as SVG or PNG.

mod advise;
mod chart;
mod compare;
mod draw;
mod files;
mod folder;
mod gallery;
mod limit;
mod page;
mod panel;
mod parameter;
mod place;
mod run;
mod section;
mod sensitivity;
mod sweep;
mod tally;

pub use advise::advise;
pub use compare::compare;
pub use files::Files;
pub use folder::{Folder, WriteError};
#[doc(hidden)]
pub use gallery::Gallery;
pub use limit::limit;
pub(crate) use run::FILES as RUN_FILES;
pub use run::run;
pub use sensitivity::sensitivity;
pub use sweep::sweep;
