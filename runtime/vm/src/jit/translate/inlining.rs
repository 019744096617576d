//! Takes a callee's code into its caller's.
//!
//! The callee keeps the registers and the frame that a real call would give it. Where its code stops, the interpreter
//! can therefore finish the call like any other.

use super::Translator;
use super::places::{ANY_BITS, FLOAT, Place};
use super::scope::{Analysis, Scope};
use super::values::Loaded;
use crate::interpret::Status;
use crate::jit::request::Unit;
use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{Block, InstBuilder};
use cranelift_frontend::FunctionBuilder;

/// The instructions of callees that one compilation takes in.
pub const BUDGET: usize = 250;
const MAX_DEPTH: u8 = 3;

pub struct Inlined {
    depth: u8,
    /// Takes the status with which the callee stopped.
    pub unfinished: Block,
    /// Each result, with a count of its own, and an empty block that has it.
    returns: Vec<(Block, Loaded)>,
}

impl Inlined {
    pub fn note_return(&mut self, ir: &mut FunctionBuilder, result: Loaded) {
        let block = ir.create_block();
        ir.ins().jump(block, &[]);
        self.returns.push((block, result));
    }
}

impl<'a> Translator<'a, '_> {
    /// Emits the current call, if its callee fits the budget.
    pub(super) fn inline(&mut self, callee: &'a Unit) -> Option<()> {
        let depth = self.inlined.as_ref().map_or(1, |outer| outer.depth + 1);
        (depth <= MAX_DEPTH).then_some(())?;
        self.inlining_budget = self.inlining_budget.checked_sub(callee.function.code.len())?;
        let analysis = Analysis::of(self.request, callee)?;
        let (window, addresses, exit) = (self.field(0), self.callee_addresses(), self.exit());
        self.require_room(callee.function.record, addresses, exit);
        self.clear_callee_register();
        // The callee cannot see these, so it could free what they have borrowed.
        self.own_counted_below(window);
        self.note_position(self.pc);

        let (unfinished, mut scope) =
            (self.cold_block(), Scope::new(callee, analysis, &mut self.ir, addresses[0], addresses[1]));
        let status = self.ir.append_block_param(unfinished, I8);
        let passed = 1 + callee.function.record.parameters.get();
        scope.places.fill(Place::JUNK);
        scope.places[..passed].copy_from_slice(&self.places[window..window + passed]);
        scope.variables[..passed].copy_from_slice(&self.variables[window..window + passed]);
        scope.inlined = Some(Inlined { depth, unfinished, returns: Vec::new() });
        (window..self.places.len()).for_each(|register| self.forget(register));

        let caller = std::mem::replace(&mut self.scope, scope);
        self.jump(0);
        // With no loop, one round is enough.
        self.body().and_then(|()| self.fill_deferred()).expect("no budget applies to a callee");
        let returns = std::mem::replace(&mut self.scope, caller).inlined.map_or(Vec::new(), |it| it.returns);
        self.probed.counted = None;

        self.continue_in(unfinished);
        let (state, finished) = (self.int(callee.state), self.cold_block());
        self.finish_call(state, status, finished);
        self.continue_in(finished);
        self.scope.pc += 1;
        let outdated = self.stop(Status::Outdated);
        self.scope.pc -= 1;
        self.ir.ins().jump(outdated, &[]);
        self.join(&returns);
        Some(())
    }

    /// Gives the call's register the result of whichever `Return` ran.
    fn join(&mut self, returns: &[(Block, Loaded)]) {
        let ty = returns.iter().map(|it| it.1.ty).reduce(|ty, other| ty.filter(|_| ty == other)).flatten();
        let done = self.ir.create_block();
        let [word, data] =
            [I64, if ty == Some(FLOAT) { F64 } else { I64 }].map(|ty| self.ir.append_block_param(done, ty));
        for &(block, result) in returns {
            self.continue_in(block);
            let result = if ty.is_some() { result } else { self.untyped(result) };
            self.ir.ins().jump(done, &[result.word.into(), result.data.into()]);
        }
        self.continue_in(done);
        let bits = returns.iter().map(|it| it.1.bits).max().filter(|_| ty.is_some()).unwrap_or(ANY_BITS);
        let result = Loaded { ty, word: ty.map_or(word, |ty| self.int(ty as i64)), data, bits };
        self.define_owned(0, result);
    }
}
