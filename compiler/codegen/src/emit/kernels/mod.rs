//! Builds the Stream Kernel for a fused pipeline or a `for` loop whose work is pure arithmetic.

mod expressions;
mod pipelines;
mod totals;

use super::loops::Cursor;
use super::pipelines::Opened;
use super::variables::Place;
use super::{Emitter, Val, Want};
use crate::assemble::Reg;
use crate::resolve::{Binding, Stage, VariableId};
use hhy_format::ModuleId;
use hhy_format::code::{Constant, Instr, Op, Site};
use hhy_format::kernel::{Kernel, KernelOp, KernelStep, KernelType, MAX_LOCALS, MAX_STEPS};
use hhy_syntax::ast::{Node, NodeId};
use smallvec::SmallVec;

/// What a variable or an item is.
#[derive(Clone)]
enum Held<'a> {
    Local(u64),
    /// An item of the List in this register, at the position in this local.
    Row(Reg, u64),
    Fields(Vec<(&'a str, Held<'a>)>),
    /// The state of `reduce`, or a part of it.
    Total(Val<'a>),
}

impl Held<'_> {
    /// A bit for each local that it uses.
    fn locals(&self) -> u64 {
        match self {
            Held::Local(local) | Held::Row(_, local) => 1 << local,
            Held::Fields(fields) => fields.iter().fold(0, |locals, field| locals | field.1.locals()),
            Held::Total(_) => 0,
        }
    }
}

/// What takes a source's items.
#[derive(Clone, Copy)]
pub enum Consumer<'a> {
    /// With the register or fields of its result.
    Terminal(Stage, Val<'a>),
    For {
        variable: NodeId,
        body: NodeId,
    },
}

/// The local Bool that says which items a statement runs for, unless it runs for all.
type Mask = Option<u64>;

struct Builder<'e, 'a> {
    emitter: &'e mut Emitter<'a>,
    steps: SmallVec<[KernelStep; 32]>,
    inputs: SmallVec<[Place<'a>; 4]>,
    variables: SmallVec<[((ModuleId, VariableId), Held<'a>); 4]>,
    /// A bit for each local in use, and for each of those that is a Bool.
    locals: u64,
    bools: u64,
    /// The registers that it changes.
    targets: SmallVec<[Reg; 4]>,
    /// A loop's `append`, which has to be the last step: its List, local and mask.
    appended: Option<(Reg, u64, Mask)>,
    /// It failed where an item was taken for a number, and might not if that were a row.
    wants_rows: bool,
    calls: usize,
    nodes: usize,
}

impl<'a> Emitter<'a> {
    /// Puts a kernel before a loop, if it can have one.
    pub(super) fn kernel(&mut self, source: &Opened, consumer: Consumer<'a>, at: Site) -> bool {
        let (body, mut has_rows) = (self.body, false);
        let (steps, inputs) = loop {
            let mut builder = Builder::new(self);
            let is_built = builder.whole(source, consumer, has_rows).is_some();
            let Builder { steps, inputs, wants_rows, .. } = builder;
            self.body = body;
            if is_built && self.code.constants.count <= u16::MAX.into() {
                break (steps, inputs);
            } else if std::mem::replace(&mut has_rows, true) || !wants_rows {
                return false;
            }
        };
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

impl<'e, 'a> Builder<'e, 'a> {
    fn new(emitter: &'e mut Emitter<'a>) -> Self {
        Builder {
            emitter,
            steps: SmallVec::new(),
            inputs: SmallVec::new(),
            variables: SmallVec::new(),
            locals: 0,
            bools: 0,
            targets: SmallVec::new(),
            appended: None,
            wants_rows: false,
            calls: 0,
            nodes: 0,
        }
    }

    fn whole(&mut self, source: &Opened, consumer: Consumer<'a>, has_rows: bool) -> Option<()> {
        let (op, register) = match (source.cursor, has_rows) {
            (Cursor::Range { counter, .. }, false) => (KernelOp::FromRange, counter),
            (Cursor::Iterator(iterator), false) => (KernelOp::FromIterator, iterator),
            (Cursor::Iterator(iterator), true) => (KernelOp::FromPositions, iterator),
            (Cursor::Range { .. }, true) => return None,
        };
        self.push(op, register.into())?;
        let local = self.store()?;
        self.pipeline(
            source,
            if has_rows { Held::Row(register, local) } else { Held::Local(local) },
            consumer,
        )?;
        // An input is read once, before the loop.
        let is_target = |input: &Place| matches!(input, Place::Value(Val::Mutable(register)) if self.targets.contains(register));
        (!self.inputs.iter().any(is_target)).then_some(())
    }

    fn push(&mut self, op: KernelOp, operand: u64) -> Option<()> {
        self.steps.push(KernelStep { op, operand });
        (self.steps.len() <= MAX_STEPS).then_some(())
    }

    /// Adds a step with no operand, and gives the type of its result.
    fn apply(&mut self, op: KernelOp) -> Option<KernelType> {
        self.push(op, 0)?;
        op.effect().1.first().copied()
    }

    /// Bounds the work, and the depth of recursion, that one attempt takes.
    fn visit(&mut self, node: NodeId) -> Option<Node> {
        self.nodes += 1;
        (self.nodes <= 2 * MAX_STEPS).then(|| self.emitter.body.ast.node(node))
    }

    fn pop_to_local(&mut self, op: KernelOp) -> Option<u64> {
        let local = u64::from(self.locals.trailing_ones());
        (local < MAX_LOCALS as u64).then_some(())?;
        self.locals |= 1 << local;
        self.push(op, local).map(|()| local)
    }

    /// Pops a number into a new local.
    fn store(&mut self) -> Option<u64> {
        self.pop_to_local(KernelOp::Store)
    }

    fn load(&mut self, item: &Held) -> Option<()> {
        let &Held::Local(local) = item else { return None };
        self.push(KernelOp::Load, local)
    }

    fn bind(&mut self, name: NodeId, held: Held<'a>) -> Option<()> {
        let (id, variable) = self.emitter.declared(name)?;
        (!variable.is_late).then(|| self.variables.push(((self.emitter.body.function.module, id), held)))
    }

    /// What a name that the kernel has bound, or a member of one, stands for.
    fn held(&self, mut node: NodeId) -> Option<Held<'a>> {
        let (ast, mut names) = (self.emitter.body.ast, SmallVec::<[&str; 4]>::new());
        while let (Node::Member { object, name }, ..4) = (ast.node(node), names.len()) {
            names.push(ast.text(name));
            node = object;
        }
        let (Node::Name(_), Binding::Variable(id)) = (ast.node(node), self.emitter.body.facts.binding(node))
        else {
            return None;
        };
        let (_, root) =
            self.variables.iter().rfind(|variable| variable.0 == (self.emitter.body.function.module, id))?;
        names.into_iter().rev().try_fold(root.clone(), |owner, name| match owner {
            Held::Fields(fields) => fields.into_iter().find(|field| field.0 == name).map(|field| field.1),
            Held::Total(total) => match self.emitter.field_of(Place::Value(total), name)? {
                Place::Value(part) => Some(Held::Total(part)),
                _ => None,
            },
            _ => None,
        })
    }
}
