//! Runs one call: the quick loop, the watchful loop, and what happens between them.
#![allow(unsafe_code)]

use crate::execute::{Activation, Step};
use crate::function::FunctionState;
use crate::jit::{self, Advice};
use crate::machine::{Frame, Machine};
use crate::profile::Probe;
use crate::trace;
use hhy_core::refusal::recursion_limit;
use hhy_core::{Code, Fault, Value, Visibility, interrupt, stack};
use hhy_format::code::{Instr, Site};
use std::ptr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Status {
    /// The result is in register 0.
    Done,
    /// The machine holds the fault.
    Failed,
    /// The call never began, and its fault still lacks the callee's stack entry.
    Refused,
    WrongCount,
    /// The call has not begun: it is near a limit, or there is something to attend to.
    Unready,
    /// The frame's instruction failed, and no handler has been sought.
    Raised,
    /// The countdown ran out, just before the frame's instruction.
    Hot,
    /// The interpreter is to go on from the frame's instruction, as when there is an interrupt to attend to.
    Paused,
    /// Native code stopped there because what it assumed did not hold.
    Left,
    /// Native code stopped after an inlined call that the interpreter had to finish.
    Outdated,
}

/// Runs a function whose arguments are in place, until it ends or needs [`supervise`]. The last argument is null,
/// except to resume the interpreter.
pub type Entry =
    unsafe extern "C" fn(*mut Value, *mut Frame, &Machine, &FunctionState, *const Instr) -> Status;

/// # Safety
/// The frame invariant holds, or with a null `resume`, all of it but the room that this checks for.
pub unsafe extern "C" fn interpret<const IS_PROFILED: bool>(
    registers: *mut Value,
    frame: *mut Frame,
    machine: &Machine,
    state: &FunctionState,
    resume: *const Instr,
) -> Status {
    let mut this = Activation::at_start(machine, registers, frame, state);
    // SAFETY: the caller's promise, and the tests below.
    unsafe {
        if !resume.is_null() {
            this.pc = resume;
        } else if !this.has_room() || interrupt::pending() != 0 || this.count_down() {
            return Status::Unready;
        }
        let probe = machine.probe.as_deref().filter(|_| IS_PROFILED).map(Probe::stepper);
        // Where the linker lets the dispatch straddle two cache lines, every instruction takes a quarter longer.
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!(".p2align 6", options(nomem, nostack, preserves_flags));
        loop {
            if let Some(stepper) = probe {
                stepper.arrive(&this);
            }
            if let Step::Stop(status) = this.execute::<true>(this.opcode()) {
                (*frame).pc = this.pc;
                return status;
            }
        }
    }
}

/// The entry of a function that has two parameters of one name.
pub unsafe extern "C" fn refuse(
    _: *mut Value,
    frame: *mut Frame,
    machine: &Machine,
    state: &FunctionState,
    _: *const Instr,
) -> Status {
    let message = state.constants.first().and_then(|slot| slot.value.as_str()).unwrap_or_default();
    // SAFETY: script code is making this call.
    let fault = unsafe { too_deep(machine, frame) }.unwrap_or_else(|| Fault::new(Code::Check, message));
    machine.fault.set(Some(fault));
    Status::Refused
}

/// # Safety
/// Script code is running.
unsafe fn too_deep(machine: &Machine, frame: *mut Frame) -> Option<Fault> {
    // SAFETY: the caller's promise.
    (frame > machine.frame_limit.get())
        .then(|| recursion_limit(unsafe { &machine.context().settings.limits }))
}

/// Takes a call that stopped with `status` to its end: finds handlers, and moves between the loops and native code.
///
/// # Safety
/// The other arguments are those of the [`Entry`] that gave `status`.
#[cold]
#[inline(never)]
pub unsafe fn supervise(
    registers: *mut Value,
    frame: *mut Frame,
    machine: &Machine,
    state: &FunctionState,
    mut status: Status,
) -> Status {
    let mut this = Activation::at_start(machine, registers, frame, state);
    // Inlined calls could pass the limit here, and only the watchful loop sees where they begin.
    let is_near_limit = frame.wrapping_add(state.inline_depth) > machine.frame_limit.get();
    // Where native code was last entered.
    let mut entered = 0;
    // SAFETY: the frame invariant, which `begin` completes and each way of running keeps.
    unsafe {
        if status == Status::Unready {
            status = this.begin();
        }
        loop {
            this.pc = (*frame).pc;
            let advice = match status {
                Status::Done | Status::Failed | Status::Refused | Status::WrongCount => return status,
                Status::Raised if !this.catch() => return Status::Failed,
                _ if is_near_limit => Advice::Watch,
                Status::Hot => jit::at_hot_point(&this),
                Status::Left | Status::Outdated => jit::after_leaving(&this, entered, status == Status::Left),
                Status::Raised => jit::after_catching(&this),
                Status::Unready | Status::Paused => Advice::Interpret,
            };
            status = match advice {
                Advice::Interpret => (machine.interpreter)(registers, frame, machine, state, this.pc),
                Advice::Watch => watch(this, is_near_limit),
                Advice::Enter(code) => {
                    entered = this.index() as u32;
                    code(registers, frame, machine, state, ptr::null())
                }
            };
        }
    }
}

/// Runs one instruction at a time, noting types for the JIT or the depth of inlined calls.
#[inline(never)]
unsafe fn watch(mut this: Activation, is_near_limit: bool) -> Status {
    // SAFETY: the frame invariant.
    unsafe {
        let status = loop {
            if is_near_limit && let Some((mut fault, site)) = this.refused_inline_call() {
                (*this.frame).pc = this.pc;
                this.machine.locate_at(this.machine.context(), &mut fault, Some(this.frame), Some(site));
                this.machine.fault.set(Some(fault));
                break Status::Raised;
            }
            this.machine.probe.iter().for_each(|probe| probe.stepper().arrive(&this));
            let step = if is_near_limit { this.step() } else { jit::step_and_note(&mut this) };
            if let Step::Stop(status) = step {
                break status;
            }
        };
        (*this.frame).pc = this.pc;
        status
    }
}

impl Activation<'_> {
    #[inline(never)]
    pub unsafe fn step(&mut self) -> Step {
        // SAFETY: the caller keeps the frame invariant.
        unsafe { self.execute::<true>(self.opcode()) }
    }

    #[inline(always)]
    fn has_stack(&self) -> bool {
        let probe = 0u8;
        (self.registers.wrapping_add(self.state.registers) <= self.machine.registers_end)
            & (&raw const probe as usize >= self.machine.stack_floor)
    }

    #[inline(always)]
    fn has_room(&self) -> bool {
        (self.frame.wrapping_add(self.state.inline_depth) <= self.machine.frame_limit.get())
            & self.has_stack()
    }

    /// Counts a call or an iteration, and says whether the JIT should now be asked.
    #[inline(always)]
    pub fn count_down(&self) -> bool {
        let left = self.state.countdown.get().wrapping_sub(1);
        self.state.countdown.set(left);
        left < 0
    }

    /// # Safety
    /// As for [`interpret`] with a null `resume`.
    #[inline(always)]
    pub unsafe fn call(&self) -> Status {
        // SAFETY: the caller's promise.
        unsafe {
            match self.state.entry.get()(self.registers, self.frame, self.machine, self.state, ptr::null()) {
                Status::Done => Status::Done,
                status => supervise(self.registers, self.frame, self.machine, self.state, status),
            }
        }
    }

    /// Makes the checks that an entry left undecided.
    unsafe fn begin(&self) -> Status {
        // SAFETY: the frame is used only once it is known to be within the limit.
        unsafe {
            let refusal =
                too_deep(self.machine, self.frame).or_else(|| (!self.has_stack()).then(stack::overflow));
            let status = if refusal.is_some() { Status::Refused } else { Status::Failed };
            let Some(fault) = refusal.or_else(|| self.machine.context().tick().err()) else {
                (*self.frame).pc = self.pc;
                return if self.state.countdown.get() < 0 { Status::Hot } else { Status::Paused };
            };
            self.machine.fault.set(Some(fault));
            status
        }
    }

    /// Refuses a call with the wrong number of arguments, unless the recursion limit refuses it first.
    #[cold]
    pub unsafe fn refuse_count(self) -> Status {
        // SAFETY: script code is making this call.
        let fault = unsafe { too_deep(self.machine, self.frame) };
        let status = if fault.is_some() { Status::Refused } else { Status::WrongCount };
        self.machine.fault.set(fault);
        status
    }

    unsafe fn refused_inline_call(&self) -> Option<(Fault, Site)> {
        let (debug, pc) = (self.state.debug(), self.index() as u32);
        let calls = &debug.inlined_calls[debug.inlined_calls.partition_point(|call| call.0 < pc)..];
        calls.iter().take_while(|call| call.0 == pc).find_map(|&(_, depth, index)| {
            // SAFETY: script code is running.
            let fault = unsafe { too_deep(self.machine, self.frame.wrapping_add(depth)) }?;
            let inlined = debug.info.frames[index];
            Some((trace::callee(inlined.callee, Visibility::Shown).refuse(fault), inlined.call))
        })
    }

    /// Hands the machine's fault to a handler. Without one, it clears the frame and leaves the fault.
    unsafe fn catch(&mut self) -> bool {
        let (machine, index, mut fault) = (self.machine, self.index(), self.machine.take_fault());
        // SAFETY: the frame invariant, and `Rule::Handler` for the handler's register and target.
        unsafe {
            let cx = machine.context();
            if fault.needs_location() {
                machine.locate_at(cx, &mut fault, Some(self.frame), None);
            }
            let handler = self.state.function.handlers.iter().find(|handler| {
                (handler.start.get()..handler.end.get()).contains(&index)
                    && !(handler.skipped_if_cancelled != 0 && cx.cancellation().is_some())
            });
            // Compiled handlers lie ahead. One that does not could loop past every check point, so it is passed over then.
            let handler = handler.filter(|handler| handler.target.get() > index || interrupt::pending() == 0);
            let handler = handler.filter(|_| fault.is_catchable());
            let kept = handler.map_or(0, |handler| handler.register.get());
            (kept..self.state.registers).for_each(|register| self.set(register, Value::NULL));
            let Some(handler) = handler else {
                machine.probe.iter().for_each(|probe| probe.count_failed_call(self.state));
                machine.fault.set(Some(fault));
                return false;
            };
            self.set(kept, fault.catch().unwrap_or_default());
            self.pc = self.state.function.code.as_ptr().add(handler.target.get());
            true
        }
    }
}
