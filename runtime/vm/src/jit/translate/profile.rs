//! What native code does besides, in a profile: it counts calls, and publishes each line as it comes to it.

use super::Translator;
use crate::interpret::Status;
use crate::machine::Machine;
use crate::profile::Origins;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{Block, InstBuilder, Value as Ssa};
use hashbrown::HashSet;
use hhy_core::profile::{Track, Wanted};
use hhy_format::code::{Function, Op, Operand};

/// A request's part of the profile.
pub struct Probes {
    track: &'static Track,
    wanted: Wanted,
    /// The point of the function's first instruction.
    first_point: u32,
    /// By instruction: the address of its count, if that is a count of calls, and what its cost is charged to.
    instructions: Vec<(Option<usize>, Account)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Account {
    Line { frame: u32, line: u32 },
    Builtin { pc: usize },
}

/// What the code so far has done.
#[derive(Default)]
pub struct Probed {
    published: Option<Account>,
    /// The count that the current instruction has added to.
    pub counted: Option<usize>,
    /// The exits after which the interpreter runs, and so counts, an instruction again.
    repeating_exits: HashSet<Block>,
}

impl Probes {
    pub fn of(machine: &Machine, function: Function<'static>) -> Option<Probes> {
        let probe = machine.probe.as_deref()?;
        let (origins, first_point) = (Origins::of(function), probe.point(function.code.as_ptr()) as u32);
        let instructions = function.code.iter().zip(&origins.sites).enumerate().map(|(pc, (instr, site))| {
            let is_builtin = origins.info.builtin_called(instr, machine.program.callables(), pc).is_some();
            let is_call =
                is_builtin || instr.opcode() == Op::Return || origins.starting_at(pc).next().is_some();
            let count = probe.track.touch(first_point + pc as u32).runs.as_ptr() as usize;
            let line = Account::Line { frame: site.frame, line: site.pos.line };
            (is_call.then_some(count), if is_builtin { Account::Builtin { pc } } else { line })
        });
        Some(Probes {
            track: probe.track,
            wanted: probe.wanted,
            first_point,
            instructions: instructions.collect(),
        })
    }
}

impl Translator<'_, '_> {
    /// Comes before each instruction that is translated.
    pub(super) fn probe_instruction(&mut self) {
        let Some(probes) = &self.unit.probes else { return };
        let (code, (count, account)) = (self.unit.function.code, probes.instructions[self.pc]);
        let follows_a_call = self
            .pc
            .checked_sub(1)
            .is_some_and(|last| matches!(code[last].opcode(), Op::Call | Op::CallFunction | Op::Import));
        if follows_a_call || self.analysis.is_target[self.pc] || self.pc == self.unit.start as usize {
            self.probed.published = None;
        }
        self.probed.counted = count;
        count.into_iter().for_each(|count| self.add_to_count(count, 1));
        // The others take next to no time.
        let op = self.instr.opcode();
        if (op.can_fail() || op.operands()[0] == Operand::Window) && self.probed.published != Some(account) {
            self.publish();
        }
    }

    /// Makes the current instruction the one that samples and allocations go to.
    pub(super) fn publish(&mut self) {
        let Some(probes) = &self.unit.probes else { return };
        if probes.wanted.stacks && self.probed.published.is_none() {
            self.store_at(self.frame, probes.track.frame.as_ptr() as usize);
        }
        let point = self.ir.ins().iconst(I32, i64::from(probes.first_point) + self.scope.pc as i64);
        self.store_at(point, probes.track.point.as_ptr() as usize);
        self.probed.published = Some(probes.instructions[self.pc].1);
    }

    pub(super) fn note_exit(&mut self, exit: Block, status: Status) {
        self.probed
            .repeating_exits
            .extend(self.probed.counted.filter(|_| status != Status::Raised).map(|_| exit));
    }

    pub(super) fn take_count_back(&mut self, exit: Block, pc: usize) {
        let probes = self.unit.probes.as_ref().filter(|_| self.probed.repeating_exits.contains(&exit));
        probes
            .and_then(|probes| probes.instructions[pc].0)
            .into_iter()
            .for_each(|count| self.add_to_count(count, -1));
    }

    /// Whether blocks must come through the pool's own code, which charges them.
    pub(super) fn profiles_heap(&self) -> bool {
        self.unit.probes.as_ref().is_some_and(|probes| probes.wanted.heap)
    }

    fn add_to_count(&mut self, count: usize, change: i64) {
        let address = (self.int(count), 0);
        let before = self.load(address);
        let after = self.ir.ins().iadd_imm(before, change);
        self.store(after, address);
    }

    fn store_at(&mut self, value: Ssa, address: usize) {
        let address = self.int(address);
        self.store(value, (address, 0));
    }
}
