//! Fused pipelines: the source becomes a loop, and each stage hands its item to the code of the next.

use super::loops::Cursor;
use super::values::Operand;
use super::{Emitter, Val, Want};
use crate::assemble::Reg;
use crate::constant::Const;
use crate::resolve::{Binding, Pipeline, Source, Stage};
use hhy_format::Builtin;
use hhy_format::code::{Collector, FrameKind, FunctionName, Fusion, IterMode, Op, PipelineNote, Site};
use hhy_format::contract::flag;
use hhy_syntax::ast::{BinaryOp, Node, NodeId};

/// A pipeline whose arguments have been evaluated and checked.
pub struct Opened<'a> {
    pub cursor: Cursor,
    /// Each lazy stage, and the register of its count or collector.
    pub stages: Vec<(Stage, Reg)>,
    /// The terminal's argument.
    pub argument: Option<Val<'a>>,
}

impl Opened<'_> {
    pub fn len(&self) -> usize {
        self.stages.len()
    }
}

pub type Sink<'s, 'a> = &'s mut dyn FnMut(&mut Emitter<'a>, Val<'a>);

fn reads_everything(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(builtin, Collect | Count | Last | Sum | Min | Max | Reduce | SortBy | GroupBy)
}

impl<'a> Emitter<'a> {
    pub(super) fn note(&mut self, consumer: NodeId, fusion: Fusion, stages: usize) {
        let (module, pos) = (self.body.function.module, self.body.ast.pos(consumer));
        self.code.notes.push(PipelineNote { module, pos, fusion, stages: stages as u32 });
    }

    /// Makes every check that calling the stages would, in the same order.
    pub(super) fn open_pipeline(&mut self, pipeline: &Pipeline) -> Opened<'a> {
        let (mut cursor, mut unclaimed) = match pipeline.source {
            Source::Collection { collection, call } => {
                self.mark_call(Builtin::Stream, self.call_parts(call).2);
                (self.cursor(collection, IterMode::Collection, self.call_parts(call).2), None)
            }
            Source::Stream(stream) => {
                let stream = self.push(Operand::Node(stream));
                (Cursor::Iterator(stream), Some(stream))
            }
        };
        let mut may_be_unbounded = unclaimed.is_some();
        let (mut stages, mut last_argument) = (Vec::new(), None);
        for &stage in pipeline.stages.iter().chain(&pipeline.terminal) {
            let (builtin, site) = (stage.builtin, self.call_parts(stage.node).2);
            self.mark_call(builtin, site);
            let unbuilt = self.unbuilt_accumulator(stage);
            let argument = stage
                .argument
                .filter(|_| unbuilt.is_none())
                .map(|argument| self.push(Operand::Node(argument)));
            if let Some(stream) = unclaimed {
                self.require(Op::RequireStream, stream, builtin, site);
            }
            if let (Builtin::Take | Builtin::Skip, Some(count)) = (builtin, argument) {
                self.require(Op::RequireCount, count, builtin, site);
            }
            if let (Cursor::Iterator(input), true) = (cursor, may_be_unbounded && reads_everything(builtin)) {
                self.require(Op::RequireBounded, input, builtin, site);
            }
            may_be_unbounded &= builtin != Builtin::Take;
            if let Some(stream) = unclaimed.take() {
                let site = self.within(builtin, site);
                cursor = self.start_iterator(stream, IterMode::Stream, site);
            }
            let collector = match builtin {
                Builtin::Distinct => Some(Collector::Distinct),
                Builtin::SortBy => Some(Collector::Sort),
                Builtin::GroupBy => Some(Collector::Group),
                _ => None,
            };
            let state = collector.map(|collector| {
                let state = argument.unwrap_or_else(|| self.temp(Val::NULL));
                self.op_at(Op::MakeCollector, state, state, collector as u16, site);
                state
            });
            last_argument = unbuilt.or(argument.map(Val::Temp));
            if builtin.contract().has(flag::LAZY) {
                stages.push((stage, state.or(argument).unwrap_or_default()));
            }
        }
        Opened { cursor, stages, argument: last_argument }
    }

    /// Sends each item to `sink`. Errors of the stages themselves are at the `consumer`.
    pub(super) fn drive(&mut self, pipeline: &Opened, consumer: Site, sink: Sink<'_, 'a>) {
        self.flow(pipeline.cursor, &pipeline.stages, consumer, sink);
    }

    fn flow(&mut self, cursor: Cursor, stages: &[(Stage, Reg)], at: Site, sink: Sink<'_, 'a>) {
        let Some((&(stage, state), upstream)) = stages.split_last() else {
            return self.iterate(cursor, true, at, sink);
        };
        let (zero, count) = (Val::Const(Const::Int(0)), Val::Variable(state));
        match stage.builtin {
            Builtin::Take => {
                let done = self.code.label();
                self.op_at(Op::Poll, 0, 0, 0, at);
                self.compare(BinaryOp::LessEqual, [count, zero], true, done, at);
                self.flow(cursor, upstream, at, &mut |this, item| {
                    sink(this, item);
                    this.op_at(Op::SubtractInt, state, state, 1, at);
                    this.compare(BinaryOp::LessEqual, [count, zero], true, done, at);
                });
                self.code.place(done);
            }
            Builtin::SortBy | Builtin::GroupBy => {
                self.flow(cursor, upstream, at, &mut |this, item| {
                    let item = this.fit_stage(stage, item);
                    let key = this.apply(stage, item, at, Want::Any);
                    let [key, item] = [key, item].map(|val| this.register(val));
                    this.op_at(Op::Collect, state, key, item, at);
                });
                self.op_at(Op::FinishCollector, state, 0, 0, at);
                let mark = self.top;
                let results = self.start_iterator(state, IterMode::Collection, at);
                self.iterate(results, true, at, sink);
                self.top = mark;
            }
            _ => {
                self.flow(cursor, upstream, at, &mut |this, item| this.pass_on(stage, state, item, at, sink))
            }
        }
    }

    /// A stage that deals with each item as it comes.
    fn pass_on(&mut self, stage: Stage, state: Reg, item: Val<'a>, at: Site, sink: Sink<'_, 'a>) {
        let (mark, dropped) = (self.top, self.code.label());
        let mut item = self.fit_stage(stage, item);
        match stage.builtin {
            Builtin::Map => item = self.map_item(stage, item, at),
            Builtin::Where => {
                _ = self.apply(stage, item, at, Want::Branch { on: false, target: dropped, site: at })
            }
            Builtin::Inspect => _ = self.apply(stage, item, at, Want::Nothing),
            Builtin::Distinct => {
                let key = self.register(item);
                self.jump_if(Op::JumpIfNew, [state, key], false, dropped, at);
            }
            Builtin::Skip => {
                let passes = self.code.label();
                self.compare(
                    BinaryOp::LessEqual,
                    [Val::Variable(state), Val::Const(Const::Int(0))],
                    true,
                    passes,
                    at,
                );
                self.op_at(Op::SubtractInt, state, state, 1, at);
                self.jump(dropped);
                self.code.place(passes);
            }
            _ => self.flatten(stage, item, at, sink),
        }
        if stage.builtin != Builtin::FlatMap {
            sink(self, item);
        }
        self.code.place(dropped);
        self.top = mark;
    }

    /// The parameter and block of a stage's closure, and whether it has a `return` and a handler.
    pub(super) fn fused_closure(&self, stage: Stage) -> Option<(NodeId, NodeId, bool, bool)> {
        match (self.body.ast.node(stage.function?), self.body.facts.binding(stage.function?)) {
            (Node::Closure { parameter, body }, Binding::Fused { returns, catches }) => {
                Some((parameter, body, returns, catches))
            }
            _ => None,
        }
    }

    pub(super) fn fit_stage(&mut self, stage: Stage, item: Val<'a>) -> Val<'a> {
        match self.fused_closure(stage) {
            Some((parameter, ..)) => self.fit(parameter, item),
            None => item,
        }
    }

    /// Runs `emit` inside a call of the stage's closure.
    fn in_closure<T>(
        &mut self,
        stage: Stage,
        parameter: NodeId,
        item: Val<'a>,
        at: Site,
        emit: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.body;
        let kind = if stage.builtin.contract().has(flag::LAZY) {
            FrameKind::HiddenClosure
        } else {
            FrameKind::Closure
        };
        let pos = stage.function.map_or(at.pos, |closure| outer.ast.pos(closure));
        self.enter(FunctionName { kind, name: "", module: outer.function.module, pos }, at);
        self.bind(parameter, item);
        let result = emit(self);
        self.body = outer;
        result
    }

    /// Calls a stage's function on an item that was fitted to it.
    pub(super) fn apply(&mut self, stage: Stage, item: Val<'a>, at: Site, want: Want) -> Val<'a> {
        match (self.fused_closure(stage), stage.function.and_then(|name| self.static_callee(name))) {
            (Some((parameter, block, _, catches)), _) => self.with_exit(want, catches, |this, want| {
                this.in_closure(stage, parameter, item, at, |this| this.inlined_block(block, want));
            }),
            (None, Some(callee)) => self.call_static(callee, &[Operand::Val(item)], at, want),
            (None, None) => unreachable!("the resolver fuses only known functions"),
        }
    }

    /// The last item of a stage's closure, if that is the only way out of it.
    pub(super) fn sole_result(&self, stage: Stage) -> Option<(NodeId, NodeId, NodeId)> {
        let (parameter, block, returns, _) = self.fused_closure(stage)?;
        self.body.ast.items(block).last().filter(|_| !returns).map(|&last| (parameter, block, last))
    }

    fn map_item(&mut self, stage: Stage, item: Val<'a>, at: Site) -> Val<'a> {
        let Some((parameter, block, last)) = self.sole_result(stage) else {
            let result = self.allocate();
            self.apply(stage, item, at, Want::fresh(result));
            return Val::Variable(result);
        };
        // The closure's variables keep their registers, so its result may stay where it is.
        self.in_closure(stage, parameter, item, at, |this| {
            this.block_but_last(block);
            match this.unbuilt_entries(last) {
                Some(entries) => this.unbuilt_fields(entries),
                None => this.pinned(last),
            }
        })
    }

    fn flatten(&mut self, stage: Stage, item: Val<'a>, at: Site, sink: Sink<'_, 'a>) {
        if let Some((parameter, block, last)) = self.sole_result(stage)
            && let Binding::OpenPipeline(index) = self.body.facts.binding(last)
        {
            let pipeline = &self.body.facts.pipelines[index as usize];
            let inner = self.in_closure(stage, parameter, item, at, |this| {
                this.block_but_last(block);
                this.open_pipeline(pipeline)
            });
            return self.drive(&inner, at, sink);
        }
        let stream = self.allocate();
        self.apply(stage, item, at, Want::fresh(stream));
        let inner = self.start_iterator(stream, IterMode::Inner, at);
        self.iterate(inner, true, at, sink);
    }
}
