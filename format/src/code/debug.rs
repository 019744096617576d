//! A function's name, the calls that were inlined into it, and where each instruction came from.
//!
//! It is decoded only when needed, and nothing that keeps memory safe rests on it: a malformed table merely ends early.

use super::{Reader, Writer};
use crate::{Construct, ModuleId, Pos};

/// Where an instruction came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// 0 for the function's own code, else one more than an index into [`DebugInfo::frames`].
    pub frame: u32,
    pub pos: Pos,
    pub construct: Construct,
}

impl Site {
    pub const NOWHERE: Site = Site { frame: 0, pos: Pos { line: 0, column: 0 }, construct: Construct::Call };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum FrameKind {
    Function,
    Closure,
    /// A closure that a lazy operator runs, which stacks leave out.
    HiddenClosure,
    /// It does not count toward the recursion limit.
    Builtin,
    ModuleBody,
}

/// What a function or inlined call is called, and where it was declared.
#[derive(Clone, Copy, Debug)]
pub struct FunctionName<'a> {
    pub kind: FrameKind,
    /// Empty for a closure or a module's body.
    pub name: &'a str,
    pub module: ModuleId,
    pub pos: Pos,
}

impl<'a> FunctionName<'a> {
    const UNKNOWN: Self =
        FunctionName { kind: FrameKind::Closure, name: "", module: 0, pos: Site::NOWHERE.pos };

    pub fn encode(&self, out: &mut Vec<u8>) {
        out.push(self.kind as u8);
        out.text(self.name);
        [self.module, self.pos.line, self.pos.column]
            .into_iter()
            .for_each(|number| out.number(number.into()));
    }

    fn read(input: &mut Reader<'a>) -> Option<Self> {
        use FrameKind::*;
        let kind =
            *[Function, Closure, HiddenClosure, Builtin, ModuleBody].get(usize::from(input.byte()?))?;
        Some(FunctionName { kind, name: input.text()?, module: input.index()?, pos: read_pos(input)? })
    }

    /// Reads just the start of a function's table.
    pub fn decode(table: &'a [u8]) -> Self {
        Self::read(&mut Reader(table)).unwrap_or(Self::UNKNOWN)
    }
}

fn read_pos(input: &mut Reader) -> Option<Pos> {
    Some(Pos { line: input.index()?, column: input.index()? })
}

/// A call whose body became part of its caller.
#[derive(Clone, Copy, Debug)]
pub struct InlineFrame<'a> {
    pub callee: FunctionName<'a>,
    /// It lies in an earlier frame.
    pub call: Site,
    /// The instruction with which the call begins, and where the recursion limit applies to it.
    pub start: u32,
}

macro_rules! fusions {
    ($($(#[$doc:meta])* $variant:ident $name:literal)*) => {
        /// What became of a pipeline.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Fusion { $($(#[$doc])* $variant,)* }

        impl Fusion {
            const ALL: &[Fusion] = &[$(Fusion::$variant,)*];

            /// The stable reason that reports give.
            pub fn reason(self) -> &'static str {
                match self { $(Fusion::$variant => $name,)* }
            }
        }
    };
}
fusions! {
    /// One loop, with a kernel in front of it.
    Kernel "selected"
    /// One loop.
    Loop "selected"
    /// A stage's function is known only at run time.
    DynamicCallable "dynamic_callable"
    /// The options of `sort_by` are known only at run time.
    UnsupportedExpression "unsupported_expression"
    /// Nothing that can be fused stands before the terminal.
    UnsupportedSource "unsupported_source"
    /// Its consumer reads a Stream value, as `print` and `save_lines` do.
    UnsupportedStream "unsupported_stream"
    TooManyStages "too_many_stages"
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PipelineNote {
    pub module: ModuleId,
    /// Of its consumer.
    pub pos: Pos,
    pub fusion: Fusion,
    /// How many stages were fused.
    pub stages: u32,
}

/// Writes a table: its head at once, then an entry wherever the site changes.
pub struct SiteWriter<'o> {
    out: &'o mut Vec<u8>,
    pc: u32,
    last: Site,
}

impl<'o> SiteWriter<'o> {
    pub fn new(
        out: &'o mut Vec<u8>,
        name: FunctionName,
        frames: &[InlineFrame],
        notes: &[PipelineNote],
    ) -> Self {
        name.encode(out);
        out.number(notes.len() as u64);
        for &PipelineNote { module, pos, fusion, stages } in notes {
            [module, pos.line, pos.column, fusion as u32, stages]
                .into_iter()
                .for_each(|number| out.number(number.into()));
        }
        out.number(frames.len() as u64);
        for InlineFrame { callee, call, start } in frames {
            callee.encode(out);
            let numbers =
                [call.frame, call.construct as u32, call.pos.line, call.pos.column, start.wrapping_add(1)];
            numbers.into_iter().for_each(|number| out.number(number.into()));
        }
        SiteWriter { out, pc: 0, last: Site { pos: name.pos, ..Site::NOWHERE } }
    }

    /// The site of the last entry.
    pub fn current(&self) -> Site {
        self.last
    }

    #[inline]
    pub fn push(&mut self, pc: u32, site: Site) {
        let moved = site.frame != self.last.frame;
        let lines = i64::from(site.pos.line) - i64::from(self.last.pos.line);
        self.out.number(u64::from(pc - self.pc) << 5 | site.construct as u64);
        self.out.number(u64::from(site.pos.column) << 2 | u64::from(lines != 0) << 1 | u64::from(moved));
        if lines != 0 {
            self.out.signed(lines);
        }
        if moved {
            self.out.number(site.frame.into());
        }
        (self.pc, self.last) = (pc, site);
    }
}

pub struct DebugInfo<'a> {
    pub name: FunctionName<'a>,
    pub pipelines: Vec<PipelineNote>,
    pub frames: Vec<InlineFrame<'a>>,
    /// In order. Each holds from its instruction until the next entry's.
    pub sites: Vec<(u32, Site)>,
}

impl<'a> DebugInfo<'a> {
    pub fn decode(table: &'a [u8]) -> Self {
        let mut info = DebugInfo {
            name: FunctionName::UNKNOWN,
            pipelines: Vec::new(),
            frames: Vec::new(),
            sites: Vec::new(),
        };
        info.read(&mut Reader(table));
        info
    }

    fn read(&mut self, input: &mut Reader<'a>) -> Option<()> {
        let construct = |index: u64| Construct::ALL.get(index as usize).copied();
        self.name = FunctionName::read(input)?;
        for _ in 0..input.index()? {
            let (module, pos) = (input.index()?, read_pos(input)?);
            let fusion = *Fusion::ALL.get(input.index()? as usize)?;
            self.pipelines.push(PipelineNote { module, pos, fusion, stages: input.index()? });
        }
        for known in 0..input.index()? {
            let callee = FunctionName::read(input)?;
            let frame = input.index().filter(|&frame| frame <= known)?;
            let call = Site { frame, construct: construct(input.number()?)?, pos: read_pos(input)? };
            self.frames.push(InlineFrame { callee, call, start: input.index()?.wrapping_sub(1) });
        }
        let (mut pc, mut site) = (0u32, Site { pos: self.name.pos, ..Site::NOWHERE });
        loop {
            let (head, column) = (input.number()?, input.number()?);
            pc = pc.checked_add((head >> 5).try_into().ok()?)?;
            (site.construct, site.pos.column) = (construct(head & 31)?, (column >> 2) as u32);
            if column & 2 != 0 {
                site.pos.line = site.pos.line.wrapping_add(input.signed()? as u32);
            }
            if column & 1 != 0 {
                site.frame = input.index().filter(|&frame| frame as usize <= self.frames.len())?;
            }
            self.sites.push((pc, site));
        }
    }

    pub fn site(&self, pc: u32) -> Site {
        let entries = self.sites.partition_point(|&(start, _)| start <= pc);
        entries
            .checked_sub(1)
            .map_or(Site { pos: self.name.pos, ..Site::NOWHERE }, |entry| self.sites[entry].1)
    }

    /// The inlined calls around `site`, innermost first.
    pub fn frames_around(&self, site: Site) -> impl Iterator<Item = &InlineFrame<'a>> {
        let frame = |number: u32| self.frames.get(number.checked_sub(1)? as usize);
        std::iter::successors(frame(site.frame), move |inner| frame(inner.call.frame))
    }

    /// The module whose text holds `site`.
    pub fn module(&self, site: Site) -> ModuleId {
        self.frames_around(site).next().map_or(self.name.module, |frame| frame.callee.module)
    }
}
