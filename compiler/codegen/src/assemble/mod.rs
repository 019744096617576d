//! One function's instructions while they still have labels, and how they become part of an image.

mod constants;
mod finish;
mod lending;

pub use constants::Constants;
pub use finish::Scratch;

use hhy_format::code::{InlineFrame, Instr, Op, PipelineNote, Site};

pub type Reg = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Item {
    instr: Instr,
    /// A jump's label, a window's length, or the inline frame that a `Nop` marks the start of.
    extra: u32,
    /// The innermost handler around it.
    handler: u32,
    site: Site,
}

#[derive(Clone, Copy)]
struct OpenHandler {
    start: Label,
    end: Label,
    target: Label,
    register: Reg,
    skipped_if_cancelled: bool,
    outer: u32,
}

#[derive(Default)]
pub struct Assembler<'a> {
    items: Vec<Item>,
    /// By label: the item that it stands before.
    labels: Vec<u32>,
    handlers: Vec<OpenHandler>,
    handler: Option<u32>,
    pub frames: Vec<InlineFrame<'a>>,
    pub notes: Vec<PipelineNote>,
    pub constants: Constants<'a>,
}

impl<'a> Assembler<'a> {
    pub fn clear(&mut self) {
        self.items.clear();
        self.labels.clear();
        self.handlers.clear();
        self.frames.clear();
        self.notes.clear();
        self.constants.clear();
    }

    #[inline]
    pub fn push(&mut self, instr: Instr, extra: u32, site: Site) {
        self.items.push(Item { instr, extra, handler: self.handler.unwrap_or(NONE), site });
    }

    #[inline]
    pub fn push_jump(&mut self, instr: Instr, target: Label, site: Site) {
        self.push(instr, target.0, site);
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(NONE);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn place(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.items.len() as u32;
    }

    pub fn place_with(&mut self, label: Label, placed: Label) {
        self.labels[label.0 as usize] = self.labels[placed.0 as usize];
    }

    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    /// Adds an inline frame and gives its number. One that `counts`, toward the recursion limit or in
    /// profiles, begins here.
    pub fn enter(&mut self, frame: InlineFrame<'a>, counts: bool) -> u32 {
        if counts {
            self.push(Instr::new(Op::Nop, 0, 0, 0), self.frames.len() as u32, frame.call);
        }
        self.frames.push(frame);
        self.frames.len() as u32
    }

    pub fn is_in_try(&self) -> bool {
        self.handler.is_some()
    }

    /// Sends what is raised from here until `end_try` to the label returned, with the value in `register`.
    pub fn begin_try(&mut self, register: Reg, skipped_if_cancelled: bool) -> Label {
        let (start, end, target) = (self.here(), self.label(), self.label());
        let outer = self.handler.replace(self.handlers.len() as u32).unwrap_or(NONE);
        self.handlers.push(OpenHandler { start, end, target, register, skipped_if_cancelled, outer });
        target
    }

    pub fn end_try(&mut self) {
        let OpenHandler { end, outer, .. } = self.handlers[self.handler.expect("a try is open") as usize];
        self.place(end);
        self.handler = (outer != NONE).then_some(outer);
    }
}
