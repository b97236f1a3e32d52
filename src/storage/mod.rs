//! Which rows and tombstones exist.
//!
//! Rows are computed and not stored ([`Population`]). Each keyspace keeps an ordered, counted set of
//! all or some of its keys ([`KeySet`]). Tablets own ranges and no data, so a split loses nothing.

mod births;
mod changed_rows;
mod combinations;
mod counted_set;
mod edit;
mod entries;
mod identities;
mod key_set;
mod population;
mod presence;
mod recent_keys;
mod sparse_array;
mod word_map;
mod writes;

pub use counted_set::CountedSet;
pub use edit::{Edit, Revisions};
pub use entries::Entry;
pub use key_set::{Course, KeySet, Reach, Tracking, is_tracked, tracked_among};
pub use population::Population;
pub use presence::Presence;
pub use writes::Storage;
