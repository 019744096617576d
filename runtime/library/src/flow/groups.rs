//! The state of `group_by`.

use super::Collector;
use super::keys::{OtherKeys, small_whole};
use hashbrown::HashMap;
use hhy_core::{Context, List, Native, Result, Value, shape};

/// Whole numbers below this find their group by index.
const DENSE_KEYS: usize = 1 << 16;
const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct Groups {
    groups: Vec<(Value, List)>,
    dense: Vec<u32>,
    sparse: HashMap<i64, u32>,
    others: OtherKeys,
}

impl Native for Groups {}

impl Collector for Groups {
    #[inline]
    fn add(&mut self, key: &Value, item: Value) -> Result<()> {
        let next = self.groups.len() as u32;
        let number = match small_whole(key) {
            Some(whole) if (whole as usize) < DENSE_KEYS => {
                if whole as usize >= self.dense.len() {
                    self.dense.resize((whole as usize + 1).next_power_of_two(), NONE);
                }
                let slot = &mut self.dense[whole as usize];
                *slot = next.min(*slot);
                *slot
            }
            Some(whole) => *self.sparse.entry(whole).or_insert(next),
            None => self.others.number("group_by", key, next)?,
        };
        match self.groups.get_mut(number as usize) {
            Some((_, items)) => items.push(item),
            None => self.groups.push((key.clone(), List::take_from(&mut [item]))),
        }
        Ok(())
    }

    fn finish(&mut self, _: &mut Context) -> Result<Value> {
        let shape = shape!(Map: "key", "values");
        let groups = std::mem::take(self).groups.into_iter();
        Ok(groups.map(|(key, items)| shape.build([key, items.into()])).collect::<List>().into())
    }
}
