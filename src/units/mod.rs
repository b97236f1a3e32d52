//! Time, sizes, shares and ids: the vocabulary of every other module.

mod bytes;
mod ids;
mod key;
pub(crate) mod number;
mod share;
mod text;
mod texts;
mod time;

pub use bytes::Bytes;
pub use ids::{KeyspaceId, ServerId, StreamId, TabletId};
pub use key::Key;
pub use share::Share;
pub use text::ParseError;
pub(crate) use text::{deserialize_text, written_as_text};
#[doc(hidden)]
pub use texts::Texts;
pub use time::Time;
