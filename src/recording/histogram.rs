use super::Percentiles;
use crate::units::Time;

/// Each doubling of time has 2^6 buckets.
const PRECISION_BITS: u32 = 6;
const BUCKETS: usize = 64 << PRECISION_BITS;
const MANTISSA_SHIFT: u32 = f64::MANTISSA_DIGITS - 1 - PRECISION_BITS;
const FIRST_BUCKET: u64 = 1f64.to_bits() >> MANTISSA_SHIFT;

/// Times in logarithmic buckets. The top bits of a float are the bucket, so that recording takes
/// a handful of instructions, which matters when a whole request takes about two hundred.
#[derive(Debug, Clone)]
pub struct Histogram {
    counts: Box<[u64; BUCKETS]>,
    sum: u128,
    max: Time,
}

/// The buckets of a [`Histogram`] that are not empty.
#[derive(Debug, Default)]
pub struct Tally {
    buckets: Vec<(usize, u64)>,
    sum: u128,
    max: Time,
}

impl Default for Histogram {
    fn default() -> Self {
        Self { counts: Box::new([0; BUCKETS]), sum: 0, max: Time::ZERO }
    }
}

impl Histogram {
    #[inline(always)]
    pub fn record(&mut self, time: Time) {
        self.counts[bucket(time)] += 1;
        self.sum += u128::from(time.0);
        if time > self.max {
            std::hint::cold_path();
            self.max = time;
        }
    }

    pub fn add(&mut self, tally: &Tally) {
        tally.buckets.iter().for_each(|&(bucket, count)| self.counts[bucket] += count);
        self.sum += tally.sum;
        self.max = self.max.max(tally.max);
    }

    /// Empties the histogram.
    pub fn take(&mut self) -> Tally {
        let is_empty = |doubling: &&[u64]| doubling.iter().fold(0, |any, count| any | count) == 0;
        let counts = &mut self.counts[..=bucket(self.max)];
        let first = counts.chunks_exact(1 << PRECISION_BITS).take_while(is_empty).count() << PRECISION_BITS;
        let used = (first..).zip(&mut counts[first..]).filter(|(_, count)| **count > 0);
        let buckets = used.map(|(bucket, count)| (bucket, std::mem::take(count))).collect();
        Tally { buckets, sum: std::mem::take(&mut self.sum), max: std::mem::take(&mut self.max) }
    }
}

impl Tally {
    pub fn count(&self) -> u64 {
        self.buckets.iter().map(|&(_, count)| count).sum()
    }

    pub fn percentiles(&self) -> Percentiles {
        let count = self.count();
        let [p50, p95, p99, p999] = [0.5, 0.95, 0.99, 0.999].map(|quantile| self.at_rank(quantile * count as f64));
        Percentiles { mean: Time((self.sum / u128::from(count.max(1))) as u64), p50, p95, p99, p999, max: self.max }
    }

    /// The times in a bucket are taken to be evenly spread, except in the last, where they may well all be the maximum.
    fn at_rank(&self, mut rank: f64) -> Time {
        for &(bucket, count) in self.buckets.split_last().map_or(&[][..], |(_, lower)| lower) {
            if rank <= count as f64 {
                let (low, high) = (floor(bucket), floor(bucket + 1));
                return if bucket == 0 { Time::ZERO } else { Time((low + (high - low) * rank / count as f64) as u64) };
            }
            rank -= count as f64;
        }
        self.max
    }
}

#[inline(always)]
fn bucket(time: Time) -> usize {
    // Converting from a signed number is one instruction, and halving the range loses 292 years.
    let nanos = (time.0.min(i64::MAX as u64) | 1) as i64 as f64;
    ((nanos.to_bits() >> MANTISSA_SHIFT) - FIRST_BUCKET) as usize % BUCKETS
}

fn floor(bucket: usize) -> f64 {
    f64::from_bits((bucket as u64 + FIRST_BUCKET) << MANTISSA_SHIFT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_of_an_even_spread_are_its_quantiles() {
        let mut histogram = Histogram::default();
        (1..=100_000).for_each(|micros| histogram.record(Time(micros * 1000)));
        let found = histogram.take().percentiles();
        assert_eq!((found.mean, found.max), (Time(50_000_500), Time::from_millis(100)));
        assert!((found.p50.as_millis() - 50.0).abs() < 0.01 && (found.p99.as_millis() - 99.0).abs() < 0.01);
        assert_eq!(histogram.take().percentiles(), Percentiles::default());
    }
}
