//! The JIT: when to watch a function, compile it, enter it, and compile it again.
//!
//! Hot code is first run one instruction at a time, to note the types that occur. It is then compiled on another
//! thread, from its start or from a loop's head, for those types and the paths that ran. Wherever that does not
//! hold, native code writes its registers back and the interpreter carries on, noting what was new.
#![allow(unsafe_code)]

mod feedback;
mod helpers;
mod request;
mod room;
mod translate;
mod worker;

pub use room::Room;

use crate::execute::{Activation, Step};
use crate::interpret::{Entry, Status};
use feedback::Feedback;
use hashbrown::HashMap;
use hhy_core::Value;
use hhy_format::code::Registers;

use request::Request;
use std::sync::Arc;

/// The registers that native code can follow.
type RegisterSet = Registers<4>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Off,
    On,
    /// For tests: compiles everything at once.
    Eager,
    /// For tests: compiles early and often, and fails guards at random.
    Chaos,
}

/// Counts of calls and iterations.
struct Thresholds {
    before_watching: i32,
    watched: u32,
    /// Times that native code may be left before it is compiled again. It doubles with each compilation.
    exits: u32,
}

const MAX_COMPILATIONS: u32 = 24;
/// Code that is still being left after this many takes in no callee, whose guards may be the cause.
const MAX_INLINING_COMPILATIONS: u32 = 6;
const MIN_OUTER_HEAT: u32 = 4;
/// Calls and iterations between looks at a compilation that is under way.
const POLL_INTERVAL: i32 = 200;

impl Mode {
    pub fn choose(is_allowed: bool) -> Mode {
        match std::env::var_os("HHY_JIT").as_ref().and_then(|mode| mode.to_str()) {
            _ if !is_allowed => Mode::Off,
            Some("off") => Mode::Off,
            Some("eager") => Mode::Eager,
            Some("chaos") => Mode::Chaos,
            _ => Mode::On,
        }
    }

    fn thresholds(self) -> Thresholds {
        let (before_watching, watched, exits) = match self {
            Mode::Off => (i32::MAX, u32::MAX, u32::MAX),
            Mode::On => (3000, 200, 16),
            Mode::Eager => (0, 1, 2),
            Mode::Chaos => (0, 3, 1),
        };
        Thresholds { before_watching, watched, exits }
    }

    pub fn first_countdown(self) -> i32 {
        self.thresholds().before_watching
    }
}

pub enum Advice {
    Interpret,
    Watch,
    Enter(Entry),
}

/// A function's start or a loop's head.
#[derive(Default)]
struct HotPoint {
    /// Visits while it has no code; then, exits from that code.
    heat: u32,
    compilations: u32,
    /// Of the feedback that it was last compiled with.
    version: Option<u32>,
    /// The code, and the registers that it expects to hold nothing counted.
    code: Option<(Entry, RegisterSet)>,
}

/// The JIT's state for one function on one thread.
#[derive(Default)]
pub struct Tier {
    feedback: Feedback,
    points: HashMap<u32, HotPoint>,
    account: room::Account,
    pending: Option<Arc<Request>>,
    compilations: u32,
    /// Replaced code stays, as it may still be running further up the stack.
    mappings: Vec<memmap2::Mmap>,
}

fn with_tier<T>(this: &Activation, work: impl FnOnce(&mut Tier) -> T) -> T {
    hhy_core::profile::unseen(|| work(this.state.tier.borrow_mut().get_or_insert_default()))
}

impl Tier {
    fn can_compile(&self) -> bool {
        self.pending.is_none() && self.compilations < MAX_COMPILATIONS
    }

    /// The start that covers most: that of the function or of a loop around `here`, if it has been passed often.
    fn outermost_around(&self, this: &Activation, here: u32) -> u32 {
        let later = this.state.function.code.iter().enumerate().skip(here as usize);
        let heads = later.filter_map(|(pc, instr)| instr.target(pc)).map(|head| head as u32).chain([0]);
        let is_warm = |head: &u32| {
            self.points.get(head).is_some_and(|point| point.code.is_none() && point.heat >= MIN_OUTER_HEAT)
        };
        heads.filter(is_warm).fold(here, u32::min)
    }

    fn submit(&mut self, this: &Activation, start: u32) {
        let point = self.points.entry(start).or_default();
        (point.heat, point.compilations) = (0, point.compilations + 1);
        self.compilations += 1;
        let inlines = point.compilations <= MAX_INLINING_COMPILATIONS;
        let knew_all = point.version.replace(self.feedback.version) == Some(self.feedback.version);
        self.feedback.review(knew_all && this.machine.jit != Mode::Chaos);
        let request = Arc::new(Request::new(this, start, self.feedback.clone(), inlines));
        worker::submit(&request, this.machine.jit != Mode::On);
        self.pending = Some(request);
    }

    fn install(&mut self, this: &Activation) {
        let Some(request) = self.pending.take_if(|request| request.result.get().is_some()) else { return };
        let compiled = request.result.get().and_then(Option::as_ref);
        let Some((mapping, dead)) =
            compiled.and_then(|compiled| Some((worker::map(&compiled.code)?, compiled.dead)))
        else {
            self.compilations = MAX_COMPILATIONS;
            return;
        };
        // SAFETY: the mapping holds a function of this type, and lasts as long as the function's state.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(mapping.as_ptr()) };
        self.mappings.push(mapping);
        // The new code may cover the other hot points.
        self.points.values_mut().filter(|point| point.code.is_none()).for_each(|point| point.heat = 0);
        let point = self.points.entry(request.root.start).or_default();
        (point.heat, point.code) = (0, Some((entry, dead)));
        if request.root.start == 0 {
            this.state.entry.set(entry);
        }
    }

    /// How to go on where there is no code to enter.
    fn carry_on(&self, this: &Activation) -> Advice {
        this.state.countdown.set(if self.can_compile() { 0 } else { POLL_INTERVAL });
        if self.can_compile() { Advice::Watch } else { Advice::Interpret }
    }
}

/// The countdown has run out, at a function's start or a loop's head.
///
/// # Safety
/// The frame invariant.
pub unsafe fn at_hot_point(this: &Activation) -> Advice {
    if this.machine.jit == Mode::Off || this.state.registers > RegisterSet::CAPACITY {
        this.state.countdown.set(i32::MAX);
        return Advice::Interpret;
    }
    let here = this.index() as u32;
    // SAFETY: the caller's promise.
    let registers = unsafe { this.window(0, this.state.registers) };
    let code = with_tier(this, |tier| {
        tier.install(this);
        let point = tier.points.entry(here).or_default();
        if point.code.is_none() && tier.compilations < MAX_COMPILATIONS {
            point.heat += 1;
            let is_due = point.heat >= this.machine.jit.thresholds().watched;
            tier.feedback.note_entry(here, registers);
            if is_due && tier.can_compile() {
                tier.submit(this, tier.outermost_around(this, here));
                tier.install(this);
            }
        }
        tier.points[&here].code.ok_or_else(|| tier.carry_on(this))
    });
    code.map_or_else(std::convert::identity, |(entry, dead)| {
        dead.iter().for_each(|register| registers[register] = Value::NULL);
        this.state.countdown.set(0);
        Advice::Enter(entry)
    })
}

/// Native code that was `entered` at that instruction has met something that it was not compiled for, either
/// `is_at_guard` here or in an inlined call that has just ended.
///
/// # Safety
/// The frame invariant.
pub unsafe fn after_leaving(this: &Activation, entered: u32, is_at_guard: bool) -> Advice {
    let here = this.index() as u32;
    helpers::rearm_chaos();
    with_tier(this, |tier| {
        tier.install(this);
        // Code that knew less may be left for reasons that newer code has dealt with.
        if tier.points.get(&entered).is_some_and(|point| point.version == Some(tier.feedback.version))
            && tier.pending.is_none()
            && is_at_guard
        {
            tier.feedback.note_exit(here);
        }
        if here == entered {
            // SAFETY: the caller's promise.
            tier.feedback.note_entry(here, unsafe { this.window(0, this.state.registers) });
        }
        let point = tier.points.entry(entered).or_default();
        point.heat += 1;
        if point.heat > this.machine.jit.thresholds().exits << point.compilations.min(20) >> 1
            && tier.can_compile()
        {
            tier.submit(this, entered);
        }
        // Even while a compilation is under way, the next one should know of this.
        this.state.countdown.set(0);
        if tier.compilations < MAX_COMPILATIONS { Advice::Watch } else { Advice::Interpret }
    })
}

pub fn after_catching(this: &Activation) -> Advice {
    this.state.tier.borrow().as_ref().map_or(Advice::Interpret, |tier| tier.carry_on(this))
}

/// Runs one instruction, and notes the types that it met.
///
/// # Safety
/// The frame invariant.
pub unsafe fn step_and_note(this: &mut Activation) -> Step {
    let before = *this;
    // SAFETY: the caller's promise. The registers are borrowed only between steps.
    unsafe {
        let (instr, pc, registers) =
            (before.instr(), before.index() as u32, || before.window(0, before.state.registers));
        let operands = feedback::Note::of_operands(instr, registers(), &before.state.constants);
        let step = this.step();
        let note = operands.with_result(instr, registers(), step);
        with_tier(&before, |tier| {
            tier.feedback.add(pc, &note);
            tier.charge(before.machine, before.state);
        });
        let is_resting = before.state.countdown.get() > POLL_INTERVAL;
        if is_resting && !matches!(step, Step::Stop(_)) { Step::Stop(Status::Paused) } else { step }
    }
}
