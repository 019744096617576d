//! One thread's VM: its stacks, globals and prepared functions, and the way in from the library.
#![allow(unsafe_code)]

use crate::execute::Activation;
use crate::function::FunctionState;
use crate::interpret::{Entry, Status, interpret};
use crate::jit;
use crate::modules::ModuleState;
use crate::profile::Probe;
use hhy_core::refusal::not_callable;
use hhy_core::transfer::Snapshot;
use hhy_core::{Callable, Context, Engine, Fault, Result, Settings, Value, Visibility, memory, stack};
use hhy_format::code::{Instr, bit};
use hhy_format::contract::{Effect, flag};
use hhy_verify::Verified;
use std::cell::{Cell, RefCell};
use std::ptr;
use std::rc::{Rc, Weak};

const MAX_FRAMES: u64 = 1 << 24;
const MAX_REGISTER_BYTES: usize = 1 << 30;
/// The allocator does not count registers. Frames that are wider than this share a part of `max_memory`.
const REGISTER_BYTES_PER_CALL: usize = 1 << 10;

/// A call that is running. Frames are indexed by depth, so an inlined call leaves a hole.
#[repr(C)]
pub struct Frame {
    /// The instruction that is calling, or failing.
    pub pc: *const Instr,
    /// Where the registers of a function that a builtin calls may start.
    pub top: *mut Value,
    /// A lazy operator made the call.
    pub is_hidden: bool,
}

pub struct Machine {
    /// The deepest frame that `max_recursion` allows.
    pub frame_limit: Cell<*mut Frame>,
    pub registers_end: *mut Value,
    pub stack_floor: usize,
    pub globals: Box<[Cell<Value>]>,
    /// By function; null until it is first called.
    pub states: Box<[Cell<*const FunctionState>]>,
    /// The context of the innermost entry from outside, which lends it for that call.
    context: Cell<*mut Context>,
    /// Why the last call or instruction failed.
    pub fault: Cell<Option<Fault>>,
    /// For each `Callable` operand, its code, unless the context must keep track of its calls.
    pub direct: Box<[Option<Callable>]>,
    /// In a job: by global, whether it was copied from the caller. Otherwise empty.
    pub frozen: RefCell<Vec<bool>>,
    pub is_job: Cell<bool>,
    pub modules: RefCell<Vec<ModuleState>>,
    pub program: &'static Verified,
    pub first_frame: *mut Frame,
    first_register: *mut Value,
    pub jit: jit::Mode,
    pub feedback_room: jit::Room,
    pub itself: Weak<Machine>,
    pub probe: Option<Box<Probe>>,
    /// The instance of the interpreter that suits `probe`.
    pub interpreter: Entry,
    _stacks: memmap2::MmapMut,
}

impl Machine {
    pub fn new(program: &'static Verified, settings: &Settings, jit: jit::Mode) -> Rc<Machine> {
        let (image, modules) = (program.image(), program.module_bodies().len());
        let depth = settings.limits.max_recursion.min(MAX_FRAMES) as usize;
        // Each module that is loading has a frame that does not count, and a refused call has one too.
        let frames = depth + modules + usize::from(bit::MAX_DEPTH) + usize::from(u8::MAX) + 4;
        let frame_bytes = program.max_registers() * size_of::<Value>();
        let (calls, share) = (depth + modules + 2, (settings.limits.max_memory / 4) as usize);
        let allowance = (calls * REGISTER_BYTES_PER_CALL + share).clamp(2 * frame_bytes, MAX_REGISTER_BYTES);
        let register_bytes = (calls * frame_bytes).min(allowance.next_multiple_of(size_of::<Value>()));
        // Zeroed registers are null. The spare ones take the arguments of a call that is then refused.
        let mut stacks =
            memory::reserve(frames * size_of::<Frame>() + register_bytes + 2 * size_of::<Value>());
        let first_frame = stacks.as_mut_ptr().cast::<Frame>();
        let first_register = first_frame.wrapping_add(frames).cast::<Value>();
        let direct = |&builtin: &hhy_format::Builtin| {
            let contract = builtin.contract();
            let is_plain = contract.effect == Effect::None && !contract.has(flag::PULLS) && !settings.dry_run;
            is_plain.then(|| settings.callables[builtin as usize])
        };
        let probe = Probe::new(program, first_frame..first_register.cast());
        Rc::new_cyclic(|itself| Machine {
            itself: itself.clone(),
            frame_limit: first_frame.wrapping_add(depth).into(),
            registers_end: first_register.wrapping_byte_add(register_bytes),
            stack_floor: stack::floor(),
            globals: (0..image.globals).map(|_| Value::UNDECLARED.into()).collect(),
            states: image.functions.iter().map(|_| ptr::null::<FunctionState>().into()).collect(),
            context: ptr::null_mut::<Context>().into(),
            fault: None.into(),
            direct: program.callables().iter().map(direct).collect(),
            frozen: Vec::new().into(),
            is_job: false.into(),
            modules: (0..modules).map(|_| ModuleState::Unloaded).collect::<Vec<_>>().into(),
            program,
            first_frame,
            first_register,
            jit,
            feedback_room: jit::Room::new(settings.limits.max_memory),
            interpreter: if probe.is_some() { interpret::<true> } else { interpret::<false> },
            probe,
            _stacks: stacks,
        })
    }

    /// # Safety
    /// Script code is running, and no other reference to the context is in use.
    #[inline(always)]
    #[allow(clippy::mut_from_ref)]
    pub unsafe fn context(&self) -> &mut Context {
        // SAFETY: each way into script code stores the context that it was lent.
        unsafe { &mut *self.context.get() }
    }

    #[inline(always)]
    pub fn state(&self, index: usize) -> &FunctionState {
        // SAFETY: states are made by `prepare`, and last as long as the machine.
        unsafe { self.states[index].get().as_ref().unwrap_or_else(|| self.prepare(index)) }
    }

    /// Those of the functions that have been called.
    pub fn prepared_states(&self) -> impl Iterator<Item = &FunctionState> {
        (0..self.states.len())
            .filter(|&index| !self.states[index].get().is_null())
            .map(|index| self.state(index))
    }

    #[cold]
    fn prepare(&self, index: usize) -> &FunctionState {
        let function = self.program.function(index);
        let new = || Box::new(FunctionState::new(index as u32, function, self.jit, self.interpreter));
        let state = Box::leak(hhy_core::profile::unseen(new));
        self.states[index].set(state);
        state
    }

    #[inline(always)]
    pub fn global(&self, index: usize) -> Value {
        // SAFETY: no reference into the cell outlives this line.
        unsafe { (*self.globals[index].as_ptr()).clone() }
    }

    #[inline(always)]
    pub fn is_frozen(&self, global: usize) -> bool {
        self.is_job.get() && self.frozen.borrow()[global]
    }

    pub fn take_fault(&self) -> Fault {
        self.fault.take().expect("a failure leaves its fault")
    }

    pub fn run_entry(&self, cx: &mut Context) -> Result<()> {
        self.context.set(cx);
        self.modules.borrow_mut()[0] = ModuleState::Loading;
        // SAFETY: the stacks are empty, and were sized for any one function.
        unsafe { self.run_body(0, self.first_register, self.first_frame).map(drop) }
    }

    /// The frame that is running a builtin. A job's first call comes from an empty one.
    pub fn running_frame(&self, cx: &Context) -> Option<*mut Frame> {
        (cx.level != 0).then_some(cx.level as *mut Frame)
    }
}

impl Engine for Machine {
    fn call(
        &self,
        cx: &mut Context,
        function: &Value,
        argument: Value,
        visibility: Visibility,
    ) -> Result<Value> {
        let Some(index) = function.function_index() else { return Err(not_callable(function)) };
        let (state, level) = (self.state(index as usize), cx.level);
        let caller = self.running_frame(cx);
        let outer_context = self.context.replace(cx);
        // SAFETY: only instructions that can run script code lead here, and each has filled in its frame. Two
        // registers above any `top` exist, and the callee checks that the rest of its own do.
        unsafe {
            let (registers, frame) = match caller {
                Some(caller) => ((*caller).top, caller.add(1 + (*(*caller).pc).inline_depth())),
                None => (self.first_register, self.first_frame.add(1)),
            };
            let callee = Activation::at_start(self, registers, frame, state);
            callee.set(0, function.clone());
            callee.set(1, argument);
            (*frame).is_hidden = visibility == Visibility::Hidden;
            let status = if state.parameters == 1 { callee.call() } else { callee.refuse_count() };
            (*frame).is_hidden = false;
            self.context().level = level;
            self.context.set(outer_context);
            let result = callee.take(0);
            if status == Status::Done {
                return Ok(result);
            }
            callee.take(1);
            Err(self.failed_call(status, state, 1, visibility))
        }
    }

    fn locate(&self, cx: &Context, fault: &mut Fault) {
        self.locate_at(cx, fault, self.running_frame(cx), None);
    }

    fn snapshot(&self, _: &Context, value: &Value) -> Result<Box<dyn Snapshot>> {
        Ok(crate::snapshot::take(self, value))
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        for state in self.states.iter().map(Cell::get).filter(|state| !state.is_null()) {
            // SAFETY: `prepare` leaked this box, and nothing runs any more.
            drop(unsafe { Box::from_raw(state.cast_mut()) });
        }
    }
}
