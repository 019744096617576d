//! Literals, names and operators.

use crate::call::Function;
use crate::{Env, Evaluated, Evaluator};
use hhy_core::equality::equal;
use hhy_core::fault::result_record;
use hhy_core::ops::{self, Arithmetic};
use hhy_core::{Context, List, Map, Regex, Result, Text, Value, stack};
use hhy_format::{Builtin, Construct, CoreName, Mistake};

use hhy_syntax::ast::{BinaryOp, Node, NodeId, NodeList, UnaryOp};

impl Evaluator {
    /// The value of any expression or statement.
    #[inline]
    pub(crate) fn evaluate(&self, cx: &mut Context, env: &Env, id: NodeId) -> Evaluated {
        match hhy_core::profile::track() {
            Some(track) => self.evaluate_profiled(track, cx, env, id),
            None => self.evaluate_node(cx, env, id),
        }
    }

    pub(crate) fn evaluate_node(&self, cx: &mut Context, env: &Env, id: NodeId) -> Evaluated {
        let site = |construct| env.site(id, construct);
        self.at(cx, site(Construct::Call), stack::check())?;
        match env.ast.node(id) {
            Node::Null => Ok(Value::NULL),
            Node::Bool(value) => Ok(value.into()),
            Node::Int(value) => Ok(value.into()),
            Node::Float(value) => Ok(value.into()),
            Node::Unit(unit, amount) => Ok(Value::unit(unit, amount)),
            Node::Str(text) => Ok(Text::from_static(env.ast.text(text)).into()),
            Node::Regex { pattern, flags } => {
                Ok(Value::regex(Regex { pattern: env.ast.text(pattern), flags }))
            }
            Node::BadInt => Err(self.raise(cx, site(Construct::Literal), Mistake::IntLiteral)),
            Node::BadFloat => Err(self.raise(cx, site(Construct::Literal), Mistake::FloatLiteral)),
            Node::Name(name) => {
                let value = look_up(cx, env, env.ast.text(name));
                self.at(cx, site(Construct::Identifier), value)
            }
            Node::List(items) => self.list(cx, env, items),
            Node::Map(entries) => self.map(cx, env, entries),
            Node::Unary(operator, operand) => {
                let operand = self.evaluate(cx, env, operand)?;
                self.at(cx, site(Construct::Unary), unary(operator, &operand))
            }
            Node::Binary(operator, left, right) => {
                let left = self.evaluate(cx, env, left)?;
                if decides(operator, &left) {
                    return Ok(left);
                }
                let right = self.evaluate(cx, env, right)?;
                self.at(cx, site(Construct::Binary), binary(operator, &left, &right))
            }
            Node::Range(start, end) => {
                let (start, end) = (self.evaluate(cx, env, start)?, self.evaluate(cx, env, end)?);
                let (start, end) = self.at(cx, site(Construct::Range), ops::range_bounds(&start, &end))?;
                Ok(Value::range(start, end))
            }
            Node::Member { object, name } => {
                let (object, name) = (self.evaluate(cx, env, object)?, Text::from_static(env.ast.text(name)));
                self.at(cx, site(Construct::Member), ops::member(&object, &name))
            }
            Node::Index { object, index } => {
                let (object, index) = (self.evaluate(cx, env, object)?, self.evaluate(cx, env, index)?);
                self.at(cx, site(Construct::Index), ops::index(&object, &index))
            }
            Node::Assign { target, value } => self.assign(cx, env, id, target, value),
            Node::Call { .. } => self.call_node(cx, env, id, None, None),
            Node::Pipe { input, stage } => self.pipe(cx, env, input, stage, None),
            Node::Closure { .. } => Ok(Function::value(env, id)),
            Node::Attempt(body) => Ok(result_record(crate::statement::caught(self.block(cx, env, body))?)),
            _ => self.statement(cx, env, id),
        }
    }

    fn list(&self, cx: &mut Context, env: &Env, items: NodeList) -> Evaluated {
        let mut list = List::new();
        for &item in env.ast.list(items) {
            list.push(self.evaluate(cx, env, item)?);
        }
        Ok(list.into())
    }

    fn map(&self, cx: &mut Context, env: &Env, entries: NodeList) -> Evaluated {
        let mut map = Map::new();
        for &entry in env.ast.list(entries) {
            let Node::Entry { key, value } = env.ast.node(entry) else { unreachable!("a Map holds entries") };
            let key = Text::from_static(env.ast.text(key));
            if map.get(&key).is_some() {
                let site = env.site(entry, Construct::MapEntry);
                return Err(self.raise(cx, site, Mistake::DuplicateKey(key.as_str())));
            }
            map.put(&key, self.evaluate(cx, env, value)?);
        }
        Ok(map.into())
    }

    fn assign(&self, cx: &mut Context, env: &Env, id: NodeId, target: NodeId, value: NodeId) -> Evaluated {
        let refuse = |cx: &Context, mistake| Err(self.raise(cx, env.site(id, Construct::Assign), mistake));
        let Node::Name(_) = env.ast.node(target) else { return refuse(cx, Mistake::AssignToNonVariable) };
        let name = env.text(target);
        let Some(variable) = env.scope.find(name) else {
            return refuse(cx, Mistake::AssignToUndefined(name));
        };
        if !variable.mutable {
            return refuse(cx, Mistake::AssignToImmutable(name));
        }
        if variable.cell().is_frozen() {
            self.evaluate(cx, env, value)?;
            return refuse(cx, Mistake::AssignInJob);
        }
        let value = match env.ast.node(value) {
            Node::Call { .. } => self.call_node(cx, env, value, None, Some(variable.cell())),
            Node::Pipe { input, stage } => self.pipe(cx, env, input, stage, Some(variable.cell())),
            _ => self.evaluate(cx, env, value),
        }?;
        variable.cell().replace(value.clone());
        Ok(value)
    }
}

fn look_up(cx: &mut Context, env: &Env, name: &str) -> Result<Value> {
    if let Some(variable) = env.scope.find(name) {
        return Ok(variable.cell().get());
    }
    match (CoreName::from_name(name), Builtin::from_name(name)) {
        (Some(core), _) => cx.core_value(core),
        (_, Some(Builtin::Processes)) => cx.bare_processes(),
        (_, Some(Builtin::Asset | Builtin::AssetBytes)) => Err(Mistake::IndirectAsset(name).into()),
        (_, Some(builtin)) => Ok(Value::builtin(builtin)),
        (None, None) => Err(Mistake::UndefinedName(name).into()),
    }
}

fn unary(operator: UnaryOp, operand: &Value) -> Result<Value> {
    match operator {
        UnaryOp::Not => Ok((!ops::truth(operand)?).into()),
        UnaryOp::Negate => ops::negate(operand),
        UnaryOp::Plus => ops::plus(operand),
    }
}

/// Whether `left` is the result, so that the right operand is not evaluated.
fn decides(operator: BinaryOp, left: &Value) -> bool {
    match operator {
        BinaryOp::And => left.as_bool() == Some(false),
        BinaryOp::Or => left.as_bool() == Some(true),
        BinaryOp::Coalesce => !left.is_null(),
        _ => false,
    }
}

fn binary(operator: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
    match operator {
        BinaryOp::Add => Arithmetic::Add.apply(left, right),
        BinaryOp::Subtract => Arithmetic::Subtract.apply(left, right),
        BinaryOp::Multiply => Arithmetic::Multiply.apply(left, right),
        BinaryOp::Divide => Arithmetic::Divide.apply(left, right),
        BinaryOp::Remainder => Arithmetic::Remainder.apply(left, right),
        BinaryOp::Equal => Ok(equal(left, right).into()),
        BinaryOp::NotEqual => Ok((!equal(left, right)).into()),
        BinaryOp::Less => ops::less(left, right, false).map(Value::from),
        BinaryOp::LessEqual => ops::less(left, right, true).map(Value::from),
        BinaryOp::Greater => ops::less(right, left, false).map(Value::from),
        BinaryOp::GreaterEqual => ops::less(right, left, true).map(Value::from),
        BinaryOp::And | BinaryOp::Or => ops::truth(left).and_then(|_| ops::truth(right)).map(Value::from),
        BinaryOp::Coalesce => Ok(right.clone()),
    }
}
