//! All that the compiling thread needs. The code is for one machine, whose addresses are built into it.

use super::feedback::Feedback;
use super::translate::Probes;
use super::{Mode, RegisterSet, helpers};
use crate::execute::Activation;
use hashbrown::HashMap;
use hhy_core::Shape;
use hhy_core::memory::pool::POOL;
use hhy_format::code::{Function, Op};
use hhy_format::kernel::KernelStep;
use hhy_verify::Verified;
use std::ptr;
use std::sync::OnceLock;

pub struct Compiled {
    pub code: Vec<u8>,
    /// The registers that it takes to hold nothing counted when it is entered at a loop's head.
    pub dead: RegisterSet,
}

pub struct Addresses {
    pub machine: usize,
    pub state: usize,
    pub frame_limit: usize,
    pub registers_end: usize,
    pub stack_floor: usize,
    pub globals: usize,
    pub free_lists: usize,
    pub chaos_countdown: usize,
}

pub struct Request {
    pub program: &'static Verified,
    pub function: Function<'static>,
    pub start: u32,
    pub mode: Mode,
    pub feedback: Feedback,
    /// The two words of each constant, and its layout if it lists keys.
    pub constants: Vec<((u64, u64), Option<&'static Shape>)>,
    /// By constant, the first step of each kernel, and the fewest items that it is run for.
    pub kernel_sources: HashMap<usize, (KernelStep, usize)>,
    /// By function: the address of the state of each that this one may call.
    pub callees: HashMap<usize, usize>,
    pub frozen: Vec<bool>,
    pub addresses: Addresses,
    pub probes: Option<Probes>,
    /// `None` if it cannot be compiled.
    pub result: OnceLock<Option<Compiled>>,
}

impl Request {
    pub fn new(this: &Activation, start: u32, feedback: Feedback) -> Request {
        let (machine, function) = (this.machine, this.state.function);
        let callee = |(&pc, note): (&u32, &super::feedback::Note)| match function.code[pc as usize] {
            instr if instr.opcode() == Op::CallFunction => Some(instr.wide()),
            instr => note.operands[0].function().filter(|_| instr.opcode() == Op::Call),
        };
        let callees = feedback.notes.iter().filter_map(callee);
        Request {
            program: machine.program,
            function,
            start,
            mode: machine.jit,
            constants: this.state.constants.iter().map(|slot| (slot.value.words(), slot.shape)).collect(),
            kernel_sources: (0..)
                .zip(&this.state.constants)
                .filter_map(|(index, slot)| {
                    Some((index, (*slot.kernel.first()?, machine.jit.fewest_kernel_items(&slot.kernel))))
                })
                .collect(),
            callees: callees.map(|index| (index, ptr::from_ref(machine.state(index)) as usize)).collect(),
            feedback,
            frozen: machine.frozen.borrow().clone(),
            addresses: Addresses {
                machine: ptr::from_ref(machine) as usize,
                state: ptr::from_ref(this.state) as usize,
                frame_limit: machine.frame_limit.as_ptr() as usize,
                registers_end: machine.registers_end as usize,
                stack_floor: machine.stack_floor,
                globals: machine.globals.as_ptr() as usize,
                free_lists: POOL.with(|pool| pool.free.as_ptr() as usize),
                chaos_countdown: helpers::chaos_countdown(),
            },
            probes: Probes::of(this),
            result: OnceLock::new(),
        }
    }
}
