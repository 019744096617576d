//! Builds the Stream Kernel for a fused pipeline whose stages are pure arithmetic.

use super::loops::Cursor;
use super::pipelines::Opened;
use super::variables::Place;
use super::{Body, Emitter, Val, Want};
use crate::assemble::Reg;
use crate::constant::Const;
use crate::resolve::{Binding, Known, Stage, VariableId};
use hhy_format::code::{Constant, Instr, Op, Site};
use hhy_format::kernel::{Kernel, KernelOp, KernelStep, KernelType, MAX_CALL_DEPTH, MAX_LOCALS, MAX_STEPS};
use hhy_format::{Builtin, ModuleId};
use hhy_syntax::ast::{BinaryOp, Node, NodeId, UnaryOp};

/// What a variable or a pipeline's item is.
#[derive(Clone)]
enum Held<'a> {
    Local(u64),
    Fields(Vec<(&'a str, u64)>),
}

struct Builder<'e, 'a> {
    emitter: &'e mut Emitter<'a>,
    steps: Vec<KernelStep>,
    inputs: Vec<Place<'a>>,
    variables: Vec<((ModuleId, VariableId), Held<'a>)>,
    /// A bit for each local in use.
    locals: u64,
    calls: usize,
    nodes: usize,
}

impl<'a> Emitter<'a> {
    /// Puts a kernel before the loop of a pipeline, if it can have one.
    pub(super) fn kernel(&mut self, pipeline: &Opened, terminal: Stage, result: Reg, at: Site) -> bool {
        let body = self.body;
        let mut builder = Builder {
            emitter: self,
            steps: Vec::new(),
            inputs: Vec::new(),
            variables: Vec::new(),
            locals: 0,
            calls: 0,
            nodes: 0,
        };
        let is_built = builder.pipeline(pipeline, terminal, result).is_some();
        let Builder { steps, inputs, .. } = builder;
        self.body = body;
        if !is_built || self.code.constants.count > u16::MAX.into() {
            return false;
        }
        let mut bytes = Vec::new();
        steps.iter().for_each(|step| step.encode(&mut bytes));
        let kernel = self.code.constants.append(|out| Constant::Kernel(Kernel(&bytes)).encode(out));
        self.build(Want::Nothing, |this, window| {
            for (index, &input) in inputs.iter().enumerate() {
                let register = if index == 0 { window } else { this.allocate() };
                this.read(input, Want::fresh(register));
            }
            this.windowed(
                Instr::new(Op::Kernel, window, inputs.len() as u16, kernel as u16),
                inputs.len(),
                at,
            );
        });
        true
    }
}

impl<'a> Builder<'_, 'a> {
    fn push(&mut self, op: KernelOp, operand: u64) -> Option<()> {
        self.steps.push(KernelStep { op, operand });
        (self.steps.len() <= MAX_STEPS).then_some(())
    }

    /// Adds a step with no operand, and gives the type of its result.
    fn apply(&mut self, op: KernelOp) -> Option<KernelType> {
        self.push(op, 0)?;
        op.effect().1.first().copied()
    }

    /// Pops a number into a new local.
    fn store(&mut self) -> Option<u64> {
        let local = u64::from(self.locals.trailing_ones());
        (local < MAX_LOCALS as u64).then_some(())?;
        self.locals |= 1 << local;
        self.push(KernelOp::Store, local).map(|()| local)
    }

    fn load(&mut self, item: &Held) -> Option<()> {
        let &Held::Local(local) = item else { return None };
        self.push(KernelOp::Load, local)
    }

    fn pipeline(&mut self, pipeline: &Opened, terminal: Stage, result: Reg) -> Option<()> {
        match pipeline.cursor {
            Cursor::Range { counter, .. } => self.push(KernelOp::FromRange, counter.into())?,
            Cursor::Iterator(iterator) => self.push(KernelOp::FromIterator, iterator.into())?,
        }
        let mut item = Held::Local(self.store()?);
        let (stages, distinct) = match pipeline.stages.split_last() {
            Some((&(stage, state), others)) if stage.builtin == Builtin::Distinct => (others, Some(state)),
            _ => (&pipeline.stages[..], None),
        };
        for &(stage, _) in stages {
            match stage.builtin {
                Builtin::Map => item = self.map(stage, item)?,
                Builtin::Where => (self.call_stage(stage, item.clone())? == KernelType::Bool).then_some(())?,
                _ => return None,
            }
            self.locals = match &item {
                Held::Local(local) => 1 << local,
                Held::Fields(fields) => fields.iter().fold(0, |locals, field| locals | 1 << field.1),
            };
            if stage.builtin == Builtin::Where {
                self.push(KernelOp::Filter, self.locals)?;
            }
        }
        let op = match (terminal.builtin, distinct) {
            (Builtin::Collect, _) => KernelOp::Collect,
            (Builtin::Count, _) => KernelOp::Count,
            (_, Some(_)) => return None,
            (Builtin::Sum, _) => KernelOp::Sum,
            (Builtin::Min, _) => KernelOp::Min,
            (Builtin::Max, _) => KernelOp::Max,
            (Builtin::Reduce, _) => {
                return self
                    .running_total(terminal, item)
                    .and_then(|()| self.push(KernelOp::Sum, result.into()));
            }
            _ => return self.search(terminal, item),
        };
        match (&item, op, distinct) {
            (Held::Fields(_), KernelOp::Count, None) => self.push(KernelOp::Int, 0)?,
            _ => self.load(&item)?,
        }
        distinct.map_or(Some(()), |state| self.push(KernelOp::Distinct, state.into()))?;
        self.push(op, result.into())
    }

    fn search(&mut self, terminal: Stage, item: Held<'a>) -> Option<()> {
        match terminal.builtin {
            Builtin::Any | Builtin::All => {
                (self.call_stage(terminal, item)? == KernelType::Bool).then_some(())?
            }
            Builtin::First => [KernelOp::Int, KernelOp::Int, KernelOp::Equal]
                .into_iter()
                .try_for_each(|op| self.push(op, 0))?,
            _ => return None,
        }
        if terminal.builtin == Builtin::All {
            self.apply(KernelOp::Not)?;
        }
        self.push(KernelOp::Search, 0)
    }

    /// Pushes `term`, for a `reduce` whose closure is `it.acc + term`.
    fn running_total(&mut self, terminal: Stage, item: Held<'a>) -> Option<()> {
        let ((parameter, block, ..), Held::Local(item)) = (self.emitter.fused_closure(terminal)?, item)
        else {
            return None;
        };
        let Body { ast, facts, .. } = self.emitter.body;
        let &[only] = ast.items(block) else { return None };
        let Node::Binary(BinaryOp::Add, total, term) = ast.node(only) else { return None };
        let Node::Member { object, name } = ast.node(total) else { return None };
        (ast.text(name) == "acc" && facts.binding(object) == facts.binding(parameter)).then_some(())?;
        self.bind(parameter, Held::Fields(vec![("item", item)]))?;
        self.number(term)
    }

    fn map(&mut self, stage: Stage, item: Held<'a>) -> Option<Held<'a>> {
        if let Some((parameter, block, false, _)) = self.emitter.fused_closure(stage)
            && let Some((&last, others)) = self.emitter.body.ast.items(block).split_last()
            && let Some(entries) = self.emitter.unbuilt_entries(last)
        {
            self.bind(parameter, item)?;
            others.iter().try_for_each(|&item| self.declaration(item))?;
            let field = |&entry: &NodeId| {
                let (key, value) = self.emitter.entry(entry);
                self.number(value)?;
                Some((self.emitter.body.ast.text(key), self.store()?))
            };
            return entries.iter().map(field).collect::<Option<_>>().map(Held::Fields);
        }
        (self.call_stage(stage, item)? == KernelType::Number).then_some(())?;
        self.store().map(Held::Local)
    }

    fn call_stage(&mut self, stage: Stage, item: Held<'a>) -> Option<KernelType> {
        let Some((parameter, block, ..)) = self.emitter.fused_closure(stage) else {
            return self.call(self.emitter.static_callee(stage.function?)?, vec![item]);
        };
        self.bind(parameter, item)?;
        self.items(self.emitter.body.ast.items(block), false)
    }

    fn bind(&mut self, name: NodeId, held: Held<'a>) -> Option<()> {
        self.variables.push(((self.emitter.body.function.module, self.emitter.declared(name)?.0), held));
        Some(())
    }

    fn held(&self, node: NodeId) -> Option<&Held<'a>> {
        let Binding::Variable(id) = self.emitter.body.facts.binding(node) else { return None };
        self.variables
            .iter()
            .rfind(|variable| variable.0 == (self.emitter.body.function.module, id))
            .map(|variable| &variable.1)
    }

    fn declaration(&mut self, item: NodeId) -> Option<()> {
        let Node::Let { name, value, .. } = self.emitter.body.ast.node(item) else { return None };
        self.number(value)?;
        let local = self.store()?;
        self.bind(name, Held::Local(local))
    }

    /// Declarations, and then a value. It `must_return` if more of the function follows.
    fn items(&mut self, items: &[NodeId], must_return: bool) -> Option<KernelType> {
        let (ast, (&first, rest)) = (self.emitter.body.ast, items.split_first()?);
        match ast.node(first) {
            Node::Return(value) => self.expression(value?),
            Node::Let { .. } => self.declaration(first).and_then(|()| self.items(rest, must_return)),
            Node::If { arms, otherwise } => {
                let (arms, otherwise) = (ast.list(arms), ast.items(otherwise));
                (otherwise.is_empty() || rest.is_empty()).then_some(())?;
                for &arm in arms {
                    let Node::Arm { condition, body } = ast.node(arm) else { return None };
                    self.condition(condition)?;
                    (self.items(ast.items(body), must_return || !rest.is_empty())? == KernelType::Number)
                        .then_some(())?;
                }
                (self.items(if rest.is_empty() { otherwise } else { rest }, must_return)?
                    == KernelType::Number)
                    .then_some(())?;
                arms.iter().try_fold(KernelType::Number, |_, _| self.apply(KernelOp::Select))
            }
            _ if rest.is_empty() && !must_return => self.expression(first),
            _ => None,
        }
    }

    fn number(&mut self, node: NodeId) -> Option<()> {
        (self.expression(node)? == KernelType::Number).then_some(())
    }

    fn condition(&mut self, node: NodeId) -> Option<()> {
        (self.expression(node)? == KernelType::Bool).then_some(())
    }

    /// Where a variable or member from outside the kernel is.
    fn outer_place(&self, node: NodeId) -> Option<Place<'a>> {
        let Body { ast, facts, .. } = self.emitter.body;
        match (ast.node(node), facts.binding(node)) {
            (Node::Name(_), Binding::Variable(id)) if self.held(node).is_none() => {
                Some(self.emitter.place(id))
            }
            (Node::Member { object, name }, _)
                if self.held(object).is_none() && matches!(ast.node(object), Node::Name(_)) =>
            {
                self.emitter.known_member(object, ast.text(name))
            }
            _ => None,
        }
    }

    fn input(&mut self, op: KernelOp, place: Place<'a>) -> Option<KernelType> {
        match (op, place) {
            (KernelOp::Input, Place::Value(Val::Const(Const::Int(int)))) => {
                self.push(KernelOp::Int, int as u64)?
            }
            (KernelOp::Input, Place::Value(Val::Const(Const::Float(float)))) => {
                self.push(KernelOp::Float, KernelStep::float(float).operand)?
            }
            (_, Place::Value(Val::Const(_) | Val::Function(_) | Val::Builtin(_) | Val::Fields(..))) => {
                return None;
            }
            _ => {
                self.inputs.push(place);
                self.push(op, self.inputs.len() as u64 - 1)?;
            }
        }
        Some(KernelType::Number)
    }

    fn expression(&mut self, node: NodeId) -> Option<KernelType> {
        let ast = self.emitter.body.ast;
        self.nodes += 1;
        (self.nodes <= 2 * MAX_STEPS).then_some(())?;
        if let Some(place) = self
            .outer_place(node)
            .or_else(|| Some(Place::Value(Val::Const(Const::of_literal(ast, ast.node(node))?))))
        {
            return self.input(KernelOp::Input, place);
        }
        match ast.node(node) {
            Node::Name(_) => self.load(&self.held(node)?.clone()).map(|()| KernelType::Number),
            Node::Member { object, name } => {
                let Held::Fields(fields) = self.held(object)? else { return None };
                let local = fields.iter().find(|field| field.0 == ast.text(name))?.1;
                self.push(KernelOp::Load, local).map(|()| KernelType::Number)
            }
            Node::Index { object, index } => {
                let list = self.outer_place(object)?;
                self.number(index)?;
                self.input(KernelOp::Gather, list)
            }
            Node::Unary(UnaryOp::Not, operand) => {
                self.condition(operand).and_then(|()| self.apply(KernelOp::Not))
            }
            Node::Unary(UnaryOp::Negate, operand) => {
                self.number(operand).and_then(|()| self.apply(KernelOp::Negate))
            }
            Node::Binary(op, left, right) => self.binary(op, [left, right]),
            Node::Call { callee, arguments } => {
                // A callee that the kernel binds is a number.
                self.outer_place(callee).map(drop).or(matches!(
                    self.emitter.body.facts.binding(callee),
                    Binding::Builtin(_)
                )
                .then_some(()))?;
                let (callee, locals) = (self.emitter.static_callee(callee)?, self.locals);
                let arguments = ast
                    .list(arguments)
                    .iter()
                    .map(|&argument| self.number(argument).and_then(|()| self.store().map(Held::Local)));
                let arguments = arguments.collect::<Option<_>>()?;
                let result = self.call(callee, arguments);
                self.locals = locals;
                result
            }
            _ => None,
        }
    }

    /// Nothing here has an effect, so operands may be swapped, and both sides of `and` and `or` computed.
    fn binary(&mut self, op: BinaryOp, mut operands: [NodeId; 2]) -> Option<KernelType> {
        let step = match op {
            BinaryOp::Add => KernelOp::Add,
            BinaryOp::Subtract => KernelOp::Subtract,
            BinaryOp::Multiply => KernelOp::Multiply,
            BinaryOp::Divide => KernelOp::Divide,
            BinaryOp::Remainder => KernelOp::Remainder,
            BinaryOp::Equal => KernelOp::Equal,
            BinaryOp::NotEqual => KernelOp::NotEqual,
            BinaryOp::Less | BinaryOp::Greater => KernelOp::Less,
            BinaryOp::LessEqual | BinaryOp::GreaterEqual => KernelOp::LessEqual,
            BinaryOp::And => KernelOp::And,
            BinaryOp::Or => KernelOp::Or,
            BinaryOp::Coalesce => return None,
        };
        if matches!(op, BinaryOp::Greater | BinaryOp::GreaterEqual) {
            operands.reverse();
        }
        operands
            .into_iter()
            .try_for_each(|operand| (self.expression(operand)? == step.effect().0[0]).then_some(()))?;
        self.apply(step)
    }

    fn call(&mut self, callee: Val<'a>, arguments: Vec<Held<'a>>) -> Option<KernelType> {
        let function = match callee {
            Val::Function(function) => function,
            Val::Builtin(builtin) => {
                let op = builtin_step(builtin).filter(|op| op.effect().0.len() == arguments.len())?;
                return arguments
                    .iter()
                    .try_for_each(|argument| self.load(argument))
                    .and_then(|()| self.apply(op));
            }
            _ => return None,
        };
        let callee = Body::of(self.emitter.program, function, self.emitter.body.exit);
        let (_, parameters, block) = callee.signature();
        let is_top_level =
            matches!(callee.facts.variables[callee.about().itself? as usize].known, Known::Function(_));
        (is_top_level && parameters.len() == arguments.len() && self.calls < MAX_CALL_DEPTH).then_some(())?;
        let (caller, variables) = (std::mem::replace(&mut self.emitter.body, callee), self.variables.len());
        self.calls += 1;
        parameters
            .iter()
            .zip(arguments)
            .try_for_each(|(&parameter, argument)| self.bind(parameter, argument))?;
        let result = self.items(callee.ast.items(block?), false);
        self.calls -= 1;
        self.variables.truncate(variables);
        self.emitter.body = caller;
        result
    }
}

fn builtin_step(builtin: Builtin) -> Option<KernelOp> {
    Some(match builtin {
        Builtin::Abs => KernelOp::Abs,
        Builtin::Sqrt => KernelOp::Sqrt,
        Builtin::Floor => KernelOp::Floor,
        Builtin::Ceil => KernelOp::Ceil,
        Builtin::Round => KernelOp::Round,
        Builtin::ToInt => KernelOp::ToInt,
        Builtin::ToFloat => KernelOp::ToFloat,
        Builtin::Div => KernelOp::Div,
        _ => return None,
    })
}
