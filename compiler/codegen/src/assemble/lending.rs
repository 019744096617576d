//! Finds where a collection can let go of an entry that is sure to be replaced, across branches and loops:
//!
//! ```text
//! let mut row = grid[y]
//! if wanted { row = append(row, x) }
//! grid = set_at(grid, y, row)
//! ```
//!
//! From there on, every path stores the entry or abandons the collection before anything else reads it.

use super::{Assembler, Item};
use hhy_format::code::{FlowStep, Instr, Op, Operand, Registers};

/// How far back from a store its entry is sought.
const MAX_DISTANCE: usize = 400;

#[derive(Clone, Copy)]
pub struct Loan {
    /// The item before which the entry is detached.
    pub item: usize,
    owner: u16,
    key: Key,
}

#[derive(Clone, Copy)]
enum Key {
    Register(u16),
    /// The instruction that loads it.
    Constant(Instr),
}

impl Loan {
    pub fn needs_spare_register(&self) -> bool {
        matches!(self.key, Key::Constant(_))
    }

    pub fn emit(&self, spare: u16, out: &mut Vec<Instr>) {
        let key = match self.key {
            Key::Register(key) => key,
            Key::Constant(load) => {
                out.push(Instr { a: spare.into(), ..load });
                spare
            }
        };
        out.push(Instr::new(Op::Detach, self.owner, key, 0));
    }
}

pub struct Flow<'a, const N: usize> {
    pub code: &'a Assembler<'a>,
    pub steps: &'a [FlowStep<N>],
    pub live: &'a [Registers<N>],
}

impl<const N: usize> Flow<'_, N> {
    /// Fills the empty `loans`, in the order of their items.
    pub fn find_loans(&self, loans: &mut Vec<Loan>) {
        let is_store = |item: &Item| matches!(item.instr.opcode(), Op::SetAt | Op::Put | Op::PutField);
        let stores = self.code.items.iter().enumerate().filter(|(_, item)| is_store(item));
        loans.extend(stores.filter_map(|(store, _)| self.loan_for(store)));
        // Stable, so that an outer collection lets go before one that it held.
        loans.reverse();
        loans.sort_by_key(|loan| loan.item);
    }

    fn loan_for(&self, store: usize) -> Option<Loan> {
        let instr = |index: usize| self.code.items[index].instr;
        let [owner, key_field, value] = instr(store).fields();
        let touches = |index: usize| (self.steps[index].reads | self.steps[index].writes).contains(owner);
        let read = (store.saturating_sub(MAX_DISTANCE)..store).rfind(|&index| touches(index))?;
        let reads_entry = matches!(instr(read).opcode(), Op::Index | Op::Get | Op::GetField);
        (reads_entry && instr(read).b.get() == owner && value != owner).then_some(())?;

        let key = self.key_of(store, read)?;
        let is_seen_on_failure = |index: usize| self.steps[index].live_on_failure(self.live).contains(owner);
        let (mut carriers, mut is_updated) = (Registers::<N>::one(value), false);
        let (mut lowest_target, mut start) = (store, None);
        (!is_seen_on_failure(store)).then_some(())?;
        for index in (read + 1..store).rev() {
            let step = &self.steps[index];
            let target =
                step.target.map(|target| target as usize).filter(|&it| self.live[it].contains(owner));
            let changes_key = matches!(key, Key::Register(_)) && step.writes.contains(key_field);
            if changes_key || is_seen_on_failure(index) || target.is_some_and(|target| target > store) {
                break;
            }
            lowest_target = lowest_target.min(target.unwrap_or(store));
            if step.writes & carriers != Registers::NONE {
                let op = instr(index).opcode();
                is_updated |= matches!(
                    op,
                    Op::Append
                        | Op::Put
                        | Op::PutField
                        | Op::SetAt
                        | Op::Call
                        | Op::CallFunction
                        | Op::CallBuiltin
                );
                if matches!(op, Op::Copy | Op::Move) || op.operands()[0] == Operand::Window {
                    carriers |= step.reads;
                }
            }
            if is_updated && lowest_target >= index {
                start = Some(index);
            }
        }
        Some(Loan { item: start?, owner: owner as u16, key })
    }

    /// The key of a store, unless it is in a register that liveness does not follow.
    fn key_of(&self, store: usize, read: usize) -> Option<Key> {
        let (instr, before) = (self.code.items[store].instr, self.code.items[store - 1].instr);
        let key = instr.b.get();
        let is_joined = || self.steps[read..store].iter().any(|step| step.target == Some(store as u32));
        if instr.opcode() == Op::PutField {
            Some(Key::Constant(Instr::new_wide(Op::LoadConstant, 0, key as u32)))
        } else if matches!(before.opcode(), Op::LoadInt | Op::LoadConstant) && before.a.get() == key {
            (!is_joined()).then_some(Key::Constant(before))
        } else {
            (key < Registers::<N>::CAPACITY && key != instr.a.get()).then_some(Key::Register(key as u16))
        }
    }
}
