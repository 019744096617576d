//! The VM's part of a profile. Its points are the image's instructions, and then one for each function.
//!
//! A call is counted as it ends: by its `Return`, or at the function's own point if it fails.
#![allow(unsafe_code)]

use crate::execute::Activation;
use crate::function::FunctionState;
use crate::machine::Frame;
use hashbrown::HashMap;
use hhy_core::fault::Place;
use hhy_core::profile::{self, Atlas, Entry, Location, Profile, Track, Wanted};
use hhy_format::Pos;
use hhy_format::code::{DebugInfo, FrameKind, FunctionName, Instr, Op, Site};
use hhy_verify::Verified;
use std::cell::Cell;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

/// What a profiled machine has.
pub struct Probe {
    pub track: &'static Track,
    pub wanted: Wanted,
    code: &'static [Instr],
    frames: Range<*mut Frame>,
}

thread_local! {
    /// That of this thread's newest machine, while it lasts.
    static NEWEST: Cell<*const Probe> = const { Cell::new(ptr::null()) };
}

impl Probe {
    pub fn new(program: &Verified, frames: Range<*mut Frame>) -> Option<Box<Probe>> {
        let (track, wanted) = profile::join()?;
        let probe = Box::new(Probe { track, wanted, code: program.image().code, frames });
        std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::Release);
        NEWEST.set(&*probe);
        Some(probe)
    }

    #[inline(always)]
    pub fn point(&self, pc: *const Instr) -> usize {
        (pc as usize).wrapping_sub(self.code.as_ptr() as usize) / size_of::<Instr>()
    }

    #[inline(always)]
    pub fn stepper(&self) -> Stepper {
        Stepper { track: self.track, code: self.code.as_ptr() }
    }

    pub fn count_failed_call(&self, state: &FunctionState) {
        self.track.count(self.code.len() as u32 + state.index, 1);
    }
}

/// What the interpreter's loop needs of a probe.
#[derive(Clone, Copy)]
pub struct Stepper {
    track: &'static Track,
    code: *const Instr,
}

impl Stepper {
    /// Comes before each instruction that is interpreted.
    #[inline(always)]
    pub fn arrive(self, this: &Activation) {
        self.track.frame.store(this.frame as usize, Relaxed);
        self.track.arrive(((this.pc as usize - self.code as usize) / size_of::<Instr>()) as u32, 1);
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        if ptr::eq(NEWEST.get(), self) {
            NEWEST.set(ptr::null());
        }
    }
}

/// A signal can come at any moment, so nothing that a frame holds is trusted.
fn walk(innermost: usize, visit: &mut dyn FnMut(u32)) {
    // SAFETY: a probe withdraws itself when it is dropped.
    let Some(probe) = (unsafe { NEWEST.get().as_ref() }) else { return };
    let mut frame = probe.frames.start;
    while (frame as usize) < innermost && innermost < probe.frames.end as usize {
        // SAFETY: the frame is one of the machine's, which drops its probe before its stacks.
        let point = probe.point(unsafe { (&raw const (*frame).pc).read_volatile() });
        let call = probe.code.get(point).inspect(|_| visit(point as u32));
        frame = frame.wrapping_add(1 + call.map_or(0, Instr::inline_depth));
    }
}

/// Has the run of `program` profiled. What this returns gives the result, once the run has ended.
pub fn arm(program: &'static Verified, wanted: Wanted) -> impl FnOnce() -> Profile {
    let image = program.image();
    profile::arm(wanted, (image.code.len() + image.functions.len()) as u32, Some(walk));
    move || profile::finish(&mut Points { program, functions: HashMap::new() })
}

/// A function's debug table, arranged by instruction.
pub struct Origins {
    pub info: DebugInfo<'static>,
    pub sites: Vec<Site>,
    /// The first instruction and the index of each inlined call, in order.
    starts: Vec<(u32, usize)>,
}

impl Origins {
    pub fn of(function: hhy_format::code::Function<'static>) -> Origins {
        let info = DebugInfo::decode(function.debug);
        let mut starts: Vec<_> = info.frames.iter().map(|frame| frame.start).zip(0..).collect();
        starts.sort_unstable();
        Origins { sites: info.sites_of(function.code), info, starts }
    }

    /// The indices of the inlined calls that begin at `pc`.
    pub fn starting_at(&self, pc: usize) -> impl Iterator<Item = usize> {
        let rest = &self.starts[self.starts.partition_point(|start| (start.0 as usize) < pc)..];
        rest.iter().take_while(move |start| start.0 as usize == pc).map(|start| start.1)
    }

    fn place(&self, site: Site) -> Place {
        Place { module: self.info.module(site), pos: site.pos.max(START) }
    }

    fn inlined(&self, callee: FunctionName<'static>, call: Site) -> Entry {
        match callee.kind {
            FrameKind::Builtin => Entry { name: callee.name, place: self.place(call) },
            _ => declared(callee),
        }
    }
}

const START: Pos = Pos { line: 1, column: 1 };

fn declared(name: FunctionName<'static>) -> Entry {
    let pos = if name.kind == FrameKind::ModuleBody { START } else { name.pos };
    Entry { name: name.title(), place: Place { module: name.module, pos } }
}

struct Points {
    program: &'static Verified,
    functions: HashMap<usize, Origins>,
}

impl Atlas for Points {
    fn locate(&mut self, point: u32) -> Location {
        let (program, image, point) = (self.program, self.program.image(), point as usize);
        if let Some(index) = point.checked_sub(image.code.len()) {
            let own = declared(FunctionName::decode(program.function(index).debug));
            return Location { place: own.place, around: vec![own], calls: vec![own] };
        }
        let index = image.function_at(point);
        let function = program.function(index);
        let pc = point + function.code.len() - function.record.code_end.get();
        let origins = self.functions.entry(index).or_insert_with(|| Origins::of(function));
        let (info, instr, site) = (&origins.info, &function.code[pc], origins.sites[pc]);
        let (own, place) = (declared(info.name), origins.place(site));
        let builtin = info.builtin_called(instr, program.callables(), pc);
        let builtin = builtin.map(|builtin| Entry { name: builtin.name(), place });

        let inlined = info.frames_around(site).map(|frame| origins.inlined(frame.callee, frame.call));
        let mut around: Vec<_> = builtin.into_iter().chain(inlined).chain([own]).collect();
        around.reverse();
        let begun = origins
            .starting_at(pc)
            .map(|index| origins.inlined(info.frames[index].callee, info.frames[index].call));
        let calls = begun.chain(builtin).chain((instr.opcode() == Op::Return).then_some(own)).collect();
        Location { place, around, calls }
    }
}
