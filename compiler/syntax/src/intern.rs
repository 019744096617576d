//! Gives each distinct text of a file one symbol.

use crate::ast::{Ast, Symbol};
use crate::token;
use hashbrown::HashTable;
use std::hash::BuildHasher;

/// A text of up to eight bytes is all in its entry.
struct Entry {
    head: u64,
    len: u32,
    symbol: Symbol,
}

#[derive(Default)]
pub(crate) struct Interner {
    table: HashTable<Entry>,
    hasher: foldhash::fast::RandomState,
}

impl Interner {
    /// Interns `source[range]`.
    #[inline]
    pub(crate) fn intern(&mut self, ast: &mut Ast, source: &str, range: std::ops::Range<usize>) -> Symbol {
        let (head, len) = (token::head(source.as_bytes(), range.start, range.len()), range.len() as u32);
        let text = || &source[range.clone()];
        let hash = hash(&self.hasher, head, len, text);
        let same = |entry: &Entry| {
            entry.head == head && entry.len == len && (len <= 8 || ast.text(entry.symbol) == text())
        };
        match self.table.find(hash, same) {
            Some(entry) => entry.symbol,
            None => self.insert(ast, hash, head, text()),
        }
    }

    #[inline(never)]
    fn insert(&mut self, ast: &mut Ast, hash_of_text: u64, head: u64, text: &str) -> Symbol {
        let symbol = Symbol(ast.symbol_ends.len() as u32);
        ast.symbol_text.push_str(text);
        ast.symbol_ends.push(ast.symbol_text.len() as u32);
        let rehash = |entry: &Entry| hash(&self.hasher, entry.head, entry.len, || ast.text(entry.symbol));
        self.table.insert_unique(hash_of_text, Entry { head, len: text.len() as u32, symbol }, rehash);
        symbol
    }
}

#[inline(always)]
fn hash<'a>(hasher: &impl BuildHasher, head: u64, len: u32, text: impl FnOnce() -> &'a str) -> u64 {
    if len <= 8 { hasher.hash_one(head) } else { hasher.hash_one(text()) }
}
