//! Blocks, declarations, `if`, `try` and `return`.

use super::{Emitter, Val, Want};
use hhy_format::Construct;
use hhy_format::code::Op;
use hhy_syntax::ast::{Node, NodeId};

impl<'a> Emitter<'a> {
    /// `want` is not `Any`.
    pub(super) fn block(&mut self, block: NodeId, want: Want) {
        let mark = self.top;
        match self.block_but_last(block) {
            Some(last) => self.value(last, want),
            None => self.deliver(Val::NULL, want),
        };
        self.top = mark;
    }

    /// Opens a block, whose variables stay in their registers, and gives its last item.
    pub(super) fn block_but_last(&mut self, block: NodeId) -> Option<NodeId> {
        self.open_scope(block);
        let items = self.body.ast.items(block);
        for &[item, next] in items.array_windows() {
            if self.update_before_store(item, next).is_none() {
                self.value(item, Want::Nothing);
            }
        }
        items.last().copied()
    }

    /// `want` is not `Any`.
    pub(super) fn statement(&mut self, node: NodeId, want: Want) -> Val<'a> {
        let (ast, mark) = (self.body.ast, self.top);
        match ast.node(node) {
            Node::Let { name, value, .. } => {
                let val = self.unbuilt_map(name, value, want).unwrap_or_else(|| self.pinned(value));
                let val = self.fit(name, val);
                self.declare(name, val, mark, self.site(node, Construct::LetDecl), want);
            }
            Node::Fn { names, .. } => {
                let function = match self.closure(node, Want::Any) {
                    Val::Temp(register) => Val::Variable(register),
                    function => function,
                };
                self.declare(ast.list(names)[0], function, mark, self.site(node, Construct::FnDecl), want);
            }
            Node::Export(declaration) => return self.statement(declaration, want),
            Node::If { arms, otherwise } => self.choose(ast.list(arms), otherwise, want),
            Node::For { variable, iterable, body } => self.for_loop(node, variable, iterable, body, want),
            Node::While { condition, body } => self.while_loop(node, condition, body, want),
            Node::Try { body, variable, handler } => self.try_catch(body, variable, handler, want),
            Node::Break | Node::Continue => self.leave_iteration(node),
            Node::Return(value) => {
                let (want, end) = self.body.exit;
                match value {
                    Some(value) => self.value(value, want),
                    None => self.deliver(Val::NULL, want),
                };
                self.jump(end);
            }
            _ => self.import(node, want),
        }
        Val::NULL
    }

    /// The fields of a Map literal, if the variable that it initializes is only read from.
    fn unbuilt_map(&mut self, name: NodeId, value: NodeId, want: Want) -> Option<Val<'a>> {
        let entries = self.unbuilt_entries(value).filter(|_| matches!(want, Want::Nothing))?;
        self.declared(name).filter(|(_, it)| !(it.escapes || it.is_mutable || it.is_global || it.is_late))?;
        Some(self.unbuilt_fields(entries))
    }

    fn choose(&mut self, arms: &[NodeId], otherwise: NodeId, want: Want) {
        let end = self.code.label();
        for &arm in arms {
            let Node::Arm { condition, body } = self.body.ast.node(arm) else {
                unreachable!("an `if` holds arms")
            };
            let next = self.code.label();
            self.value(
                condition,
                Want::Branch { on: false, target: next, site: self.site(arm, Construct::If) },
            );
            self.block(body, want);
            self.jump(end);
            self.code.place(next);
        }
        self.block(otherwise, want);
        self.code.place(end);
    }

    fn try_catch(&mut self, body: NodeId, variable: NodeId, handler: NodeId, want: Want) {
        let (error, end) = (self.allocate(), self.code.label());
        let failed = self.code.begin_try(error, false);
        self.block(body, want);
        self.code.end_try();
        self.jump(end);
        self.code.place(failed);
        self.bind(variable, Val::Variable(error));
        self.block(handler, want);
        self.code.place(end);
        self.top -= 1;
    }

    pub(super) fn attempt(&mut self, block: NodeId, want: Want) -> Val<'a> {
        self.build(want, |this, result| {
            let (failed, end) = (this.code.begin_try(result, false), this.code.label());
            this.block(block, Want::fresh(result));
            this.code.end_try();
            this.op(Op::MakeResult, result, result, 1);
            this.jump(end);
            this.code.place(failed);
            this.op(Op::MakeResult, result, result, 0);
            this.code.place(end);
        })
    }
}
