use rand_distr::{Distribution, LogNormal};

use super::{Part, PartKind};
use crate::random::{Rng, Seed, fill_exponentials};
use crate::scenario::{Cluster, Service};
use crate::units::Time;

const BLOCK: usize = 256;
/// Factors are fixed-point numbers with this many bits of fraction.
const FRACTION_BITS: u32 = 18;
const ONE: u32 = 1 << FRACTION_BITS;
/// Added to a smaller `f32`, this leaves that number in the low bits, in the same fixed point.
const ALIGNER: f32 = (1 << (f32::MANTISSA_DIGITS - 1 - FRACTION_BITS)) as f32;

/// Turns mean costs into the times that servers really take.
///
/// Retries draw apart from first attempts. Those can then be drawn ahead, and take the same times in variants that
/// retry more or less.
#[derive(Debug)]
pub struct ServiceTimes([Factors; 2]);

/// They are drawn a block at a time.
#[derive(Debug)]
struct Factors {
    factors: [u32; BLOCK],
    place: usize,
    rng: Rng,
    service: Service,
    lognormal: Option<LogNormal<f64>>,
}

impl ServiceTimes {
    pub fn new(constants: &Cluster, seed: Seed) -> Self {
        Self([seed, seed.child("retries")].map(|seed| Factors::new(constants, seed)))
    }

    #[inline(always)]
    pub fn draw(&mut self, mean: Time, is_retry: bool) -> Time {
        let factors = &mut self.0[usize::from(is_retry)];
        let (time, next) = factors.scale(mean, factors.place);
        factors.place = next;
        time
    }

    /// Replaces the mean work of parts that have just been routed.
    #[inline(always)]
    pub fn draw_each(&mut self, parts: &mut [Part], is_retry: bool) {
        let factors = &mut self.0[usize::from(is_retry)];
        let mut place = factors.place;
        for part in parts.iter_mut().filter(|part| part.kind != PartKind::Skipped) {
            (part.work, place) = factors.scale(part.work, place);
        }
        factors.place = place;
    }
}

impl Factors {
    fn new(constants: &Cluster, seed: Seed) -> Self {
        let lognormal = LogNormal::from_mean_cv(1.0, constants.service_cv).ok();
        Self { factors: [ONE; BLOCK], place: BLOCK, rng: seed.rng(), service: constants.service, lognormal }
    }

    /// Uses the factor at `place`, and returns the place of the next too. A loop can keep that in a register.
    #[inline(always)]
    fn scale(&mut self, mean: Time, mut place: usize) -> (Time, usize) {
        if place >= BLOCK {
            self.refill();
            place = 0;
        }
        (Time(((u128::from(mean.0) * u128::from(self.factors[place])) >> FRACTION_BITS) as u64), place + 1)
    }

    #[inline(never)]
    fn refill(&mut self) {
        match (self.service, self.lognormal) {
            (Service::Exponential, _) => {
                let mut draws = [0.0; BLOCK];
                fill_exponentials(&mut self.rng, &mut draws);
                self.factors = draws.map(|draw| (draw + ALIGNER).to_bits() - ALIGNER.to_bits());
            }
            (Service::Lognormal, Some(lognormal)) => {
                self.factors.fill_with(|| (lognormal.sample(&mut self.rng) * f64::from(ONE)).round() as u32);
            }
            _ => {}
        }
    }
}
