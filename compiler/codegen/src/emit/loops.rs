//! `while`, `for`, and the loop over a source that fused pipelines share with `for`.

use super::kernels::Consumer;
use super::pipelines::Opened;
use super::values::Operand;
use super::{Emitter, Val, Want};
use crate::assemble::{Label, Reg, Scratch};
use crate::resolve::Binding;
use hhy_format::code::{Fusion, Instr, IterMode, Op, Site, bit};
use hhy_format::kernel::FEWEST_ITEMS;
use hhy_format::{Builtin, Construct, Mistake};
use hhy_syntax::ast::{Node, NodeId, UnaryOp};

#[derive(Clone, Copy)]
pub struct Loop {
    next: Label,
    end: Label,
    /// Holds the value of the last pass, if that is wanted.
    result: Option<Reg>,
}

/// A source that is ready to be looped over.
#[derive(Clone, Copy)]
pub enum Cursor {
    Range { counter: Reg, end: Reg },
    Iterator(Reg),
}

impl<'a> Emitter<'a> {
    /// Emits a loop statement, whose passes `emit` makes with `pass`.
    fn loop_statement(&mut self, want: Want, emit: impl FnOnce(&mut Self, Loop)) {
        let (mark, end) = (self.top, self.code.label());
        let result = (!matches!(want, Want::Nothing)).then(|| self.temp(Val::NULL));
        emit(self, Loop { next: end, end, result });
        self.code.place(end);
        self.deliver(result.map_or(Val::NULL, Val::Temp), want);
        self.top = mark;
    }

    fn pass(&mut self, this_loop: Loop, body: NodeId) {
        let next = self.code.label();
        self.loops.push(Loop { next, ..this_loop });
        self.block(body, this_loop.result.map_or(Want::Nothing, Want::fresh));
        self.loops.pop();
        self.code.place(next);
    }

    pub(super) fn leave_iteration(&mut self, node: NodeId) {
        let is_break = self.body.ast.node(node) == Node::Break;
        let Some(&Loop { next, end, result }) = self.loops[self.body.first_loop..].last() else {
            let site = self.site(node, if is_break { Construct::Break } else { Construct::Continue });
            return self.raise(Mistake::LoopControlOutsideLoop, site);
        };
        result.into_iter().for_each(|result| self.load(result, Val::NULL));
        self.jump(if is_break { end } else { next });
    }

    pub(super) fn while_loop(&mut self, node: NodeId, condition: NodeId, body: NodeId, want: Want) {
        let site = self.site(node, Construct::While);
        self.loop_statement(want, |this, this_loop| {
            let head = this.code.here();
            this.inliner.loop_depth += 1;
            this.value(condition, Want::Branch { on: false, target: this_loop.end, site });
            this.pass(this_loop, body);
            this.inliner.loop_depth -= 1;
            this.code.push_jump(Instr::new(Op::Loop, 0, 0, 0), head, site);
        });
    }

    pub(super) fn for_loop(
        &mut self,
        node: NodeId,
        variable: NodeId,
        iterable: NodeId,
        body: NodeId,
        want: Want,
    ) {
        let (site, mark) = (self.site(node, Construct::For), self.top);
        self.loop_statement(want, |this, this_loop| {
            let mut pass = |this: &mut Self, item| {
                let item = this.fit(variable, item);
                this.bind(variable, item);
                this.pass(this_loop, body);
            };
            let consumer = Consumer::For { variable, body };
            let may_have_kernel = this_loop.result.is_none() && !this.is_short(iterable);
            if let Binding::OpenPipeline(index) = this.body.facts.binding(iterable) {
                let pipeline = this.open_pipeline(&this.body.facts.pipelines[index as usize]);
                let has_kernel = may_have_kernel && this.kernel(&pipeline, consumer, site);
                this.note(node, if has_kernel { Fusion::Kernel } else { Fusion::Loop }, pipeline.len());
                this.drive(&pipeline, site, &mut pass);
            } else {
                let cursor = this.cursor(iterable, IterMode::For, site);
                if may_have_kernel {
                    this.kernel(&Opened { cursor, stages: Vec::new(), argument: None }, consumer, site);
                }
                this.iterate(cursor, false, site, &mut pass);
            }
        });
        self.close_sources(mark);
    }

    /// Liveness closes a Stream that is left early, except in the registers that it does not follow.
    pub(super) fn close_sources(&mut self, mark: usize) {
        const NEARBY: usize = 8;
        for register in
            (mark + 1..self.registers.min(mark + NEARBY)).filter(|&it| it >= Scratch::FOLLOWED_REGISTERS)
        {
            self.load(register as Reg, Val::NULL);
        }
    }

    /// The bounds of a Range that is written out, and the call if that is of `range`.
    pub(super) fn written_range(&self, node: NodeId) -> Option<([NodeId; 2], Option<Site>)> {
        match (self.body.ast.node(node), self.builtin_call(node)) {
            (Node::Range(start, end), _) => Some(([start, end], None)),
            (_, Some((Builtin::Range, bounds, call))) => match bounds[..] {
                [Operand::Node(start), Operand::Node(end)] => Some(([start, end], Some(call))),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether a source is plainly too short for a kernel to be run.
    fn is_short(&self, iterable: NodeId) -> bool {
        let ast = self.body.ast;
        let literal = |bound| match ast.node(bound) {
            Node::Int(int) => Some(int),
            Node::Unary(UnaryOp::Negate, size) if let Node::Int(int) = ast.node(size) => int.checked_neg(),
            _ => None,
        };
        let bounds = self.written_range(iterable).map(|(bounds, _)| bounds.map(literal));
        matches!(bounds, Some([Some(start), Some(end)]) if end.saturating_sub(start) < FEWEST_ITEMS as i64)
    }

    /// Evaluates what a loop runs over. A Range that is written out is never made.
    pub(super) fn cursor(&mut self, iterable: NodeId, mode: IterMode, site: Site) -> Cursor {
        let Some((bounds, call)) = self.written_range(iterable) else {
            let source = self.push(Operand::Node(iterable));
            return self.start_iterator(source, mode, site);
        };
        call.into_iter().for_each(|call| self.mark_call(Builtin::Range, call));
        let [counter, end] = bounds.map(|bound| self.push(Operand::Node(bound)));
        match call {
            Some(call) => [counter, end]
                .into_iter()
                .for_each(|bound| self.require(Op::RequireCount, bound, Builtin::Range, call)),
            None => self.op_at(Op::CheckRange, counter, end, 0, self.site(iterable, Construct::Range)),
        }
        Cursor::Range { counter, end }
    }

    pub(super) fn require(&mut self, op: Op, register: Reg, builtin: Builtin, site: Site) {
        self.op_at(op, register, self.program.callable(builtin), 0, site);
    }

    pub(super) fn start_iterator(&mut self, source: Reg, mode: IterMode, site: Site) -> Cursor {
        let iterator = if usize::from(source) + 1 == self.top { source } else { self.allocate() };
        self.allocate();
        self.op_at(Op::IterStart, iterator, source, mode as u16, site);
        Cursor::Iterator(iterator)
    }

    /// Runs `each` on every item. If the loop stands for `pulls` of a Stream, it is a check point as they are.
    pub(super) fn iterate(
        &mut self,
        cursor: Cursor,
        pulls: bool,
        site: Site,
        each: &mut dyn FnMut(&mut Self, Val<'a>),
    ) {
        let (mark, skip) = (self.top, self.code.label());
        if pulls {
            self.op_at(Op::Poll, 0, 0, 0, site);
        }
        let (item, step) = match cursor {
            Cursor::Range { counter, end } => {
                self.jump_if(Op::JumpIfLess, [counter, end], false, skip, site);
                (counter, Instr::new(Op::RangeLoop, counter, end, 0))
            }
            Cursor::Iterator(iterator) => {
                self.jump(skip);
                let item = self.allocate();
                (item, Instr::new(Op::IterNext, iterator, item, 0))
            }
        };
        let head = self.code.here();
        self.inliner.loop_depth += 1;
        each(self, Val::Variable(item));
        self.inliner.loop_depth -= 1;
        let before_step = self.code.here();
        self.code.push_jump(
            self.with_depth(Instr { x: if pulls { bit::PULL } else { 0 }, ..step }),
            head,
            site,
        );
        match cursor {
            Cursor::Range { .. } => self.code.place(skip),
            Cursor::Iterator(_) => self.code.place_with(skip, before_step),
        }
        self.top = mark;
    }
}
