//! Puts a function's body in place of a call to it. Stacks and the recursion count still show the call.

use super::values::Operand;
use super::variables::Place;
use super::{Body, Emitter, Val, Want};
use crate::program::FunctionRef;
use crate::resolve::{Function, Known};
use hhy_format::code::{FrameKind, FunctionName, InlineFrame, Site, bit};
use hhy_syntax::ast::NodeId;
use smallvec::SmallVec;

/// The largest callees, in nodes: anywhere, in a recursive function, in a loop, and in `x = callee(x)` in a loop.
const TINY: u32 = 10;
const SMALL: u32 = 60;
const MEDIUM: u32 = 160;
const LARGE: u32 = 500;
/// Nodes that a function may take in, beyond its own size.
const BUDGET: u32 = 1000;
const MAX_NESTING: usize = 6;
const MAX_REGISTERS_IN_USE: usize = 160;

#[derive(Default)]
pub struct Inliner {
    /// The function being emitted, and the calls being inlined into it.
    open: Vec<FunctionRef>,
    budget: u32,
    is_recursive: bool,
    /// The loops around the current point, those of callers included.
    pub loop_depth: u32,
    pub deepest: u8,
}

impl Inliner {
    pub fn begin(&mut self, function: FunctionRef, about: &Function) {
        self.open.clear();
        self.open.push(function);
        (self.budget, self.deepest) = (BUDGET + about.size, 0);
        // A closure is usually called for each item of a Stream.
        self.is_recursive = about.is_recursive || about.node.is_some() && about.itself.is_none();
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn should_inline(&self, function: FunctionRef, want: Want) -> bool {
        let (facts, inliner) = (&self.program.modules[function.module as usize], &self.inliner);
        let callee = &facts.functions[function.id as usize];
        let is_update = matches!(want, Want::Into { is_fresh, hints, .. } if !is_fresh || !hints.is_empty());
        let is_shared_update = matches!(want, Want::Into { hints, .. } if !hints.is_empty());
        let largest = match inliner.loop_depth {
            _ if callee.is_recursive && inliner.open != [function] => 0,
            _ if callee.is_recursive => SMALL,
            _ if is_shared_update || is_update && self.code.is_in_try() => LARGE,
            0 if inliner.is_recursive => SMALL,
            0 => TINY,
            _ => MEDIUM,
        };
        callee.size <= largest.min(inliner.budget)
            && callee
                .itself
                .is_some_and(|id| matches!(facts.variables[id as usize].known, Known::Function(_)))
            && callee.repeated_parameter.is_none()
            && !matches!(want, Want::Into { hints, .. } if self.needs_hints_applied(hints))
            && inliner.open.len() <= MAX_NESTING
            && !inliner.open[1..].contains(&function)
            && self.top <= MAX_REGISTERS_IN_USE
            && self.body.depth + callee.fused_depth < bit::MAX_DEPTH / 2
    }

    pub(super) fn inline_call(
        &mut self,
        function: FunctionRef,
        arguments: &[Operand<'a>],
        site: Site,
        want: Want,
    ) -> Val<'a> {
        let callee = Body::of(self.program, function, self.body.exit);
        let (name, parameters, Some(block)) = callee.signature() else {
            unreachable!("a function has a block")
        };
        self.inliner.budget -= callee.about().size;
        self.with_exit(want, callee.about().catches, |this, want| {
            let last = arguments.last().copied().unwrap_or(Operand::Val(Val::NULL));
            let values: SmallVec<[Val; 4]> =
                arguments.iter().map(|&argument| this.steady(argument, last)).collect();
            let (caller, slots) = (this.body, this.slots.len());
            this.slots.resize(slots + callee.about().slots as usize, Place::Value(Val::NULL));
            this.inliner.open.push(function);
            this.body = Body { slots, depth: caller.depth, ..callee };
            this.enter(name, site);
            for (&parameter, value) in parameters.iter().zip(values) {
                let value = this.fit(parameter, value);
                this.bind(parameter, value);
            }
            this.inlined_block(block, want);
            this.inliner.open.pop();
            this.slots.truncate(slots);
            this.body = caller;
        })
    }

    /// Builds a Map that has not been built, if this parameter is used as more than its fields.
    pub(super) fn fit(&mut self, parameter: NodeId, val: Val<'a>) -> Val<'a> {
        let escapes = self.declared(parameter).is_some_and(|(_, variable)| variable.escapes);
        if escapes && matches!(val, Val::Fields(..)) { Val::Variable(self.temp(val)) } else { val }
    }

    /// Settles where an inlined body leaves its result. Its caller's test must stay outside the body's handlers.
    pub(super) fn with_exit(
        &mut self,
        want: Want,
        catches: bool,
        emit: impl FnOnce(&mut Self, Want),
    ) -> Val<'a> {
        match want {
            Want::Branch { .. } if catches => {
                self.build(want, |this, result| emit(this, Want::fresh(result)))
            }
            _ => self.joined(want, emit),
        }
    }

    /// Makes the current body that of a call made at `site`. The caller restores it.
    pub(super) fn enter(&mut self, callee: FunctionName<'a>, call: Site) {
        self.body.frame = self.code.enter(InlineFrame { callee, call, start: u32::MAX }, true);
        self.body.first_loop = self.loops.len();
        self.body.depth += 1;
        self.inliner.deepest = self.inliner.deepest.max(self.body.depth);
    }

    pub(super) fn inlined_block(&mut self, block: NodeId, want: Want) {
        let end = self.code.label();
        self.body.exit = (want, end);
        self.block(block, want);
        self.code.place(end);
    }

    /// The site of the same call, inside a builtin that has no frame of its own.
    pub(super) fn within(&mut self, builtin: hhy_format::Builtin, call: Site) -> Site {
        Site { frame: self.builtin_frame(builtin, call, false), ..call }
    }

    /// Marks a call of a builtin that has no instruction, so that a profile can count it.
    pub(super) fn mark_call(&mut self, builtin: hhy_format::Builtin, call: Site) {
        self.builtin_frame(builtin, call, true);
    }

    fn builtin_frame(&mut self, builtin: hhy_format::Builtin, call: Site, counts: bool) -> u32 {
        let callee = FunctionName {
            kind: FrameKind::Builtin,
            name: builtin.name(),
            module: self.body.function.module,
            pos: Site::NOWHERE.pos,
        };
        self.code.enter(InlineFrame { callee, call, start: u32::MAX }, counts)
    }
}
