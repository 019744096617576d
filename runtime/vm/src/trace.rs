//! Rebuilds the stack that the source describes, from the frames and the tables of inlined calls.
#![allow(unsafe_code)]

use crate::function::FunctionState;
use crate::interpret::Status;
use crate::machine::{Frame, Machine};
use hhy_core::fault::{MAX_STACK_ENTRIES, Place, StackEntry};
use hhy_core::refusal::Callee;
use hhy_core::{Context, Fault, Visibility};
use hhy_format::code::{FrameKind, FunctionName, Instr, Site};

/// A function as errors name it.
pub fn callee(name: FunctionName<'static>, visibility: Visibility) -> Callee {
    let declared = (name.kind == FrameKind::Function)
        .then_some((name.name, Place { module: name.module, pos: name.pos }));
    let is_hidden = matches!(name.kind, FrameKind::HiddenClosure | FrameKind::ModuleBody);
    Callee { declared, visibility: if is_hidden { Visibility::Hidden } else { visibility } }
}

/// The stack entry of a call made at `call`, if it has one.
fn entry(name: FunctionName<'static>, call: Place, is_hidden: bool) -> Option<StackEntry> {
    let (name, place, is_stage) = match name.kind {
        FrameKind::Function => (name.name, Place { module: name.module, pos: name.pos }, false),
        FrameKind::Builtin => (name.name, call, true),
        FrameKind::Closure if !is_hidden => (Callee::CLOSURE, call, false),
        _ => return None,
    };
    Some(StackEntry { name, place, is_stage })
}

impl Machine {
    /// The function that holds an instruction, and the instruction's index in it.
    pub fn find(&self, pc: *const Instr) -> (&FunctionState, u32) {
        let image = self.program.image();
        let index = |start: *const Instr| (pc as usize - start as usize) / size_of::<Instr>();
        let state = self.state(image.function_at(index(image.code.as_ptr())));
        (state, index(state.function.code.as_ptr()) as u32)
    }

    /// Places a fault at the instruction in `innermost`, or at `site` in that frame's function.
    #[cold]
    pub fn locate_at(
        &self,
        cx: &Context,
        fault: &mut Fault,
        innermost: Option<*mut Frame>,
        site: Option<Site>,
    ) {
        let mut entries = Vec::new();
        let outer_place =
            hhy_core::fault::OUTER_CALLS.with_borrow(|calls| calls.last().map(|call| call.place));
        let (mut place, mut construct) = (outer_place.unwrap_or_default(), Site::NOWHERE.construct);
        let mut pulling = cx.pulling.iter().peekable();
        let mut frame = self.first_frame.wrapping_add(self.is_job.get().into());
        while let Some(innermost) = innermost.filter(|&innermost| frame <= innermost) {
            // SAFETY: each frame up to the innermost has noted the instruction that leads to the next.
            let (instr, is_hidden) = unsafe { (&*(*frame).pc, (*frame).is_hidden) };
            let (state, pc) = self.find(instr);
            let info = &state.debug().info;
            let here = site.filter(|_| frame == innermost).unwrap_or_else(|| info.site(pc));
            let place_of = |site: Site| Place { module: self.known_module(info.module(site)), pos: site.pos };
            entries.extend(entry(info.name, place, is_hidden));
            let outermost = entries.len();
            entries.extend(
                info.frames_around(here)
                    .filter_map(|inlined| entry(inlined.callee, place_of(inlined.call), false)),
            );
            entries[outermost..].reverse();
            (place, construct) = (place_of(here), here.construct);
            while let Some((_, builtin)) = pulling.next_if(|(level, _)| *level <= frame as usize) {
                entries.push(StackEntry { name: builtin.name(), place, is_stage: true });
            }
            // Past those that are shown, only the innermost stage matters.
            if entries.len() > 2 * MAX_STACK_ENTRIES {
                let stage = entries.drain(MAX_STACK_ENTRIES..).rfind(|entry| entry.is_stage);
                entries.extend(stage);
            }
            frame = frame.wrapping_add(1 + instr.inline_depth());
        }
        fault.locate(&cx.settings, entries, place, construct);
    }

    /// The debug tables are not verified.
    pub fn known_module(&self, module: u32) -> u32 {
        if (module as usize) < self.program.module_paths().len() { module } else { 0 }
    }

    /// The fault of a call that did not succeed, with its stack entry if it never began.
    #[cold]
    pub fn failed_call(
        &self,
        status: Status,
        state: &FunctionState,
        given: usize,
        visibility: Visibility,
    ) -> Fault {
        let callee = || callee(state.debug().info.name, visibility);
        match status {
            Status::Refused => callee().refuse(self.take_fault()),
            Status::WrongCount => callee().wrong_count(state.parameters, given),
            _ => self.take_fault(),
        }
    }
}
