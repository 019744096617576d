//! The terminals of fused pipelines.

use super::{Emitter, Val, Want};
use crate::assemble::Reg;
use crate::constant::Const;
use crate::resolve::{Pipeline, Stage};
use hhy_format::Builtin;
use hhy_format::code::{Fusion, Instr, Op, Site};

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
                _ => this.load(result, opened.argument.map_or(Val::NULL, Val::Temp)),
            }
            let index = opened.argument.filter(|_| this.reads_index(terminal));
            index.into_iter().for_each(|index| this.load(index, Val::Const(Const::Int(0))));
            let fusion = if this.kernel(&opened, terminal, result) { Fusion::Kernel } else { Fusion::Loop };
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
                    _ => this.accumulate(terminal, result, index, item, at),
                }
                this.code.place(goes_on);
                this.top = mark;
            });
            this.code.place(done);
            this.close_sources(result.into());
        })
    }

    /// Whether the function of `reduce` may look at `index`.
    fn reads_index(&self, terminal: Stage) -> bool {
        let Some((parameter, block, ..)) = self.fused_closure(terminal) else { return true };
        let ast = self.body.ast;
        let is_index = |node: &hhy_syntax::ast::Node| matches!(*node, hhy_syntax::ast::Node::Member { name, .. } if ast.text(name) == "index");
        self.declared(parameter).is_none_or(|(_, variable)| variable.escapes)
            || parameter > block
            || ast.nodes()[parameter.0 as usize..block.0 as usize].iter().any(is_index)
    }

    fn accumulate(&mut self, terminal: Stage, result: Reg, index: Option<Reg>, item: Val<'a>, at: Site) {
        match terminal.builtin {
            Builtin::Count => self.op_at(Op::AddInt, result, result, 1, at),
            Builtin::Last => self.load(result, item),
            Builtin::ForEach => {
                let item = self.fit_stage(terminal, item);
                self.apply(terminal, item, at, Want::Nothing);
            }
            Builtin::Reduce => {
                let item = if let Val::Fields(..) = item { Val::Variable(self.temp(item)) } else { item };
                let state = self.add_fields([
                    ("acc", Val::Variable(result)),
                    ("item", item),
                    ("index", index.map_or(Val::NULL, Val::Variable)),
                ]);
                let state = self.fit_stage(terminal, state);
                self.apply(terminal, state, at, Want::assign(result));
                index.into_iter().for_each(|index| self.op_at(Op::AddInt, index, index, 1, at));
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
