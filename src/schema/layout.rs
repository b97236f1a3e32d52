use super::{Field, FieldId, Segment};
use crate::units::Key;

/// The keys from `first` to `last`, with both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KeyRange {
    /// The lowest key.
    pub first: Key,
    /// The highest key.
    pub last: Key,
}

impl KeyRange {
    /// A whole keyspace.
    pub const ALL: Self = Self { first: Key::MIN, last: Key::MAX };

    /// One key.
    #[inline(always)]
    pub fn point(key: Key) -> Self {
        Self { first: key, last: key }
    }

    /// The part of this range that lies in `other`, or else the key of `other` nearest to it.
    pub fn clamped(self, other: Self) -> Self {
        Self { first: self.first.clamp(other.first, other.last), last: self.last.clamp(other.first, other.last) }
    }
}

/// Packs a row's fields into a [`Key`], left to right. What does not fit is cut from the right,
/// which can tie keys but never reorders them.
#[derive(Debug, Clone)]
pub struct Layout {
    prefix: String,
    places: Vec<Place>,
    /// The fields of which not one bit fits.
    overflow: Vec<FieldId>,
}

#[derive(Debug, Clone)]
struct Place {
    segment: Segment,
    /// The low bits of the code that do not fit.
    cut: u32,
    /// The weight of the lowest bit that does.
    weight: u128,
    bits: Bits,
}

/// Where a code lies in a key. Rotating it into both halves and masking them is quicker than a 128-bit shift.
#[derive(Debug, Clone, Copy)]
struct Bits {
    rotation: u32,
    mask: u128,
}

impl Bits {
    #[inline(always)]
    fn holding(self, code: u64) -> u128 {
        let half = u128::from(code.rotate_left(self.rotation));
        ((half << 64) | half) & self.mask
    }
}

impl Place {
    /// It has the `kept` high bits of the code, above the `free` low bits of the key.
    fn new(segment: &Segment, kept: u32, free: u32) -> Self {
        let cut = segment.bits - kept;
        let bits = Bits { rotation: free.wrapping_sub(cut), mask: ((1 << kept) - 1) << free };
        Self { segment: segment.clone(), cut, weight: 1 << free, bits }
    }

    #[inline(always)]
    fn position(&self, code: u64) -> u128 {
        self.bits.holding(code)
    }

    /// Adds this field to the bits of each key that are `kept`.
    #[inline(always)]
    fn add_to_each(&self, values: &[u64], stride: usize, keys: &mut [Key], kept: u128) {
        let (bits, field) = (self.bits, self.segment.field);
        let values = (0..keys.len()).map(|row| values[row * stride + field]);
        self.segment.code_each(values, |row, code| keys[row].0 = (keys[row].0 & kept) | bits.holding(code));
    }

    fn code_in(&self, key: Key) -> u64 {
        (((key.0 >> self.weight.trailing_zeros()) as u64) << self.cut) & self.segment.highest_code()
    }
}

impl Layout {
    pub fn new(prefix: &str, segments: &[Segment]) -> Self {
        let mut layout = Self { prefix: prefix.to_owned(), places: Vec::new(), overflow: Vec::new() };
        let mut free = u128::BITS;
        for segment in segments {
            let kept = segment.bits.min(free);
            free -= kept;
            match kept {
                0 => layout.overflow.push(segment.field),
                _ => layout.places.push(Place::new(segment, kept, free)),
            }
        }
        layout
    }

    /// The fields, in the order in which they sort.
    pub fn fields(&self) -> impl Iterator<Item = FieldId> {
        self.places.iter().map(|place| place.segment.field).chain(self.overflow.iter().copied())
    }

    #[inline(always)]
    pub fn pack(&self, values: &[u64]) -> Key {
        self.pack_leading(self.places.len(), values)
    }

    /// The same for several rows, each of which has `stride` of the `values`.
    #[inline(always)]
    pub fn pack_each(&self, values: &[u64], stride: usize, keys: &mut [Key]) {
        let Some((first, others)) = self.places.split_first() else { return keys.fill(Key::MIN) };
        first.add_to_each(values, stride, keys, 0);
        for place in others {
            place.add_to_each(values, stride, keys, u128::MAX);
        }
    }

    #[inline(always)]
    fn pack_leading(&self, fields: usize, values: &[u64]) -> Key {
        let mut key = 0;
        for place in &self.places[..fields] {
            key |= place.position(place.segment.code(values[place.segment.field]));
        }
        Key(key)
    }

    /// The keys whose first `fixed` fields are as in `values`, and whose next lies between `min` and `max`.
    pub fn range(&self, fixed: usize, values: &[u64], min: Option<u64>, max: Option<u64>) -> KeyRange {
        let prefix = self.pack_leading(fixed.min(self.places.len()), values).0;
        let Some(next) = self.places.get(fixed) else {
            let unused = self.places.last().map_or(u128::MAX, |place| place.weight - 1);
            return KeyRange { first: Key(prefix), last: Key(prefix | unused) };
        };
        let segment = &next.segment;
        let low = min.map_or(segment.flip, |value| segment.code(value));
        let high = max.map_or(segment.flip ^ segment.highest_code(), |value| segment.code(value));
        KeyRange {
            first: Key(prefix | next.position(low.min(high))),
            last: Key(prefix | next.position(low.max(high)) | (next.weight - 1)),
        }
    }

    /// The key as a person would read it.
    pub fn spell(&self, fields: &[Field], key: Key) -> String {
        let mut text = self.prefix.clone();
        for place in &self.places {
            text += &place.segment.spell(&fields[place.segment.field], place.code_in(key));
            text += &place.segment.literal;
        }
        if !self.overflow.is_empty() {
            text.push('…');
        }
        text
    }

    /// The first position whose key does not sort before `text`.
    pub fn position_of(&self, fields: &[Field], text: &str) -> Key {
        let Some(mut rest) = text.strip_prefix(&self.prefix) else {
            return if text < self.prefix.as_str() { Key::MIN } else { Key::MAX };
        };
        let mut key = 0;
        for (number, place) in self.places.iter().enumerate() {
            let (segment, is_last) = (&place.segment, number + 1 == self.places.len());
            let spell = |code| segment.spell(&fields[segment.field], code).replace('…', "") + &segment.literal;
            let reaches = |code| {
                let part = spell(code);
                match segment.sorts_as_text() {
                    true => part.as_str() >= rest || (!is_last && rest.starts_with(&part)),
                    false => {
                        by_value(part.trim_end_matches(&segment.literal)) >= by_value(leading(rest, &segment.literal))
                    }
                }
            };
            if !reaches(segment.highest_code()) {
                return Key(key | place.position(segment.highest_code()) | (place.weight - 1)).next();
            }
            let code = segment.code_of_same_text(&fields[segment.field], first_where(segment.highest_code(), reaches));
            key |= place.position(code);
            match rest.strip_prefix(&spell(code)) {
                Some(after) if !after.is_empty() => rest = after,
                _ => break,
            }
        }
        Key(key)
    }
}

/// Numbers in order of value, and other texts in order of bytes.
fn by_value(text: &str) -> (Option<u64>, &str) {
    (text.parse().ok(), text)
}

fn leading<'t>(text: &'t str, separator: &str) -> &'t str {
    text.split_once(separator).filter(|_| !separator.is_empty()).map_or(text, |(first, _)| first)
}

/// The lowest number up to `highest` from which on `holds` is true.
pub fn first_where(highest: u64, mut holds: impl FnMut(u64) -> bool) -> u64 {
    let (mut low, mut high) = (0, highest);
    while low < high {
        let middle = low + (high - low) / 2;
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    low
}
