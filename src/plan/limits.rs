//! How large a run may be. Each limit lies above real use and keeps a run within about 2 GiB or
//! an hour. Meeting one is an error and never a verdict.

use crate::scenario::Problem;
use crate::units::Time;

/// A run that outgrew one of the simulator's limits. It has no verdict.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the run needs more than {limit} {what}; {remedy}")]
pub struct LimitExceeded {
    /// What there was too much of.
    pub what: &'static str,
    /// The most there may be.
    pub limit: u64,
    /// What to do about it.
    pub remedy: &'static str,
}

#[derive(Debug, Clone, Copy)]
pub struct Limit {
    pub most: u64,
    what: &'static str,
    remedy: &'static str,
}

const fn limit(most: u64, what: &'static str, remedy: &'static str) -> Limit {
    Limit { most, what, remedy }
}

const SCALE_DOWN: &str = "shorten the run, or scale the load and the servers down together";
const WAIT_LESS: &str = "lower the rate, or the client's deadline or attempts";
const SPLIT_UP: &str = "split the scenario into several";

pub const CALLS: Limit = limit(20_000_000_000, "calls", SCALE_DOWN);
pub const RATE: Limit = limit(1_000_000_000, "requests a second", "give the shape a lower peak");
pub const WORKERS: Limit = limit(1_000_000, "workers", "give the shape a lower peak");
pub const VISITS: Limit = limit(100_000_000_000, "visits to rows and tablets", SCALE_DOWN);
pub const ROWS: Limit = limit(200_000_000_000, "rows in one table", "use fewer rows with a larger `row_size`");
pub const ROWS_IN_A_CALL: Limit =
    limit(1_000_000, "rows in one call", "lower its `batch` or `limit`, or fetch keys alone");
pub const PARTS_OF_A_CALL: Limit =
    limit(4_000_000, "rows and index entries in one call", "lower its `batch` or `limit`");
pub const ROWS_IN_KEY_ORDER: Limit =
    limit(2_000_000_000, "rows to visit in key order", "pick \"shuffled\", or \"oldest\" where keys rise with time");
pub const YEARS_OF_A_REQUEST: Limit =
    limit(400, "years for a request whose every attempt times out", "lower the client's deadline, backoff or attempts");
pub const FAN_OUT: Limit = limit(10_000, "parallel calls in one step", "bind fewer values to \"each\"");
pub const TABLETS: Limit = limit(1_000_000, "tablets", "raise `cluster.split.max_size`, or use fewer rows");
pub const TICKS: Limit = limit(20_000_000, "ticks", "raise `cluster.tick`");
pub const TABLET_TICKS: Limit = limit(10_000_000_000, "tablets and servers times ticks", "raise `cluster.tick`");
pub const SERVERS: Limit = limit(100_000, "servers", "give the shape a lower peak");
pub const CORES: Limit = limit(20_000_000, "cores", "use fewer servers or cores");
pub const WINDOWS: Limit = limit(2_000_000, "windows in all its streams", "raise `slo.window`");
pub const KEYSPACES: Limit = limit(5_000, "tables and indexes", SPLIT_UP);
pub const FIELDS: Limit = limit(2_000, "fields in one table or index", "declare only those that keys and indexes use");
pub const STREAMS: Limit = limit(1_000, "streams", SPLIT_UP);
pub const STEPS: Limit = limit(200, "steps in one stream", "use `repeat`");
pub const EVENTS: Limit = limit(200, "events", SPLIT_UP);
pub const RAMP_STEPS: Limit = limit(1_000_000, "steps in one ramp", "use `points`");
pub const WAITING_CALLS: Limit = limit(8_000_000, "calls waiting at once", WAIT_LESS);
pub const WAITING_REQUESTS: Limit = limit(1_500_000, "requests of several steps under way at once", WAIT_LESS);
pub const WAITING_MEGABYTES: Limit = limit(
    800,
    "megabytes for locks and for the rows and scans of waiting calls",
    "lower the rate, the `batch` or `limit`, or the client's deadline, attempts or `max_pending`",
);
pub const OPEN_WINDOWS: Limit = limit(30_000, "windows whose requests are still under way", "raise `slo.window`");
pub const STORED_ENTRIES: Limit = limit(32_000_000, "tracked rows", "use fewer rows, or change fewer of them");

/// No piece of work is taken to be longer than this, which keeps sums of them within the clock.
pub const LONGEST_TIME: Time = Time::from_secs(30 * 86_400);

impl Limit {
    #[inline]
    pub fn check(self, count: u64) -> Result<(), LimitExceeded> {
        if count <= self.most {
            Ok(())
        } else {
            Err(LimitExceeded { what: self.what, limit: self.most, remedy: self.remedy })
        }
    }

    /// Refuses before the run what is sure to be too much.
    pub fn foresee<S: ToString>(self, count: u64, path: &[S]) -> Result<(), Problem> {
        let count_text = if count == u64::MAX { "countless".to_owned() } else { count.to_string() };
        let refusal =
            |_| Problem::at(path, format!("this needs {count_text} {}, and the limit is {}", self.what, self.most));
        self.check(count).map_err(|exceeded| refusal(exceeded).help(self.remedy))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_states_each_limit() {
        #[rustfmt::skip]
        let all = [
            CALLS, RATE, WORKERS, VISITS, ROWS, ROWS_IN_A_CALL, ROWS_IN_KEY_ORDER, YEARS_OF_A_REQUEST, FAN_OUT, TABLETS,
            TICKS, TABLET_TICKS, SERVERS, CORES, WINDOWS, KEYSPACES, FIELDS, STREAMS, STEPS, EVENTS, RAMP_STEPS,
            WAITING_CALLS, WAITING_REQUESTS, WAITING_MEGABYTES, OPEN_WINDOWS, STORED_ENTRIES, PARTS_OF_A_CALL,
        ];
        assert_eq!(all.len(), include_str!("limits.rs").matches(concat!(": Limit", " =")).count());
        let manual = include_str!("../../docs/limits.md").replace(',', "").to_lowercase();
        for Limit { most, what, .. } in all {
            assert!(manual.contains(&format!("| {what} | {most} |")), "{what}");
        }
    }
}
