//! The stages and terminals of a pipeline, as a kernel's steps.

use super::{Builder, Consumer, Held};
use crate::emit::Val;
use crate::emit::pipelines::Opened;
use crate::resolve::{Binding, Source, Stage};
use hhy_format::Builtin;
use hhy_format::kernel::{KernelOp, KernelType};
use hhy_syntax::ast::NodeId;

impl<'a> Builder<'_, 'a> {
    pub(super) fn pipeline(
        &mut self,
        pipeline: &Opened,
        item: Held<'a>,
        consumer: Consumer<'a>,
    ) -> Option<()> {
        let (stages, distinct) = match pipeline.stages.split_last() {
            Some((&(stage, state), others)) if stage.builtin == Builtin::Distinct => (others, Some(state)),
            _ => (&pipeline.stages[..], None),
        };
        let item = stages.iter().try_fold(item, |item, &(stage, _)| self.stage(stage, item, 0))?;
        let (terminal, total) = match consumer {
            Consumer::Terminal(terminal, total) => (terminal, total),
            Consumer::For { variable, body } => {
                return distinct.is_none().then(|| self.for_loop(variable, item, body))?;
            }
        };
        let op = match (terminal.builtin, distinct) {
            (Builtin::Collect, _) => KernelOp::Collect,
            (Builtin::Count, _) => KernelOp::Count,
            (_, Some(_)) => return None,
            (Builtin::Sum, _) => KernelOp::Sum,
            (Builtin::Min, _) => KernelOp::Min,
            (Builtin::Max, _) => KernelOp::Max,
            (Builtin::Reduce, _) => return self.reduce(terminal, item, total),
            _ => return self.search(terminal, item),
        };
        let Val::Variable(result) = total else { return None };
        if !op.is_barrier() {
            self.fold(op, result, None, |this| this.load(&item))?;
            return self.push(KernelOp::End, 0);
        }
        match (op, distinct) {
            (KernelOp::Count, None) => self.push(KernelOp::Int, 0)?,
            _ => self.load(&item)?,
        }
        distinct.map_or(Some(()), |state| self.push(KernelOp::Distinct, state.into()))?;
        self.push(op, result.into())
    }

    /// Gives the stage's item. The `outer` locals belong to closures around it.
    fn stage(&mut self, stage: Stage, item: Held<'a>, outer: u64) -> Option<Held<'a>> {
        let item = match stage.builtin {
            Builtin::Map => self.map(stage, item)?,
            Builtin::FlatMap => self.flat_map(stage, item)?,
            Builtin::Where => (self.call_stage(stage, item.clone())? == KernelType::Bool).then_some(item)?,
            _ => return None,
        };
        self.locals = outer | item.locals();
        if stage.builtin == Builtin::Where {
            self.push(KernelOp::Filter, self.locals)?;
        }
        Some(item)
    }

    fn search(&mut self, terminal: Stage, item: Held<'a>) -> Option<()> {
        match terminal.builtin {
            Builtin::Any | Builtin::All => {
                (self.call_stage(terminal, item)? == KernelType::Bool).then_some(())?
            }
            Builtin::First => self.push(KernelOp::True, 0)?,
            _ => return None,
        }
        if terminal.builtin == Builtin::All {
            self.apply(KernelOp::Not)?;
        }
        self.push(KernelOp::Search, 0)
    }

    /// Runs the declarations of a stage's closure, and gives the item that follows them.
    fn open_closure(&mut self, stage: Stage, item: Held<'a>) -> Option<NodeId> {
        let (parameter, block, ..) = self.emitter.fused_closure(stage)?;
        let (&last, others) = self.emitter.body.ast.items(block).split_last()?;
        self.bind(parameter, item)?;
        others.iter().try_for_each(|&item| self.declaration(item)).map(|()| last)
    }

    fn map(&mut self, stage: Stage, item: Held<'a>) -> Option<Held<'a>> {
        let Some(entries) =
            self.emitter.sole_result(stage).and_then(|(.., last)| self.emitter.unbuilt_entries(last))
        else {
            (self.call_stage(stage, item)? == KernelType::Number).then_some(())?;
            return self.store().map(Held::Local);
        };
        self.open_closure(stage, item)?;
        let field = |&entry: &NodeId| {
            let (key, value) = self.emitter.entry(entry);
            Some((self.emitter.body.ast.text(key), self.named(value)?))
        };
        entries.iter().map(field).collect::<Option<_>>().map(Held::Fields)
    }

    /// For a closure that streams a Range.
    fn flat_map(&mut self, stage: Stage, item: Held<'a>) -> Option<Held<'a>> {
        let (facts, last) = (self.emitter.body.facts, self.open_closure(stage, item)?);
        let Binding::OpenPipeline(index) = facts.binding(last) else { return None };
        let inner = &facts.pipelines[index as usize];
        let (Source::Collection { collection, .. }, outer) = (inner.source, self.locals) else { return None };
        let item = self.expand(collection)?;
        inner.stages.iter().try_fold(item, |item, &stage| self.stage(stage, item, outer))
    }

    /// Makes an item of each Int in a Range that is written out.
    pub(super) fn expand(&mut self, range: NodeId) -> Option<Held<'a>> {
        let (bounds, _) = self.emitter.written_range(range)?;
        bounds.into_iter().try_for_each(|bound| self.number(bound))?;
        self.locals &= !std::mem::take(&mut self.bools);
        self.push(KernelOp::Expand, self.locals)?;
        self.store().map(Held::Local)
    }

    fn call_stage(&mut self, stage: Stage, item: Held<'a>) -> Option<KernelType> {
        let Some((parameter, block, ..)) = self.emitter.fused_closure(stage) else {
            return self.call(self.emitter.static_callee(stage.function?)?, vec![item]);
        };
        self.bind(parameter, item)?;
        self.items(self.emitter.body.ast.items(block), false)
    }
}
