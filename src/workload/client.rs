use rand::Rng as _;

use crate::random::{Rng, Seed, unit};
use crate::recording::Failure;
use crate::units::Time;

/// The retries that a budget can save up, so that a quiet client can still ride out a blip.
const BUDGET_RESERVE: f64 = 100.0;

/// Deadlines and retries.
#[derive(Debug, Clone, Copy)]
pub struct Client {
    pub deadline: Time,
    pub attempts: u32,
    pub retries_timeouts: bool,
    pub backoff: Time,
    pub multiplier: f64,
    pub max_backoff: Time,
    pub jitter: f64,
    pub budget: Option<f64>,
    pub max_pending: u64,
}

impl Client {
    /// The wait after `failed` attempts, before jitter shortens it.
    pub fn longest_backoff(&self, failed: u32) -> Time {
        self.backoff.scaled(self.multiplier.powi(failed as i32 - 1)).min(self.max_backoff)
    }
}

/// Decides whether and when to try again.
#[derive(Debug)]
pub struct Retrier {
    client: Client,
    /// After one failed attempt, after two, and so on.
    longest_backoffs: Vec<Time>,
    rng: Rng,
    tokens: f64,
    first_attempts: u64,
    /// The retries that have been granted and have not begun.
    pending: u64,
}

impl Retrier {
    pub fn new(client: Client, seed: Seed) -> Self {
        let longest_backoffs = (1..client.attempts).map(|failed| client.longest_backoff(failed)).collect();
        Self { client, longest_backoffs, rng: seed.rng(), tokens: 0.0, first_attempts: 0, pending: 0 }
    }

    /// The wait before the next attempt, if there is to be one, after `failed` of them have failed, the
    /// last with `failure`. `first_attempts` counts all calls so far, each of which adds to the budget.
    pub fn backoff(&mut self, failure: Failure, failed: u32, first_attempts: u64) -> Option<Time> {
        let longest = *self.longest_backoffs.get(failed as usize - 1)?;
        let is_final = failure == Failure::Deadline && !self.client.retries_timeouts;
        if is_final || self.pending >= self.client.max_pending || !self.spend_budget(first_attempts) {
            return None;
        }
        self.pending += 1;
        Some(longest.scaled(1.0 - self.client.jitter * unit(self.rng.next_u64())))
    }

    pub fn begin_retry(&mut self) {
        self.pending -= 1;
    }

    fn spend_budget(&mut self, first_attempts: u64) -> bool {
        let Some(budget) = self.client.budget else { return true };
        let earned = (first_attempts - std::mem::replace(&mut self.first_attempts, first_attempts)) as f64 * budget;
        self.tokens = (self.tokens + earned).min(BUDGET_RESERVE);
        let can_afford = self.tokens >= 1.0;
        self.tokens -= f64::from(can_afford);
        can_afford
    }
}
