use super::{Seed, below};

/// A random order of `0..len` that takes no memory.
///
/// A Feistel network runs over a grid that is barely larger than `len`, and a result beyond `len`
/// goes round again (Black and Rogaway, "Ciphers with arbitrary finite domains", 2002).
#[derive(Debug, Clone, Copy)]
pub struct Permutation {
    keys: [u64; 4],
    len: u64,
    column_bits: u32,
    grid_rows: u64,
}

impl Permutation {
    pub fn new(seed: Seed, len: u64) -> Self {
        let column_bits = len.max(1).ilog2() / 2;
        let keys = [0, 1, 2, 3].map(|round| seed.hash(round));
        Self { keys, len, column_bits, grid_rows: len.div_ceil(1 << column_bits) }
    }

    /// Where `place` goes. Places from `len` on stay where they are.
    #[inline]
    pub fn forward(&self, place: u64) -> u64 {
        self.walk(place, |mut row, mut column| {
            for keys in self.keys.chunks_exact(2) {
                column ^= self.column_shift(row, keys[0]);
                row = self.wrap(row + self.row_shift(column, keys[1]));
            }
            (row, column)
        })
    }

    /// Undoes [`Self::forward`].
    #[inline]
    pub fn backward(&self, place: u64) -> u64 {
        self.walk(place, |mut row, mut column| {
            for keys in self.keys.chunks_exact(2).rev() {
                row = self.wrap(row + self.grid_rows - self.row_shift(column, keys[1]));
                column ^= self.column_shift(row, keys[0]);
            }
            (row, column)
        })
    }

    #[inline(always)]
    fn walk(&self, mut place: u64, rounds: impl Fn(u64, u64) -> (u64, u64)) -> u64 {
        if place >= self.len {
            return place;
        }
        loop {
            let (row, column) = rounds(place >> self.column_bits, place & self.column_mask());
            place = (row << self.column_bits) | column;
            if place < self.len {
                return place;
            }
        }
    }

    fn column_mask(&self) -> u64 {
        (1 << self.column_bits) - 1
    }

    fn column_shift(&self, row: u64, key: u64) -> u64 {
        (scramble(row, key) >> 32) & self.column_mask()
    }

    fn row_shift(&self, column: u64, key: u64) -> u64 {
        below(scramble(column, key), self.grid_rows)
    }

    fn wrap(&self, row: u64) -> u64 {
        row.min(row.wrapping_sub(self.grid_rows))
    }
}

/// Squaring makes the round non-linear in a single multiplication.
#[inline(always)]
fn scramble(half: u64, key: u64) -> u64 {
    let spread = (half ^ key).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    spread.wrapping_mul(spread ^ key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn visits_every_place_once_and_can_be_undone() {
        for len in [1, 2, 3, 7, 64, 1000, 4097] {
            let permutation = Permutation::new(Seed::new(len), len);
            let mut places: Vec<u64> = (0..len).map(|place| permutation.forward(place)).collect();
            assert!(places.iter().enumerate().all(|(from, &to)| permutation.backward(to) == from as u64));
            places.sort_unstable();
            assert!(places.into_iter().eq(0..len));
        }
    }

    #[test]
    fn neighbours_land_as_if_at_random() {
        let (len, cells, draws) = (1_000_000, 100, 20_000);
        let permutation = Permutation::new(Seed::new(1), len);
        let mut counts = [0.0f64; 100];
        for place in 0..draws {
            counts[(permutation.forward(place) * cells / len) as usize] += 1.0;
        }
        let expected = (draws / cells) as f64;
        let chi_squared: f64 = counts.iter().map(|count| (count - expected).powi(2) / expected).sum();
        // The central 99.8% of a chi-squared distribution with 99 degrees of freedom.
        assert!((61.0..149.0).contains(&chi_squared), "{chi_squared}");
    }
}
