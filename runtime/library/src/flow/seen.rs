//! The state of `distinct`. Whole numbers are kept in pages of bits, which are found by index while they are dense.

use super::keys::{OtherKeys, small_whole};
use hashbrown::HashMap;
use hhy_core::{Native, Result, Value};

/// The array may have this many words, and this many more for each key.
const FREE_WORDS: usize = 1 << 13;
const WORDS_PER_KEY: usize = 2;

#[derive(Default)]
pub struct Seen {
    /// A bit for each number from 0.
    dense: Vec<u64>,
    /// The words that lie outside `dense`, by their index.
    sparse: HashMap<i64, u64>,
    wholes: usize,
    others: OtherKeys,
    other_count: u32,
}

impl Native for Seen {}

impl Seen {
    /// Adds a key, and says whether it is new.
    #[inline]
    pub fn insert(&mut self, key: &Value) -> Result<bool> {
        if let Some(whole) = small_whole(key) {
            return Ok(self.insert_whole(whole));
        }
        let is_new = self.others.number("distinct", key, self.other_count)? == self.other_count;
        self.other_count += u32::from(is_new);
        Ok(is_new)
    }

    /// Adds Ints that are under 2^53 in size, moves the new ones to the front, and counts them.
    pub fn keep_new(&mut self, keys: &mut [i64]) -> usize {
        let mut kept = 0;
        for index in 0..keys.len() {
            keys[kept] = keys[index];
            kept += usize::from(self.insert_whole(keys[index]));
        }
        kept
    }

    #[inline(always)]
    fn insert_whole(&mut self, whole: i64) -> bool {
        let (index, bit) = (whole >> 6, 1 << (whole & 63));
        let word = if (index as usize) < self.dense.len() {
            &mut self.dense[index as usize]
        } else {
            self.far_word(index)
        };
        let is_new = *word & bit == 0;
        *word |= bit;
        self.wholes += usize::from(is_new);
        is_new
    }

    #[inline(never)]
    fn far_word(&mut self, index: i64) -> &mut u64 {
        let grown = (index as usize).checked_add(1).and_then(usize::checked_next_power_of_two);
        let Some(len) = grown.filter(|&len| len <= FREE_WORDS + self.wholes * WORDS_PER_KEY) else {
            return self.sparse.entry(index).or_default();
        };
        self.dense.resize(len, 0);
        for (index, word) in self.sparse.extract_if(|&index, _| (index as usize) < len) {
            self.dense[index as usize] = word;
        }
        &mut self.dense[index as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_new_exactly_when_no_earlier_one_is_equal() {
        let (mut seen, mut earlier, mut state) = (Seen::default(), Vec::<Value>::new(), 1u64);
        for _ in 0..6000 {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let int = (state >> 40) as i64 % 900 * [1, -1, 1201, 1][(state >> 20) as usize % 4]
                + [0, 0, 1 << 53][(state >> 30) as usize % 3];
            let key = if state >> 62 == 0 { Value::float(int as f64) } else { Value::int(int) };
            let is_new = !earlier.iter().any(|other| hhy_core::equality::equal(other, &key));
            assert_eq!(seen.insert(&key).unwrap(), is_new, "{key:?}");
            earlier.extend(is_new.then_some(key));
        }
    }
}
