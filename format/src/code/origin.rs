//! Reads a function's code in the terms of its source, for listings and profiles.

use super::{DebugInfo, FrameKind, Instr, Op, Site};
use crate::Builtin;

impl DebugInfo<'_> {
    /// A site for each instruction. One that has none of its own mostly prepares the next that has, and gets its.
    pub fn sites_of(&self, code: &[Instr]) -> Vec<Site> {
        let own = |pc: u32, instr: &Instr| {
            let has_entry =
                instr.opcode().can_fail() || self.sites.binary_search_by_key(&pc, |entry| entry.0).is_ok();
            has_entry.then(|| self.site(pc)).filter(|site| site.pos.line != 0)
        };
        let mut sites: Vec<Option<Site>> = (0..).zip(code).map(|(pc, instr)| own(pc, instr)).collect();
        for pc in (1..code.len()).rev() {
            let before = &code[pc - 1];
            if before.opcode().falls_through() && before.target(pc - 1).is_none() {
                sites[pc - 1] = sites[pc - 1].or(sites[pc]);
            }
        }
        let mut last = Site { pos: self.name.pos, ..Site::NOWHERE };
        sites
            .into_iter()
            .map(|site| {
                last = site.unwrap_or(last);
                last
            })
            .collect()
    }

    /// The builtin of which the verified instruction at `pc` is a call.
    pub fn builtin_called(&self, instr: &Instr, callables: &[Builtin], pc: usize) -> Option<Builtin> {
        // Literals and a fused `collect` use the instructions of `put` and `append` too.
        let is_written = || {
            let site = self.site(pc as u32);
            site.pos.line != 0
                && self.frames_around(site).next().is_none_or(|frame| frame.callee.kind != FrameKind::Builtin)
        };
        Some(match instr.opcode() {
            Op::CallBuiltin | Op::CallUnary => callables[instr.c.get()],
            Op::Get => Builtin::Get,
            Op::Length => Builtin::Length,
            Op::Div => Builtin::Div,
            Op::HasKey => Builtin::HasKey,
            Op::SetAt => Builtin::SetAt,
            Op::Append if is_written() => Builtin::Append,
            Op::Put | Op::PutField if is_written() => Builtin::Put,
            _ => return None,
        })
    }
}

impl<'a> super::FunctionName<'a> {
    /// What listings and profiles call it.
    pub fn title(&self) -> &'a str {
        match self.kind {
            FrameKind::Function | FrameKind::Builtin => self.name,
            FrameKind::Closure | FrameKind::HiddenClosure => "<closure>",
            FrameKind::ModuleBody => "<bytecode-top-level>",
        }
    }
}
