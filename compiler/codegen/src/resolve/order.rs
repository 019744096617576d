//! Proves that most uses of a later top-level name run after its declaration.
//!
//! A top-level function cannot run before the first statement that mentions it, directly or through other functions.

use super::{Resolved, VariableId};
use std::ops::Range;

const NEVER: usize = usize::MAX;

#[derive(Default)]
pub struct TopLevelOrder {
    /// For each top-level item: the function that it declares, if any, and its part of `mentions`.
    items: Vec<(Option<VariableId>, Range<usize>)>,
    mentions: Vec<VariableId>,
    /// By variable: the item that declares it.
    declared_by: Vec<usize>,
    /// Each index into `Resolved::maybes` that names a top-level variable, and the item that holds the use.
    early_uses: Vec<(u32, usize)>,
    first_return: Option<usize>,
}

impl TopLevelOrder {
    pub fn begin_item(&mut self, function: Option<VariableId>) {
        self.items.push((function, self.mentions.len()..0));
    }

    pub fn end_item(&mut self, has_returned: bool) {
        let item = self.items.len() - 1;
        self.items[item].1.end = self.mentions.len();
        self.first_return = self.first_return.or(has_returned.then_some(item));
    }

    pub fn declare(&mut self, variable: VariableId) {
        self.declared_by.resize(self.declared_by.len().max(variable as usize + 1), NEVER);
        self.declared_by[variable as usize] = self.items.len() - 1;
    }

    #[inline]
    pub fn mention(&mut self, variable: VariableId) {
        self.mentions.push(variable);
    }

    pub fn use_early(&mut self, maybe: u32) {
        self.early_uses.push((maybe, self.items.len() - 1));
    }

    pub fn settle(&self, found: &mut Resolved) {
        if self.early_uses.is_empty() {
            return;
        }
        let mut earliest = vec![NEVER; self.items.len()];
        let mut pending: Vec<VariableId> = Vec::new();
        for (item, (function, mentions)) in self.items.iter().enumerate() {
            if function.is_none() {
                earliest[item] = item;
                pending.extend(&self.mentions[mentions.clone()]);
            }
            if self.first_return == Some(item) {
                pending.extend(&found.exports);
            }
            while let Some(variable) = pending.pop() {
                let declaration = self.declared_by[variable as usize];
                let (function, mentions) = &self.items[declaration];
                if function.is_some() && earliest[declaration] == NEVER {
                    earliest[declaration] = item;
                    pending.extend(&self.mentions[mentions.clone()]);
                }
            }
        }
        for &(maybe, item) in &self.early_uses {
            let maybe = &mut found.maybes[maybe as usize];
            maybe.is_certain = earliest[item] > self.declared_by[maybe.variable as usize];
            let variable = &mut found.variables[maybe.variable as usize];
            variable.is_late |= !maybe.is_certain;
            variable.escapes |= !maybe.is_certain;
        }
    }
}
