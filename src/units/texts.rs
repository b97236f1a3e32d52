use std::ops::Index;

/// A list of texts in one allocation, as a trace can have many millions of keys.
#[derive(Debug, Clone)]
pub struct Texts {
    /// The texts end to end, in any order.
    joined: String,
    /// Where each begins there, and where the last ends.
    bounds: Vec<usize>,
    /// Which of them stands at each place of the list.
    order: Vec<u32>,
    is_in_byte_order: bool,
}

impl Texts {
    /// The pieces of `joined` between `bounds`, listed in `order`. Those that are not UTF-8 are
    /// escaped, which keeps them apart.
    pub(crate) fn cut(joined: Vec<u8>, bounds: Vec<u32>, order: Vec<u32>, is_in_byte_order: bool) -> Self {
        let bounds: Vec<usize> = bounds.into_iter().map(|bound| bound as usize).collect();
        let bytes = match String::from_utf8(joined) {
            Ok(joined) if bounds.iter().all(|&bound| joined.is_char_boundary(bound)) => {
                return Self { joined, bounds, order, is_in_byte_order };
            }
            Ok(joined) => joined.into_bytes(),
            Err(error) => error.into_bytes(),
        };
        let piece = |nth: u32| &bytes[bounds[nth as usize]..bounds[nth as usize + 1]];
        let text = |piece| str::from_utf8(piece).map_or_else(|_| piece.escape_ascii().to_string(), str::to_owned);
        order.into_iter().map(piece).map(text).collect()
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// Each of them in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|place| &self[place])
    }

    /// Whether any of them holds `letter`.
    pub(crate) fn contain(&self, letter: char) -> bool {
        self.joined.contains(letter)
    }

    /// Whether they are known, without a look at each, to sort as they are listed if each ends with `suffix`.
    pub(crate) fn stay_sorted_before(&self, suffix: &str) -> bool {
        let have_one_length = || self.bounds.windows(2).all(|pair| pair[1] - pair[0] == self.bounds[1]);
        self.is_in_byte_order && (suffix.is_empty() || have_one_length())
    }
}

impl Index<usize> for Texts {
    type Output = str;

    fn index(&self, place: usize) -> &str {
        let nth = self.order[place] as usize;
        &self.joined[self.bounds[nth]..self.bounds[nth + 1]]
    }
}

impl PartialEq for Texts {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<S: AsRef<str>> FromIterator<S> for Texts {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let (mut joined, mut bounds) = (String::new(), vec![0]);
        for text in texts {
            joined += text.as_ref();
            bounds.push(joined.len());
        }
        Self { joined, order: (0..bounds.len() as u32 - 1).collect(), bounds, is_in_byte_order: false }
    }
}
