//! From verified bytecode and its feedback to Cranelift's IR.
//!
//! What is known at each jump target is found by translating until it stops widening. An instruction with no quick
//! form calls the interpreter's own code for it, and one that has never run leaves native code.

mod calls;
mod control;
mod fields;
mod inlining;
mod iterators;
mod lists;
mod maps;
mod numbers;
mod objects;
mod places;
mod profile;
mod texts;
mod values;
mod variables;

pub use profile::Probes;

use super::feedback::Note;
use super::request::{Request, Unit};
use super::{Mode, RegisterSet};
use crate::interpret::Status;
use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, Function, InstBuilder, SigRef, Signature, UserFuncName, Value as Ssa,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use hhy_format::code::{FlowStep, Instr, Op, Operand, live_before};
use places::{Home, Place};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// Longer code takes more time to compile than it is likely to save.
const MAX_INSTRUCTIONS: usize = 6000;
/// The compiling thread's memory is not counted, and grows with these rather than with the code's length: each exit
/// and edge records every register, and may write each back.
const MAX_IR_INSTRUCTIONS: usize = 100_000;
const MAX_RECORDED_PLACES: usize = 400_000;
const MAX_ROUNDS: usize = 24;
/// An address and its four arguments.
const STUB_PARAMETERS: usize = 5;

/// A block that is filled in last, from the places at the time that it was asked for.
enum Deferred {
    Edge { target: usize },
    Exit { pc: usize, status: Status },
}

struct Analysis {
    steps: Vec<FlowStep<4>>,
    live: Vec<RegisterSet>,
    is_target: Vec<bool>,
}

/// The state of one function's translation. That of a caller is set aside while a callee is inlined.
struct Scope<'a> {
    unit: &'a Unit,
    analysis: Rc<Analysis>,
    learnt: Learnt,
    blocks: BTreeMap<usize, Block>,
    waiting: BTreeSet<usize>,
    /// The loops that have been taken for brief.
    brief: Vec<std::ops::Range<usize>>,
    deferred: Vec<(Block, Deferred, Vec<Place>)>,
    inlined: Option<inlining::Inlined>,

    pc: usize,
    instr: &'static Instr,
    note: Note,
    places: Vec<Place>,
    /// By register: its first word, its second, and its second as a Float.
    variables: Vec<[Variable; 3]>,
    /// Where a failed guard goes, while the places are as they were when it was made.
    exit: Option<Block>,

    registers: Ssa,
    frame: Ssa,
}

/// What is kept from round to round.
#[derive(Default)]
struct Learnt {
    /// What is known at each jump target.
    targets: BTreeMap<usize, Vec<Place>>,
    /// The instructions that loop, call or copy, and so may take long.
    slow: BTreeSet<usize>,
}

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

impl<'a> Scope<'a> {
    fn new(
        unit: &'a Unit,
        analysis: Rc<Analysis>,
        ir: &mut FunctionBuilder,
        registers: Ssa,
        frame: Ssa,
    ) -> Self {
        let count = unit.function.record.registers.get();
        Scope {
            unit,
            analysis,
            learnt: Learnt::default(),
            blocks: BTreeMap::new(),
            waiting: BTreeSet::new(),
            brief: Vec::new(),
            deferred: Vec::new(),
            inlined: None,
            pc: unit.start as usize,
            instr: &unit.function.code[unit.start as usize],
            note: Note::default(),
            places: vec![Place::UNKNOWN; count],
            variables: (0..count).map(|_| [I64, I64, F64].map(|ty| ir.declare_var(ty))).collect(),
            exit: None,
            registers,
            frame,
        }
    }
}

fn signature(
    call_conv: CallConv,
    parameters: usize,
    result: Option<cranelift_codegen::ir::Type>,
) -> Signature {
    Signature {
        params: vec![AbiParam::new(I64); parameters],
        returns: result.map(AbiParam::new).into_iter().collect(),
        call_conv,
    }
}

/// A function that calls its first argument with the rest, and leaves every machine register as it was.
pub fn preserving_stub(call_conv: CallConv) -> Function {
    let mut function = Function::with_name_signature(
        UserFuncName::default(),
        signature(CallConv::PreserveAll, STUB_PARAMETERS, None),
    );
    let mut context = FunctionBuilderContext::new();
    let mut ir = FunctionBuilder::new(&mut function, &mut context);
    let (entry, callee) =
        (ir.create_block(), ir.import_signature(signature(call_conv, STUB_PARAMETERS - 1, None)));
    ir.append_block_params_for_function_params(entry);
    ir.switch_to_block(entry);
    let parameters = ir.block_params(entry).to_vec();
    ir.ins().call_indirect(callee, parameters[0], &parameters[1..]);
    ir.ins().return_(&[]);
    ir.seal_all_blocks();
    ir.finalize();
    function
}

impl Analysis {
    fn of(request: &Request, unit: &Unit) -> Option<Rc<Analysis>> {
        let function = unit.function;
        // Handlers are found by search, so this keeps the work in bounds.
        (function.code.len().saturating_mul(function.handlers.len()) < 1 << 26).then_some(())?;
        let step = |(pc, instr): (usize, &Instr)| {
            let arity = || match instr.opcode() {
                Op::CallFunction => request.program.image().functions[instr.wide()].parameters.get(),
                _ => unit.constants[instr.b.get()].1.map_or(0, |shape| shape.keys().len()),
            };
            let handler = function
                .handlers
                .iter()
                .find(|it| (it.start.get()..it.end.get()).contains(&pc) && instr.opcode().can_fail());
            let handler = handler.map(|handler| (handler.target.get() as u32, handler.register.get() as u16));
            FlowStep::of(
                instr,
                instr.window_len(arity),
                instr.target(pc).map(|target| target as u32),
                handler,
            )
        };
        let steps: Vec<_> = function.code.iter().enumerate().map(step).collect();
        let (mut live, mut is_target) = (Vec::new(), vec![false; steps.len()]);
        live_before(&steps, &mut live);
        steps.iter().filter_map(|step| step.target).for_each(|target| is_target[target as usize] = true);
        Some(Rc::new(Analysis { steps, live, is_target }))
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
            Add | Subtract | Multiply | Divide | Remainder | AddInt | SubtractInt | MultiplyInt
            | AddConstant | SubtractConstant | MultiplyConstant | DivideConstant | RemainderConstant
            | Sum => self.arithmetic(op),
            Negate | Div | CheckRange | RequireCount | Extreme => self.other_numeric(op),
            JumpIfLess
            | JumpIfLessEqual
            | JumpIfLessConstant
            | JumpIfLessEqualConstant
            | JumpIfGreaterConstant
            | JumpIfGreaterEqualConstant => self.ordering(op),
            JumpIfEqual | JumpIfEqualConstant => self.equality(op),
            Index | Get => self.list_item().or_else(|| self.character(op)).or_else(|| self.entry()),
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

    /// A block that leads to the code for `target`, from the places as they are now.
    fn edge(&mut self, target: usize) -> Block {
        let live = self.analysis.live[target];
        let arriving: Vec<Place> =
            (0..).zip(&self.places).map(|(register, place)| place.pruned(live.contains(register))).collect();
        let known = self.scope.learnt.targets.entry(target).or_insert_with(|| arriving.clone());
        let mut has_widened = false;
        for (known, &place) in known.iter_mut().zip(&arriving) {
            let mut joined = known.join(place);
            // An Int that grows in a loop goes on growing.
            if target <= self.scope.pc && joined.bits > known.bits {
                joined.bits = places::ANY_BITS;
            }
            has_widened |= std::mem::replace(known, joined) != joined;
        }
        if self.blocks.contains_key(&target) {
            self.is_stale |= has_widened && !self.waiting.contains(&target);
        } else {
            self.scope.blocks.insert(target, self.ir.create_block());
            self.waiting.insert(target);
        }
        let block = self.block();
        self.deferred.push((block, Deferred::Edge { target }, arriving));
        block
    }

    /// Jumps to the instruction's target if `holds` is `on`. The likelier way is laid out next.
    fn jump_if(&mut self, holds: Ssa, on: bool) {
        let (edge, next) = (self.edge(self.target()), self.block());
        let (likelier, other) = if self.note.jumps > self.note.falls { (edge, next) } else { (next, edge) };
        let leads_to_other = (other == edge) == on;
        let condition = if leads_to_other { holds } else { self.opposite(holds) };
        self.ir.ins().brif(condition, other, &[], likelier, &[]);
        self.continue_in(next);
    }

    fn jump(&mut self, target: usize) {
        let edge = self.edge(target);
        self.ir.ins().jump(edge, &[]);
    }

    /// A block that hands the current instruction to the interpreter.
    fn stop(&mut self, status: Status) -> Block {
        let block = self.cold_block();
        self.note_exit(block, status);
        self.scope.deferred.push((
            block,
            Deferred::Exit { pc: self.scope.pc, status },
            self.scope.places.clone(),
        ));
        block
    }

    fn exit(&mut self) -> Block {
        let exit = self.exit.unwrap_or_else(|| self.stop(Status::Left));
        *self.exit.insert(exit)
    }

    /// A block that is as cold as the current one.
    fn block(&mut self) -> Block {
        let is_cold = self.ir.current_block().is_some_and(|current| self.cold.contains(&current));
        if is_cold { self.cold_block() } else { self.ir.create_block() }
    }

    fn cold_block(&mut self) -> Block {
        let block = self.ir.create_block();
        self.ir.set_cold_block(block);
        self.cold.insert(block);
        block
    }

    fn fill_deferred(&mut self) -> Option<()> {
        for (block, deferred, places) in std::mem::take(&mut self.deferred) {
            self.is_within_budget().then_some(())?;
            self.ir.switch_to_block(block);
            self.ir.seal_block(block);
            self.places = places;
            match deferred {
                Deferred::Edge { target } => {
                    for (register, wanted) in self.learnt.targets[&target].clone().into_iter().enumerate() {
                        self.convert(register, wanted);
                    }
                    self.ir.ins().jump(self.scope.blocks[&target], &[]);
                }
                Deferred::Exit { pc, status } => {
                    (0..self.places.len()).for_each(|register| self.own(register));
                    self.take_count_back(block, pc);
                    self.note_position(pc);
                    self.give(status);
                }
            }
        }
        Some(())
    }

    fn convert(&mut self, register: usize, wanted: Place) {
        match wanted.home {
            Home::Memory => self.own(register),
            Home::Borrowed if wanted.is_either_number => {
                let (value, float) = (self.read(register), self.float_in(register));
                self.borrow_number(register, value, float);
            }
            Home::Borrowed if wanted.ty != self.places[register].ty => {
                let value = self.read(register);
                let value = self.untyped(value);
                self.borrow(register, value);
            }
            _ => {}
        }
    }
}
