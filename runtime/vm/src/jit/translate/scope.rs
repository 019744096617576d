//! What the translator knows of the function that it is in.

use super::edges::Deferred;
use super::inlining;
use super::places::Place;
use crate::jit::RegisterSet;
use crate::jit::feedback::Note;
use crate::jit::request::{Request, Unit};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{Block, Value as Ssa};
use cranelift_frontend::{FunctionBuilder, Variable};
use hhy_format::code::{FlowStep, Instr, Op, live_before};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub struct Analysis {
    pub steps: Vec<FlowStep<4>>,
    pub live: Vec<RegisterSet>,
    pub is_target: Vec<bool>,
}

/// The state of one function's translation. That of a caller is set aside while a callee is inlined.
pub struct Scope<'a> {
    pub unit: &'a Unit,
    pub analysis: Rc<Analysis>,
    pub learnt: Learnt,
    pub blocks: BTreeMap<usize, Block>,
    pub waiting: BTreeSet<usize>,
    /// The loops that have been taken for brief.
    pub brief: Vec<std::ops::Range<usize>>,
    pub deferred: Vec<(Block, Deferred, Vec<Place>)>,
    pub inlined: Option<inlining::Inlined>,

    pub pc: usize,
    pub instr: &'static Instr,
    pub note: Note,
    pub places: Vec<Place>,
    /// By register: its first word, its second, and its second as a Float.
    pub variables: Vec<[Variable; 3]>,
    /// Where a failed guard goes, while the places are as they were when it was made.
    pub exit: Option<Block>,

    pub registers: Ssa,
    pub frame: Ssa,
}

/// What is kept from round to round.
#[derive(Default)]
pub struct Learnt {
    /// What is known at each jump target.
    pub targets: BTreeMap<usize, Vec<Place>>,
    /// The instructions that loop, call or copy, and so may take long.
    pub slow: BTreeSet<usize>,
}

impl Analysis {
    pub fn of(request: &Request, unit: &Unit) -> Option<Rc<Analysis>> {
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

impl<'a> Scope<'a> {
    pub fn new(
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
