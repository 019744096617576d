//! Declarations and control flow.

use crate::call::Function;
use crate::{Env, Evaluated, Evaluator, Site, Unwind};
use hhy_core::{Context, Result, Value, ops, stream};
use hhy_format::{Construct, Mistake};
use hhy_syntax::ast::{Node, NodeId, NodeList};

/// Separates a value from a raised value that a handler may see. Everything else goes on unwinding.
pub(crate) fn caught(evaluated: Evaluated) -> Evaluated<std::result::Result<Value, Value>> {
    match evaluated {
        Err(Unwind::Fault(fault)) => fault.catch().map(Err).map_err(Unwind::Fault),
        other => other.map(Ok),
    }
}

impl Evaluator {
    pub(crate) fn statement(&self, cx: &mut Context, env: &Env, id: NodeId) -> Evaluated {
        let site = |construct| env.site(id, construct);
        match env.ast.node(id) {
            Node::Let { name, value, mutable } => {
                let value = self.evaluate(cx, env, value)?;
                let declared = env.scope.declare(env.text(name), value.clone(), mutable);
                self.at(cx, site(Construct::LetDecl), declared.map(|()| value))
            }
            Node::Fn { names, .. } => {
                let function = Function::value(env, id);
                let declared = env.scope.declare(env.text(env.ast.list(names)[0]), function.clone(), false);
                self.at(cx, site(Construct::FnDecl), declared.map(|()| function))
            }
            Node::Export(declaration) => self.evaluate(cx, env, declaration),
            Node::Import { .. } | Node::ImportList { .. } | Node::ImportStandard(_) => {
                let imported = self.import(cx, env, id);
                self.at(cx, site(Construct::ImportDecl), imported)
            }
            Node::If { arms, otherwise } => self.branch(cx, env, arms, otherwise),
            Node::While { condition, body } => {
                self.while_loop(cx, env, site(Construct::While), condition, body)
            }
            Node::For { variable, iterable, body } => {
                let iterable = self.evaluate(cx, env, iterable)?;
                self.for_loop(cx, env, site(Construct::For), variable, iterable, body)
            }
            Node::Try { body, variable, handler } => match caught(self.block(cx, env, body))? {
                Ok(value) => Ok(value),
                Err(raised) => self.block(cx, &binding(env, variable, raised), handler),
            },
            Node::Return(None) => Err(Unwind::Return(Value::NULL)),
            Node::Return(Some(value)) => Err(Unwind::Return(self.evaluate(cx, env, value)?)),
            Node::Break if env.in_loop => Err(Unwind::Break),
            Node::Continue if env.in_loop => Err(Unwind::Continue),
            Node::Break => Err(self.raise(cx, site(Construct::Break), Mistake::LoopControlOutsideLoop)),
            Node::Continue => Err(self.raise(cx, site(Construct::Continue), Mistake::LoopControlOutsideLoop)),
            other => unreachable!("{other:?} is only ever part of another construct"),
        }
    }

    /// Runs a `Block` in a scope of its own.
    pub(crate) fn block(&self, cx: &mut Context, env: &Env, block: NodeId) -> Evaluated {
        self.items(cx, &env.inner(), block)
    }

    /// Runs a `Block` directly in the scope of `env`.
    pub(crate) fn items(&self, cx: &mut Context, env: &Env, block: NodeId) -> Evaluated {
        let Some((&last, earlier)) = env.ast.items(block).split_last() else { return Ok(Value::NULL) };
        for &item in earlier {
            self.evaluate(cx, env, item)?;
        }
        self.evaluate(cx, env, last)
    }

    fn holds(&self, cx: &mut Context, env: &Env, site: Site, condition: NodeId) -> Evaluated<bool> {
        let condition = self.evaluate(cx, env, condition)?;
        self.at(cx, site, ops::truth(&condition))
    }

    fn branch(&self, cx: &mut Context, env: &Env, arms: NodeList, otherwise: NodeId) -> Evaluated {
        for &arm in env.ast.list(arms) {
            let Node::Arm { condition, body } = env.ast.node(arm) else { unreachable!("an `if` holds arms") };
            if self.holds(cx, env, env.site(arm, Construct::If), condition)? {
                return self.block(cx, env, body);
            }
        }
        self.block(cx, env, otherwise)
    }

    fn while_loop(
        &self,
        cx: &mut Context,
        env: &Env,
        site: Site,
        condition: NodeId,
        body: NodeId,
    ) -> Evaluated {
        let mut last = Value::NULL;
        while self.holds(cx, env, site, condition)? {
            drop(last);
            let Some(value) = self.pass(cx, env, site, body)? else { return Ok(Value::NULL) };
            last = value;
        }
        Ok(last)
    }

    fn for_loop(
        &self,
        cx: &mut Context,
        env: &Env,
        site: Site,
        variable: NodeId,
        iterable: Value,
        body: NodeId,
    ) -> Evaluated {
        let mut items = self.at(cx, site, Items::of(iterable))?;
        let mut last = Value::NULL;
        while let Some(item) = self.running_at(cx, site, |cx| items.next(cx))? {
            drop(last);
            let Some(value) = self.pass(cx, &binding(env, variable, item), site, body)? else {
                return Ok(Value::NULL);
            };
            last = value;
        }
        Ok(last)
    }

    /// The value of one pass through a loop's body; `None` after `break`.
    fn pass(&self, cx: &mut Context, env: &Env, site: Site, body: NodeId) -> Evaluated<Option<Value>> {
        let value = match self.items(cx, &Env { in_loop: true, ..env.inner() }, body) {
            Err(Unwind::Break) => return Ok(None),
            Err(Unwind::Continue) => Value::NULL,
            other => other?,
        };
        let ticked = cx.tick();
        self.at(cx, site, ticked.map(|()| Some(value)))
    }
}

/// A scope inside `env` that holds just a loop's or a handler's variable.
fn binding(env: &Env, variable: NodeId, value: Value) -> Env {
    let env = env.inner();
    env.scope.declare(env.text(variable), value, false).expect("the scope is empty");
    env
}

/// What a `for` walks.
enum Items {
    Collection(Value, usize),
    Stream(hhy_core::Flow),
}

impl Items {
    fn of(iterable: Value) -> Result<Items> {
        match iterable.as_stream() {
            Some(stream) => stream.claim().map(Items::Stream),
            None => stream::require_collection("for", &iterable).map(|()| Items::Collection(iterable, 0)),
        }
    }

    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        match self {
            Items::Collection(collection, cursor) => Ok(stream::next_item(collection, cursor)),
            Items::Stream(flow) => flow.next(cx),
        }
    }
}
