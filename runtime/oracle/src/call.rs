//! Functions, calls and pipes.

use crate::scope::Scope;
use crate::statement::caught;
use crate::{ActiveCall, Env, Evaluated, Evaluator, Site, Unwind, finish_body};
use hhy_core::fault::{Place, StackEntry};
use hhy_core::refusal::{Callee, not_callable, recursion_limit};
use hhy_core::transfer::{Rebuild, Snapshot};
use hhy_core::{Cell, Context, Engine, Fault, Native, Result, Value, Visibility};
use hhy_format::{Builtin, Construct, Mistake, ModuleId};
use hhy_syntax::ast::{Ast, Node, NodeId, Symbol};

/// A `Fn` or `Closure` node.
#[derive(Clone, Copy)]
pub(crate) struct Code {
    module: ModuleId,
    pub ast: &'static Ast,
    pub node: NodeId,
}

pub(crate) struct Function {
    pub code: Code,
    pub scope: Scope,
}

impl Function {
    pub fn value(env: &Env, node: NodeId) -> Value {
        let code = Code { module: env.module, ast: env.ast, node };
        Value::native_function(Function { code, scope: env.scope.clone() })
    }
}

impl Native for Function {
    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        visit(self.scope.as_value());
    }

    fn take_apart(&self) -> Option<(Vec<Value>, Rebuild)> {
        Some(crate::snapshot::take_apart(self))
    }
}

impl Engine for Evaluator {
    fn call(
        &self,
        cx: &mut Context,
        function: &Value,
        argument: Value,
        visibility: Visibility,
    ) -> Result<Value> {
        self.call_value(cx, function, &mut [argument], visibility)
    }

    fn locate(&self, cx: &Context, fault: &mut Fault) {
        self.locate_at(cx, self.running.get(), fault);
    }

    fn snapshot(&self, _: &Context, value: &Value) -> Result<Box<dyn Snapshot>> {
        Ok(crate::snapshot::take(self, value))
    }
}

impl Evaluator {
    /// `target` is as for [`Self::call_node`].
    pub(crate) fn pipe(
        &self,
        cx: &mut Context,
        env: &Env,
        input: NodeId,
        stage: NodeId,
        target: Option<&Cell>,
    ) -> Evaluated {
        let input = match (self.evaluate(cx, env, input), error_handler(env.ast, stage)) {
            (failed @ Err(Unwind::Fault(_)), Some(handler)) if cx.cancellation().is_none() => {
                let (Ok(raised) | Err(raised)) = caught(failed)?;
                let handler = self.evaluate(cx, env, handler)?;
                return self.call_at(cx, env.site(stage, Construct::Call), &handler, &mut [raised]);
            }
            (Ok(value), Some(_)) if value.as_stream().is_none() => return Ok(value),
            (input, _) => input?,
        };
        let construct = match env.ast.node(stage) {
            Node::Call { .. } => return self.call_node(cx, env, stage, Some(input), target),
            Node::Member { .. } => Construct::Member,
            _ => Construct::Identifier,
        };
        let callee = self.callee(cx, env, stage)?;
        self.call_at(cx, env.site(stage, construct), &callee, &mut [input])
    }

    /// Evaluates a `Call`, which as a stage has a `piped` first argument. Its result will be stored in `target`.
    pub(crate) fn call_node(
        &self,
        cx: &mut Context,
        env: &Env,
        id: NodeId,
        piped: Option<Value>,
        target: Option<&Cell>,
    ) -> Evaluated {
        let Node::Call { callee, arguments } = env.ast.node(id) else { unreachable!("the node is a call") };
        let (site, arguments) = (env.site(id, Construct::Call), env.ast.list(arguments));
        if let (None, Some((builtin, path))) = (&piped, asset_literal(env, callee, arguments)) {
            let index = self.modules.borrow()[env.module as usize].0.assets.get(&path).copied();
            let index =
                index.ok_or_else(|| self.raise(cx, site, Mistake::AssetNotFound(env.ast.text(path))))?;
            return self.call_at(cx, site, &Value::builtin(builtin), &mut [i64::from(index).into()]);
        }
        let function = self.callee(cx, env, callee)?;
        let mut values = Vec::from_iter(piped);
        for &argument in arguments {
            values.push(self.evaluate(cx, env, argument)?);
        }
        // The variable lets go of a collection that is about to be replaced, so that it is updated in place.
        let is_update =
            matches!(function.as_builtin(), Some(Builtin::Append | Builtin::Put | Builtin::SetAt));
        let lender =
            target.filter(|cell| is_update && values.first().map(Value::words) == Some(cell.get().words()));
        lender.iter().for_each(|cell| drop(cell.replace(Value::NULL)));
        let result = self.call_at(cx, site, &function, &mut values);
        if let (Some(cell), Err(_)) = (lender, &result) {
            cell.replace(values[0].take());
        }
        result
    }

    fn callee(&self, cx: &mut Context, env: &Env, id: NodeId) -> Evaluated {
        let name = Builtin::Processes.name();
        match env.ast.node(id) {
            // Called, this name means the built-in itself and not the Stream that it gives when bare.
            Node::Name(_) if env.text(id) == name && env.scope.find(name).is_none() => {
                Ok(Value::builtin(Builtin::Processes))
            }
            _ => self.evaluate(cx, env, id),
        }
    }

    fn call_at(&self, cx: &mut Context, site: Site, callee: &Value, arguments: &mut [Value]) -> Evaluated {
        self.running_at(cx, site, |cx| self.call_value(cx, callee, arguments, Visibility::Shown))
    }

    /// Calls any value from the construct that is running. An error that refuses the call is not located.
    fn call_value(
        &self,
        cx: &mut Context,
        callee: &Value,
        arguments: &mut [Value],
        visibility: Visibility,
    ) -> Result<Value> {
        if let Some(builtin) = callee.as_builtin() {
            return cx.call_builtin(builtin, arguments);
        }
        let function = callee.as_native::<Function>().ok_or_else(|| not_callable(callee))?;
        let (env, body) = self.enter(cx, function, arguments, visibility)?;
        let evaluated = self.function_body(cx, &env, body);
        self.calls.borrow_mut().pop();
        cx.level -= 1;
        finish_body(evaluated)
    }

    /// Makes a call active, and gives its scope and its body.
    #[inline(never)]
    fn enter(
        &self,
        cx: &mut Context,
        function: &Function,
        arguments: &mut [Value],
        visibility: Visibility,
    ) -> Result<(Env, NodeId)> {
        let Code { module, ast, node } = function.code;
        let env = Env { module, ast, scope: function.scope.child(), in_loop: false };
        let syntax = ast.node(node);
        let (declared, parameters, body) = match &syntax {
            Node::Fn { names, body } => {
                let (names, place) = (ast.list(*names), Place { module, pos: ast.pos(node) });
                (Some((env.text(names[0]), place)), &names[1..], *body)
            }
            Node::Closure { parameter, body } => (None, std::slice::from_ref(parameter), *body),
            other => unreachable!("{other:?} is no function"),
        };
        let callee = Callee { declared, visibility };
        if cx.level as u64 >= cx.settings.limits.max_recursion {
            return Err(callee.refuse(recursion_limit(&cx.settings.limits)));
        }
        if arguments.len() != parameters.len() {
            return Err(callee.wrong_count(parameters.len(), arguments.len()));
        }
        for (&parameter, argument) in parameters.iter().zip(arguments) {
            let name = env.text(parameter);
            let bound = env.scope.declare(name, argument.take(), false);
            bound.map_err(|_| callee.refuse(Mistake::DuplicateParameter(name).into()))?;
        }
        cx.tick()?;
        let from = self.running.get().place;
        let shown = declared.or((visibility == Visibility::Shown).then_some((Callee::CLOSURE, from)));
        let entry = shown.map(|(name, place)| StackEntry { name, place, is_stage: false });
        self.calls.borrow_mut().push(ActiveCall { from, entry });
        cx.level += 1;
        crate::profile::count_call(&env, node);
        Ok((env, body))
    }
}

/// The last argument of a stage that is spelled `on_error`.
fn error_handler(ast: &Ast, stage: NodeId) -> Option<NodeId> {
    let Node::Call { callee, arguments } = ast.node(stage) else { return None };
    let Node::Name(name) = ast.node(callee) else { return None };
    ast.list(arguments).last().copied().filter(|_| ast.text(name) == Builtin::OnError.name())
}

/// The built-in and the literal of a direct call of `asset` or `asset_bytes`.
fn asset_literal(env: &Env, callee: NodeId, arguments: &[NodeId]) -> Option<(Builtin, Symbol)> {
    let (Node::Name(Symbol::ASSET | Symbol::ASSET_BYTES), &[only]) = (env.ast.node(callee), arguments) else {
        return None;
    };
    let Node::Str(path) = env.ast.node(only) else { return None };
    let name = env.text(callee);
    env.scope.find(name).is_none().then_some((Builtin::from_name(name)?, path))
}
