//! Calls and pipe stages.

use super::values::Operand;
use super::variables::Place;
use super::{Emitter, Val, Want};
use crate::constant::Const;
use crate::program::FunctionRef;
use crate::resolve::Binding;
use hhy_format::code::{Instr, Op, Site};
use hhy_format::contract::flag;
use hhy_format::{Builtin, Construct, Mistake};
use hhy_syntax::ast::{Node, NodeId, Symbol};
use smallvec::SmallVec;

pub type Arguments<'a> = SmallVec<[Operand<'a>; 4]>;

impl<'a> Emitter<'a> {
    /// The callee and written arguments of a call or stage, and where it is.
    pub(super) fn call_parts(&self, call: NodeId) -> (NodeId, &'a [NodeId], Site) {
        match self.body.ast.node(call) {
            Node::Call { callee, arguments } => {
                (callee, self.body.ast.list(arguments), self.site(call, Construct::Call))
            }
            Node::Member { .. } => (call, &[], self.site(call, Construct::Member)),
            _ => (call, &[], self.site(call, Construct::Identifier)),
        }
    }

    /// The function or builtin that a callee is sure to be.
    pub(super) fn static_callee(&self, callee: NodeId) -> Option<Val<'a>> {
        let place = match (self.body.ast.node(callee), self.body.facts.binding(callee)) {
            (_, Binding::Builtin(Builtin::Asset | Builtin::AssetBytes)) => return None,
            (Node::Name(_), Binding::Builtin(builtin)) => return Some(Val::Builtin(builtin)),
            (Node::Name(_), Binding::Variable(id)) => self.place(id),
            (Node::Member { object, name }, _) => self.known_member(object, self.body.ast.text(name))?,
            _ => return None,
        };
        match place {
            Place::Value(val @ (Val::Function(_) | Val::Builtin(_))) => Some(val),
            _ => None,
        }
    }

    /// The builtin that an expression is sure to call, with its arguments, if it accepts that many.
    pub(super) fn builtin_call(&self, node: NodeId) -> Option<(Builtin, Arguments<'a>, Site)> {
        let (input, call) = match (self.body.ast.node(node), self.body.facts.binding(node)) {
            (Node::Pipe { input, stage }, Binding::None) if !self.is_on_error(stage) => (Some(input), stage),
            (Node::Call { .. }, Binding::None) => (None, node),
            _ => return None,
        };
        let (callee, written, site) = self.call_parts(call);
        let Val::Builtin(builtin) = self.static_callee(callee)? else { return None };
        let arguments: Arguments = input.iter().chain(written).copied().map(Operand::Node).collect();
        builtin.contract().accepts(arguments.len()).then_some((builtin, arguments, site))
    }

    pub(super) fn calls_recursive_function(&self, node: NodeId) -> bool {
        let Node::Call { callee, arguments } = self.body.ast.node(node) else { return false };
        let Some(Val::Function(function)) = self.static_callee(callee) else { return false };
        self.program.modules[function.module as usize].functions[function.id as usize].is_recursive
            && self.arity(function) == self.body.ast.list(arguments).len()
    }

    fn is_on_error(&self, stage: NodeId) -> bool {
        let (callee, arguments, _) = self.call_parts(stage);
        !arguments.is_empty()
            && matches!(self.body.ast.node(callee), Node::Name(name) if self.body.ast.text(name) == "on_error")
    }

    pub(super) fn pipe(&mut self, node: NodeId, input: NodeId, stage: NodeId, want: Want) -> Val<'a> {
        match self.body.facts.binding(node) {
            Binding::Pipeline(index) => {
                return self.closed_pipeline(&self.body.facts.pipelines[index as usize], want);
            }
            Binding::NotFused(fusion) => self.note(stage, fusion, 0),
            _ => {}
        }
        if self.is_on_error(stage) {
            self.on_error(input, stage, want)
        } else {
            self.call(stage, Some(input), want)
        }
    }

    pub(super) fn call(&mut self, call: NodeId, input: Option<NodeId>, want: Want) -> Val<'a> {
        let (callee, written, site) = self.call_parts(call);
        let arguments: Arguments = input.iter().chain(written).copied().map(Operand::Node).collect();
        if let Some(callee) = self.static_callee(callee) {
            return self.call_static(callee, &arguments, site, want);
        }
        self.build(want, |this, window| {
            let [found, end] = [(); 2].map(|()| this.code.label());
            input.into_iter().for_each(|input| _ = this.push(Operand::Node(input)));
            let binding = this.body.facts.binding(callee);
            match this.jump_if_declared(binding, window, found) {
                // Called, this name means the builtin itself and not the Stream that it gives when bare.
                Binding::Builtin(Builtin::Processes) => this.load(window, Val::Builtin(Builtin::Processes)),
                Binding::Builtin(builtin @ (Builtin::Asset | Builtin::AssetBytes))
                    if let (None, &[only]) = (input, written)
                        && let Node::Str(path) = this.body.ast.node(only) =>
                {
                    this.asset(builtin, path, site, Want::fresh(window));
                    this.jump(end);
                }
                otherwise if otherwise != binding => {
                    _ = this.other_name(callee, otherwise, Want::fresh(window))
                }
                _ => _ = this.value(callee, Want::fresh(window)),
            }
            this.code.place(found);
            written.iter().for_each(|&argument| _ = this.push(Operand::Node(argument)));
            this.call_window(window, arguments.len(), site);
            this.code.place(end);
        })
    }

    /// The builtin takes the asset's index, which is why a script never gets it as a value.
    fn asset(&mut self, builtin: Builtin, path: Symbol, site: Site, want: Want) -> Val<'a> {
        match self.program.project.modules[self.body.function.module as usize].assets.get(&path) {
            Some(&index) => {
                self.call_builtin(builtin, &[Operand::Val(Val::Const(Const::Int(index.into())))], site, want)
            }
            None => self.fail(Mistake::AssetNotFound(self.body.ast.text(path)), site),
        }
    }

    fn call_window(&mut self, window: u16, arguments: usize, site: Site) {
        self.windowed(Instr::new(Op::Call, window, arguments as u16, 0), 1 + arguments, site);
    }

    pub(super) fn call_static(
        &mut self,
        callee: Val<'a>,
        arguments: &[Operand<'a>],
        site: Site,
        want: Want,
    ) -> Val<'a> {
        match callee {
            Val::Builtin(builtin) if builtin.contract().accepts(arguments.len()) => {
                self.call_builtin(builtin, arguments, site, want)
            }
            Val::Function(function) if self.arity(function) == arguments.len() => {
                self.call_function(function, arguments, site, want)
            }
            _ => self.build(want, |this, window| {
                this.fill_window(window, [Operand::Val(callee)].iter().chain(arguments).copied());
                this.call_window(window, arguments.len(), site);
            }),
        }
    }

    fn arity(&self, function: FunctionRef) -> usize {
        super::Body::of(self.program, function, self.body.exit).signature().1.len()
    }

    fn call_function(
        &mut self,
        function: FunctionRef,
        arguments: &[Operand<'a>],
        site: Site,
        want: Want,
    ) -> Val<'a> {
        if self.should_inline(function, want) {
            return self.inline_call(function, arguments, site, want);
        }
        self.build(want, |this, window| {
            arguments.iter().for_each(|&argument| _ = this.push(argument));
            this.apply_hints_before_call(want);
            let instr = Instr::new_wide(Op::CallFunction, window, this.program.function_number(function));
            this.windowed(instr, 1 + arguments.len(), site);
        })
    }

    pub(super) fn call_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[Operand<'a>],
        site: Site,
        want: Want,
    ) -> Val<'a> {
        let (mark, callable) = (self.top, self.program.callable(builtin));
        match (builtin, arguments) {
            _ if super::updates::is_update(builtin) => self.update(builtin, arguments, site, want),
            (Builtin::Get | Builtin::Div | Builtin::HasKey, &[first, second]) => {
                let op = match builtin {
                    Builtin::Get => Op::Get,
                    Builtin::Div => Op::Div,
                    _ => Op::HasKey,
                };
                let operands = [self.steady(first, second), self.operand(second, Want::Any)];
                self.combine_values(mark, op, operands, site, want)
            }
            (_, &[only]) if !builtin.contract().has(flag::PULLS) => {
                let only = self.operand(only, Want::Any);
                let only = self.register(only);
                let (op, callable) =
                    if builtin == Builtin::Length { (Op::Length, 0) } else { (Op::CallUnary, callable) };
                self.produce(mark, want, |this, target| this.op_at(op, target, only, callable, site))
            }
            _ => self.build(want, |this, window| {
                this.fill_window(window, arguments.iter().copied());
                this.windowed(
                    Instr::new(Op::CallBuiltin, window, arguments.len() as u16, callable),
                    arguments.len(),
                    site,
                );
            }),
        }
    }

    /// The special form. Its last argument serves both as the handler and as the ordinary call's argument.
    fn on_error(&mut self, input: NodeId, stage: NodeId, want: Want) -> Val<'a> {
        let (callee, written, site) = self.call_parts(stage);
        self.build(want, |this, window| {
            let [last, handle, end] = [(); 3].map(|()| this.code.label());
            let left = this.allocate();
            let failed = this.code.begin_try(left, true);
            this.value(input, Want::fresh(left));
            this.code.end_try();
            let is_stream = this.code.label();
            this.jump_if(Op::JumpIfStream, [left, 0], true, is_stream, site);
            this.load(window, Val::Variable(left));
            this.jump(end);

            this.code.place(is_stream);
            this.value(callee, Want::fresh(window));
            written[..written.len() - 1].iter().for_each(|&argument| _ = this.push(Operand::Node(argument)));
            let (handler, has_failed) = (this.allocate(), this.allocate());
            this.load(has_failed, Val::Const(Const::Bool(false)));
            this.jump(last);
            this.code.place(failed);
            this.load(has_failed, Val::Const(Const::Bool(true)));

            this.code.place(last);
            this.value(written[written.len() - 1], Want::fresh(handler));
            this.jump_if(Op::JumpIfBool, [has_failed, 1], true, handle, site);
            this.call_window(window, 1 + written.len(), site);
            this.jump(end);
            this.code.place(handle);
            this.load(window, Val::Variable(handler));
            this.call_window(window, 1, site);
            this.code.place(end);
        })
    }
}
