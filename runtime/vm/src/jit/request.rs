//! All that the compiling thread needs. The code is for one machine, whose addresses are built into it.

use super::feedback::Feedback;
use super::translate::Probes;
use super::{Mode, RegisterSet, helpers};
use crate::execute::Activation;
use crate::function::{FunctionState, Slot};
use crate::machine::Machine;
use hashbrown::HashMap;
use hhy_core::Shape;
use hhy_core::memory::pool::POOL;
use hhy_format::code::{Function, Instr, Op};
use hhy_format::kernel::KernelStep;
use hhy_verify::Verified;
use std::ptr;
use std::sync::OnceLock;

const MAX_INLINED_LENGTH: usize = 120;
const MAX_INLINED_FUNCTIONS: usize = 32;

pub struct Compiled {
    pub code: Vec<u8>,
    /// The registers that it takes to hold nothing counted when it is entered at a loop's head.
    pub dead: RegisterSet,
}

pub struct Addresses {
    pub machine: usize,
    pub states: usize,
    pub frame_limit: usize,
    pub registers_end: usize,
    pub stack_floor: usize,
    pub globals: usize,
    pub free_lists: usize,
    pub mailbox: usize,
    pub chaos_countdown: usize,
}

/// One function, as its machine knows it.
pub struct Unit {
    pub function: Function<'static>,
    /// The address of its state.
    pub state: usize,
    pub start: u32,
    pub feedback: Feedback,
    /// The two words of each constant, and its layout if it lists keys.
    pub constants: Vec<((u64, u64), Option<&'static Shape>)>,
    /// By constant, the first step of each kernel, and the address of the fewest items that it is run for.
    pub kernel_sources: HashMap<usize, (KernelStep, usize)>,
    pub probes: Option<Probes>,
}

pub struct Request {
    pub program: &'static Verified,
    pub mode: Mode,
    pub root: Unit,
    /// By function: the address of the state of each that may be called, and its unit if it may be inlined.
    pub callees: HashMap<usize, (usize, Option<Unit>)>,
    pub frozen: Vec<bool>,
    pub addresses: Addresses,
    /// `None` if it cannot be compiled.
    pub result: OnceLock<Option<Compiled>>,
}

impl Unit {
    fn new(machine: &Machine, state: &FunctionState, start: u32, feedback: Feedback) -> Unit {
        let kernel_source = |(index, slot): (usize, &Slot)| {
            slot.kernel
                .as_ref()
                .map(|kernel| (index, (kernel.steps[0], kernel.fewest_items.as_ptr() as usize)))
        };
        Unit {
            function: state.function,
            state: ptr::from_ref(state) as usize,
            start,
            feedback,
            constants: state.constants.iter().map(|slot| (slot.value.words(), slot.shape)).collect(),
            kernel_sources: state.constants.iter().enumerate().filter_map(kernel_source).collect(),
            probes: Probes::of(machine, state.function),
        }
    }

    /// For a function that is short, runs straight through and has been watched.
    fn to_inline(machine: &Machine, state: &FunctionState) -> Option<Unit> {
        let function = state.function;
        let loops = |(pc, instr): (usize, &Instr)| instr.target(pc).is_some_and(|target| target <= pc);
        let is_simple = function.code.len() <= MAX_INLINED_LENGTH
            && state.registers <= RegisterSet::CAPACITY
            && function.record.refuses_calls == 0
            && function.handlers.is_empty()
            && !function.code.iter().enumerate().any(loops);
        // The function that is being compiled has lent its own.
        let tier = state.tier.try_borrow().ok().filter(|_| is_simple)?;
        let feedback = tier.as_ref().map(|tier| tier.feedback.clone());
        Some(Unit::new(
            machine,
            state,
            0,
            feedback.or_else(|| (machine.jit == Mode::Eager).then(Feedback::default))?,
        ))
    }

    /// The functions that it is sure, or has been seen, to call.
    fn callees(&self) -> impl Iterator<Item = usize> {
        (0..).zip(self.function.code).filter_map(|(pc, instr)| match instr.opcode() {
            Op::CallFunction => Some(instr.wide()),
            Op::Call => self.feedback.notes.get(&pc)?.operands[0].function(),
            _ => None,
        })
    }
}

impl Request {
    pub fn new(this: &Activation, start: u32, feedback: Feedback, inlines: bool) -> Request {
        let (machine, mut callees) = (this.machine, HashMap::new());
        let root = Unit::new(machine, this.state, start, feedback);
        let mut wanted: Vec<_> = root.callees().collect();
        while let Some(index) = wanted.pop() {
            let has_room = inlines && callees.len() < MAX_INLINED_FUNCTIONS;
            // One that has not been called yet is left alone, unless everything is compiled.
            if machine.jit == Mode::Eager || !machine.states[index].get().is_null() {
                callees.entry(index).or_insert_with(|| {
                    let state = machine.state(index);
                    let unit = has_room.then(|| Unit::to_inline(machine, state)).flatten();
                    wanted.extend(unit.iter().flat_map(Unit::callees));
                    (ptr::from_ref(state) as usize, unit)
                });
            }
        }
        Request {
            program: machine.program,
            mode: machine.jit,
            root,
            callees,
            frozen: machine.frozen.borrow().clone(),
            addresses: Addresses {
                machine: ptr::from_ref(machine) as usize,
                states: machine.states.as_ptr() as usize,
                frame_limit: machine.frame_limit.as_ptr() as usize,
                registers_end: machine.registers_end as usize,
                stack_floor: machine.stack_floor,
                globals: machine.globals.as_ptr() as usize,
                free_lists: POOL.with(|pool| pool.free.as_ptr() as usize),
                mailbox: helpers::mailbox(),
                chaos_countdown: helpers::chaos_countdown(),
            },
            result: OnceLock::new(),
        }
    }
}
