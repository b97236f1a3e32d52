//! Traces and rate series: the files that a scenario refers to.

mod calendar;
mod clock;
mod decimal;
mod distinct;
mod header;
mod ops;
mod preview;
mod ranks;
mod series;
mod sheet;
mod text;
mod timeline;
mod trace;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use crate::scenario::{Op, Problem, SeriesFile, TraceFile};
use crate::units::{Texts, Time};

pub(crate) use clock::{is_date, is_number, unit_in_name, unix_unit};
pub(crate) use header::{simplified, words};
pub(crate) use ops::usual_op;
pub(crate) use preview::Preview;
pub(crate) use series::Series;
pub(crate) use text::{Text, quoted};

use text::Checksum;

/// The files read so far. A study shares one, so that each is parsed once.
#[derive(Debug, Default)]
pub struct DataFiles {
    traces: Cache<TraceFile, Trace>,
    series: Cache<SeriesFile, Series>,
}

impl DataFiles {
    /// The trace that `spec` describes. A problem's path is relative to `spec`.
    pub fn trace(&self, spec: &TraceFile) -> Result<Arc<Trace>, Problem> {
        self.traces.get(TraceFile { speed: 1.0, looping: false, ..spec.clone() }, trace::read)
    }

    /// The series that `spec` describes, as rates that each hold until the next, scaled and counted from `from`.
    /// The last rate is zero and marks the end. A problem's path is relative to `spec`.
    pub fn series(&self, spec: &SeriesFile) -> Result<Vec<(Time, f64)>, Problem> {
        self.points(spec)?.rates(spec)
    }

    /// The points of the series that `spec` describes, as the file has them.
    pub(crate) fn points(&self, spec: &SeriesFile) -> Result<Arc<Series>, Problem> {
        self.series.get(SeriesFile { per: None, from: None, scale: 1.0, ..spec.clone() }, Series::read)
    }

    /// Stands for the content of every file read so far, whatever their names and the order of reading.
    /// It is the same on every machine, and empty if nothing was read.
    pub fn fingerprint(&self) -> String {
        let checksums: BTreeSet<_> = self.traces.checksums().into_iter().chain(self.series.checksums()).collect();
        checksums.iter().map(Checksum::to_string).collect::<Vec<_>>().join("+")
    }
}

/// What was read under each of the settings asked for so far.
#[derive(Debug)]
struct Cache<Spec, Content>(Mutex<Vec<(Spec, Arc<Content>, Checksum)>>);

impl<Spec, Content> Default for Cache<Spec, Content> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Spec: PartialEq, Content> Cache<Spec, Content> {
    fn get(
        &self,
        spec: Spec,
        read: impl FnOnce(&Spec) -> Result<(Content, Checksum), Problem>,
    ) -> Result<Arc<Content>, Problem> {
        // The lock is held while reading, so that parallel runs wait for one copy and do not each make their own.
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, content, _)) = entries.iter().find(|(known, ..)| *known == spec) {
            return Ok(Arc::clone(content));
        }
        let (content, checksum) = read(&spec)?;
        let content = Arc::new(content);
        entries.push((spec, Arc::clone(&content), checksum));
        Ok(content)
    }

    fn checksums(&self) -> Vec<Checksum> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().map(|&(.., checksum)| checksum).collect()
    }
}

/// A trace, in order of time. Each list has an item for each row.
#[derive(Debug, Clone, PartialEq)]
pub struct Trace {
    /// When each row's tick begins, counted from the earliest.
    pub times: Vec<Time>,
    /// The step of the file's clock, over which the requests that share a time are spread.
    pub tick: Time,
    /// The columns that feed fields.
    pub columns: Vec<TraceColumn>,
    /// What each row did, if the file says.
    pub ops: Option<Vec<Op>>,
    /// How many requests each row stands for, if the file says.
    pub counts: Option<Vec<u32>>,
}

/// A column that feeds a field.
#[derive(Debug, Clone, PartialEq)]
pub struct TraceColumn {
    /// The field: `key` for the column of keys.
    pub field: String,
    /// Its distinct values, in key order.
    pub values: Arc<Texts>,
    /// Each row's place among them.
    pub ranks: Arc<Vec<u32>>,
}
