//! The terminals of fused pipelines.

use super::kernels::Consumer;
use super::values::Operand;
use super::{Emitter, Val, Want};
use crate::assemble::Reg;
use crate::constant::Const;
use crate::resolve::{Pipeline, Stage};
use hhy_format::Builtin;
use hhy_format::code::{Fusion, Instr, Op, Site};
use hhy_syntax::ast::{Node, NodeId};

impl<'a> Emitter<'a> {
    pub(super) fn closed_pipeline(&mut self, pipeline: &Pipeline, want: Want) -> Val<'a> {
        let Some(terminal) = pipeline.terminal else {
            unreachable!("only `for` and `flat_map` take an open pipeline")
        };
        self.build(want, |this, result| {
            let opened = this.open_pipeline(pipeline);
            let (at, done) =
                (this.within(terminal.builtin, this.call_parts(terminal.node).2), this.code.label());
            match terminal.builtin {
                Builtin::Collect => this.windowed(Instr::new(Op::MakeList, result, 0, 0), 0, at),
                Builtin::Count | Builtin::Sum => this.load(result, Val::Const(Const::Int(0))),
                Builtin::Any | Builtin::All => {
                    this.load(result, Val::Const(Const::Bool(terminal.builtin == Builtin::All)))
                }
                _ if matches!(opened.argument, Some(Val::Fields(..))) => {}
                _ => this.load(result, opened.argument.unwrap_or(Val::NULL)),
            }
            let has_index = terminal.builtin == Builtin::Reduce && this.reads_index(terminal);
            let index = has_index.then(|| this.temp(Val::Const(Const::Int(0))));
            let total = opened
                .argument
                .filter(|start| matches!(start, Val::Fields(..)))
                .unwrap_or(Val::Variable(result));
            let fusion = if this.kernel(&opened, Consumer::Terminal(terminal, total), at) {
                Fusion::Kernel
            } else {
                Fusion::Loop
            };
            this.note(terminal.node, fusion, opened.len());
            this.drive(&opened, at, &mut |this, item| {
                let (mark, goes_on) = (this.top, this.code.label());
                match terminal.builtin {
                    Builtin::First => {
                        this.load(result, item);
                        this.jump(done);
                    }
                    Builtin::Any | Builtin::All => {
                        let (stop_at, item) =
                            (terminal.builtin == Builtin::Any, this.fit_stage(terminal, item));
                        this.apply(
                            terminal,
                            item,
                            at,
                            Want::Branch { on: !stop_at, target: goes_on, site: at },
                        );
                        this.load(result, Val::Const(Const::Bool(stop_at)));
                        this.jump(done);
                    }
                    Builtin::Reduce => this.reduce_step(terminal, total, index, item, at),
                    _ => this.accumulate(terminal, result, item, at),
                }
                this.code.place(goes_on);
                this.top = mark;
            });
            this.code.place(done);
            this.load(result, total);
            this.close_sources(result.into());
        })
    }

    /// Whether the function of `reduce` may look at `index`.
    fn reads_index(&self, terminal: Stage) -> bool {
        let Some((parameter, block, ..)) = self.fused_closure(terminal) else { return true };
        let ast = self.body.ast;
        let is_index = |node: &Node| matches!(*node, Node::Member { name, .. } if ast.text(name) == "index");
        self.declared(parameter).is_none_or(|(_, variable)| variable.escapes)
            || parameter > block
            || ast.nodes()[parameter.0 as usize..block.0 as usize].iter().any(is_index)
    }

    /// Evaluates the start of a `reduce` field by field, if it and each result are Map literals with the same keys.
    pub(super) fn unbuilt_accumulator(&mut self, stage: Stage) -> Option<Val<'a>> {
        let ast = self.body.ast;
        let entries = self.unbuilt_entries(stage.argument.filter(|_| stage.builtin == Builtin::Reduce)?)?;
        let (parameter, block, ..) = self.fused_closure(stage)?;
        self.declared(parameter).filter(|(_, variable)| !variable.escapes && !entries.is_empty())?;
        let keys = |entries: &'a [NodeId]| entries.iter().map(|&entry| self.entry(entry).0);
        let mut results = vec![block];
        for node in &ast.nodes()[parameter.0 as usize..block.0 as usize] {
            if let Node::Return(value) = *node {
                results.push(value?);
            }
        }
        while let Some(result) = results.pop() {
            match ast.node(result) {
                Node::Return(_) => {}
                Node::Block(items) => results.push(*ast.list(items).last()?),
                Node::Arm { body, .. } => results.push(body),
                Node::If { arms, otherwise } => results.extend(ast.list(arms).iter().chain([&otherwise])),
                Node::Member { object, name } => {
                    (ast.text(name) == "acc"
                        && self.body.facts.binding(object) == self.body.facts.binding(parameter))
                    .then_some(())?;
                }
                _ => keys(self.unbuilt_entries(result)?).eq(keys(entries)).then_some(())?,
            }
        }
        let field = |&entry: &NodeId| {
            let (key, value) = self.entry(entry);
            (ast.text(key), Val::Variable(self.push(Operand::Node(value))))
        };
        let fields: Vec<_> = entries.iter().map(field).collect();
        Some(self.add_fields(fields))
    }

    fn reduce_step(&mut self, terminal: Stage, total: Val<'a>, index: Option<Reg>, item: Val<'a>, at: Site) {
        let state = self.add_fields([
            ("acc", total),
            ("item", item),
            ("index", index.map_or(Val::NULL, Val::Variable)),
        ]);
        let want = match total {
            Val::Fields(start, end) => Want::Fields(start, end),
            _ => Want::assign(self.register(total)),
        };
        let state = self.fit_stage(terminal, state);
        self.apply(terminal, state, at, want);
        index.into_iter().for_each(|index| self.op_at(Op::AddInt, index, index, 1, at));
    }

    fn accumulate(&mut self, terminal: Stage, result: Reg, item: Val<'a>, at: Site) {
        match terminal.builtin {
            Builtin::Count => self.op_at(Op::AddInt, result, result, 1, at),
            Builtin::Last => self.load(result, item),
            Builtin::ForEach => {
                let item = self.fit_stage(terminal, item);
                self.apply(terminal, item, at, Want::Nothing);
            }
            builtin => {
                let item = self.register(item);
                match builtin {
                    Builtin::Collect => self.op_at(Op::Append, result, 0, item, at),
                    Builtin::Sum => self.op_at(Op::Sum, result, item, 0, at),
                    _ => self.op_at(Op::Extreme, result, item, (builtin == Builtin::Max).into(), at),
                }
            }
        }
    }
}
