//! From verified bytecode and its feedback to Cranelift's IR.
//!
//! What is known at each jump target is found by translating until it stops widening. An instruction with no quick
//! form calls the interpreter's own code for it, and one that has never run leaves native code.

mod builtins;
mod calls;
mod comparisons;
mod control;
mod counts;
mod edges;
mod fields;
mod inlining;
mod iterators;
mod lists;
mod maps;
mod numbers;
mod objects;
mod places;
mod profile;
mod registers;
mod scope;
mod texts;
mod values;
mod variables;

pub use calls::preserving_stub;
pub use profile::Probes;

use super::feedback::Note;
use super::request::Request;
use super::{Mode, RegisterSet};
use calls::signature;
use cranelift_codegen::ir::types::I8;
use cranelift_codegen::ir::{Block, Function, InstBuilder, SigRef, UserFuncName};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use hhy_format::code::{Op, Operand};
use scope::{Analysis, Learnt, Scope};
use std::collections::{BTreeMap, BTreeSet};

/// Longer code takes more time to compile than it is likely to save.
const MAX_INSTRUCTIONS: usize = 6000;
/// The compiling thread's memory is not counted, and grows with these rather than with the code's length: each exit
/// and edge records every register, and may write each back.
const MAX_IR_INSTRUCTIONS: usize = 100_000;
const MAX_RECORDED_PLACES: usize = 400_000;
const MAX_ROUNDS: usize = 24;

struct Translator<'a, 'f> {
    ir: FunctionBuilder<'f>,
    request: &'a Request,
    scope: Scope<'a>,
    cold: BTreeSet<Block>,
    /// A target widened after its code was made.
    is_stale: bool,
    /// How many more instructions of callees may be taken in.
    inlining_budget: usize,
    probed: profile::Probed,
    call_conv: CallConv,
    signatures: BTreeMap<(usize, u8), SigRef>,
    preserving_stub: usize,
}

impl<'a> std::ops::Deref for Translator<'a, '_> {
    type Target = Scope<'a>;

    fn deref(&self) -> &Scope<'a> {
        &self.scope
    }
}

impl std::ops::DerefMut for Translator<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.scope
    }
}

/// The function, and the registers that are dead where it starts.
pub fn translate(
    request: &Request,
    call_conv: CallConv,
    preserving_stub: usize,
) -> Option<(Function, RegisterSet)> {
    let (unit, mut learnt) = (&request.root, Learnt::default());
    let analysis = Analysis::of(request, unit)?;
    let dead =
        RegisterSet::range(1..unit.function.record.registers.get()) - analysis.live[unit.start as usize];
    for _ in 0..MAX_ROUNDS {
        let mut function =
            Function::with_name_signature(UserFuncName::default(), signature(call_conv, 2, Some(I8)));
        let mut context = FunctionBuilderContext::new();
        let mut ir = FunctionBuilder::new(&mut function, &mut context);
        let entry = ir.create_block();
        ir.append_block_params_for_function_params(entry);
        ir.switch_to_block(entry);
        let (registers, frame) = (ir.block_params(entry)[0], ir.block_params(entry)[1]);
        let mut translator = Translator {
            request,
            scope: Scope { learnt, ..Scope::new(unit, analysis.clone(), &mut ir, registers, frame) },
            cold: BTreeSet::new(),
            is_stale: false,
            inlining_budget: inlining::BUDGET,
            probed: Default::default(),
            call_conv,
            signatures: BTreeMap::new(),
            preserving_stub,
            ir,
        };
        translator.begin(dead);
        translator.body()?;
        if !translator.is_stale {
            translator.fill_deferred()?;
            translator.ir.seal_all_blocks();
            translator.ir.finalize();
            return Some((function, dead));
        }
        learnt = translator.scope.learnt;
    }
    None
}

impl Translator<'_, '_> {
    /// An inlined callee is short, and is always finished. Its caller then finds what it has cost.
    fn is_within_budget(&self) -> bool {
        self.inlined.is_some()
            || self.ir.func.dfg.num_insts() < MAX_IR_INSTRUCTIONS
                && self.deferred.len() * self.places.len() < MAX_RECORDED_PLACES
    }

    fn body(&mut self) -> Option<()> {
        let mut translated = 0;
        while let Some(start) = self.waiting.pop_first() {
            self.is_within_budget().then_some(())?;
            self.ir.switch_to_block(self.blocks[&start]);
            (self.pc, self.places) = (start, self.learnt.targets[&start].clone());
            while self.instruction() {
                translated += 1;
                (translated < MAX_INSTRUCTIONS && self.is_within_budget()).then_some(())?;
                self.pc += 1;
                if self.analysis.is_target[self.pc] {
                    self.jump(self.pc);
                    break;
                }
            }
        }
        Some(())
    }

    /// Translates the current instruction, and says whether the next one can follow it.
    fn instruction(&mut self) -> bool {
        let live = self.analysis.live[self.pc];
        self.places
            .iter_mut()
            .enumerate()
            .for_each(|(register, place)| *place = place.pruned(live.contains(register)));
        (self.instr, self.exit) = (&self.unit.function.code[self.pc], None);
        self.probe_instruction();
        let op = self.instr.opcode();
        self.note = match self.unit.feedback.notes.get(&(self.pc as u32)) {
            Some(note) => *note,
            None if self.request.mode == Mode::Eager
                || matches!(op, Op::Jump | Op::LoadNull | Op::Return) =>
            {
                Note::default()
            }
            None => {
                let exit = self.exit();
                self.ir.ins().jump(exit, &[]);
                return false;
            }
        };
        let is_special =
            matches!(op, Op::Jump | Op::Loop | Op::Return | Op::Kernel) || !self.note.defeats_guards;
        if !(is_special && self.specialized(op).is_some()) {
            self.general();
            self.note_slow();
        } else if matches!(op, Op::Call | Op::CallFunction)
            || op.operands()[0] == Operand::Change && self.seen(0).was_shared
        {
            self.note_slow();
        }
        op.falls_through()
    }

    fn note_slow(&mut self) {
        // A loop around it may already have been taken for brief.
        self.is_stale |= self.scope.learnt.slow.insert(self.scope.pc)
            && self.scope.brief.iter().any(|passes| passes.contains(&self.scope.pc));
    }

    /// Emits a quick form. One that gives `None` may have added guards, and nothing else.
    fn specialized(&mut self, op: Op) -> Option<()> {
        use Op::*;
        match op {
            Nop | Jump | Loop | Poll | RangeLoop | Return | JumpIfTrue | JumpIfBool | JumpIfNull
            | JumpIfUndeclared | CheckBool => self.control(op),
            Copy | Move | LoadNull | LoadBool | LoadInt | LoadConstant | LoadFunction => self.transfer(op),
            GetGlobal | SetGlobal | ReleaseGlobal => self.global(op),
            GetCell | SetCell | ReleaseCell | GetCapture | GetOuter | SetOuter => self.captured(op),
            Add | AddConstant => self.concat().or_else(|| self.arithmetic(op)),
            Subtract | Multiply | Divide | Remainder | AddInt | SubtractInt | MultiplyInt
            | SubtractConstant | MultiplyConstant | DivideConstant | RemainderConstant | Sum => {
                self.arithmetic(op)
            }
            Negate | Div | CheckRange | RequireCount | Extreme => self.other_numeric(op),
            JumpIfLess
            | JumpIfLessEqual
            | JumpIfLessConstant
            | JumpIfLessEqualConstant
            | JumpIfGreaterConstant
            | JumpIfGreaterEqualConstant => self.ordering(op),
            JumpIfEqual | JumpIfEqualConstant => self.equality(op),
            Index | Get => self.list_item().or_else(|| self.character(op)).or_else(|| self.entry()),
            HasKey => self.has_key(),
            Put => self.put_entry(),
            MakeCell => self.make_cell(),
            Length => self.list_length().or_else(|| self.text_length()),
            GetField => self.get_field(),
            PutField => self.put_field(),
            Append | SetAt => self.store_item(op),
            Detach | JumpIfAppendable | JumpIfPuttable | JumpIfSettable => self.before_update(op),
            MakeMap => self.make_map(),
            MakeClosure => self.make_closure(),
            MakeList => self.make_list(),
            Kernel => self.skip_kernel(),
            IterStart => self.start_iterator(),
            IterNext => self.next_item(),
            Call | CallFunction => self.call(op),
            CallUnary => self.numeric_builtin(),
            _ => None,
        }
    }
}
