//! What the resolver finds out about a module.

use super::Pipeline;
use crate::constant::Const;
use hashbrown::HashMap;
use hhy_format::code::Fusion;
use hhy_format::{Builtin, CoreName, ModuleId};
use hhy_syntax::ast::{NodeId, Symbol};

pub type VariableId = u32;
/// An index into [`Resolved::functions`]. The module's body is 0.
pub type FunctionId = u32;

/// The meaning of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// For a name: nothing declares it.
    None,
    Variable(VariableId),
    Builtin(Builtin),
    Core(CoreName),
    /// A name whose declaration may not have run: an index into [`Resolved::maybes`].
    Maybe(u32),
    /// A second declaration in one scope.
    Duplicate,
    /// For a `Block`: the first variable that it declares.
    Scope(VariableId),
    /// For a `Fn` or `Closure`.
    Function(FunctionId),
    /// For a `Closure` that is part of a fused pipeline.
    Fused {
        returns: bool,
        catches: bool,
    },
    /// For a `Pipe` that ends in a terminal: an index into [`Resolved::pipelines`].
    Pipeline(u32),
    /// The same for an expression whose Stream `for` or `flat_map` consumes.
    OpenPipeline(u32),
    /// For a `Pipe` that ends in a consumer.
    NotFused(Fusion),
}

#[derive(Clone, Copy, Debug)]
pub struct Maybe {
    pub variable: VariableId,
    /// What the name means until then.
    pub otherwise: Binding,
    /// The use turned out to run only after the declaration.
    pub is_certain: bool,
}

/// What an immutable variable is sure to hold.
#[derive(Clone, Copy, Debug)]
pub enum Known<'a> {
    Nothing,
    Const(Const<'a>),
    /// A top-level function.
    Function(FunctionId),
    /// A top-level `import { name }`.
    Imported(ModuleId, &'a str),
    /// A top-level `import as`.
    Module(ModuleId),
}

#[derive(Debug)]
pub struct Variable<'a> {
    pub symbol: Symbol,
    /// The block that declares it, or its own name for a parameter, loop variable or caught error.
    pub scope: NodeId,
    pub owner: FunctionId,
    /// Its number among its owner's variables.
    pub slot: u32,
    pub known: Known<'a>,
    pub is_mutable: bool,
    pub is_top_level: bool,
    pub is_global: bool,
    pub is_captured: bool,
    /// Some function asks whether its declaration has run.
    pub is_late: bool,
    /// It is used other than as in `variable.name`.
    pub escapes: bool,
}

impl Variable<'_> {
    pub fn needs_cell(&self) -> bool {
        self.is_late || self.is_captured && self.is_mutable
    }
}

#[derive(Debug, Default)]
pub struct Function {
    /// Its `Fn` or `Closure`; `None` for a module's body.
    pub node: Option<NodeId>,
    pub parent: FunctionId,
    /// A nested `fn` finds itself in register 0.
    pub itself: Option<VariableId>,
    pub captures: Vec<VariableId>,
    pub slots: u32,
    /// Nodes, those of nested functions included.
    pub size: u32,
    /// How deeply fused closures nest in it.
    pub fused_depth: u8,
    pub catches: bool,
    pub is_recursive: bool,
    pub repeated_parameter: Option<Symbol>,
}

/// A set of callables.
#[derive(Clone, Copy, Debug, Default)]
pub struct Builtins(pub [u128; 2]);

impl Builtins {
    pub fn insert(&mut self, builtin: Builtin) {
        self.0[builtin as usize / 128] |= 1 << (builtin as usize % 128);
    }

    pub fn contains(&self, builtin: Builtin) -> bool {
        self.0[builtin as usize / 128] >> (builtin as usize % 128) & 1 != 0
    }
}

#[derive(Debug, Default)]
pub struct Resolved<'a> {
    /// By node.
    pub bindings: Vec<Binding>,
    pub variables: Vec<Variable<'a>>,
    pub functions: Vec<Function>,
    pub maybes: Vec<Maybe>,
    pub pipelines: Vec<Pipeline>,
    pub capture_positions: HashMap<(FunctionId, VariableId), u32>,
    /// The use of a name at which those two tables grew too large. Later uses are not resolved.
    pub overflow: Option<NodeId>,
    /// In source order.
    pub exports: Vec<VariableId>,
    pub exports_by_name: HashMap<&'a str, VariableId>,
    /// A top-level `return` can leave some exports undeclared.
    pub may_return_early: bool,
    /// The modules that are imported other than at the top level, and so through their Map of exports.
    pub nested_imports: Vec<ModuleId>,
    /// Every `Assign` node, in order.
    pub assignments: Vec<NodeId>,
    /// Every callable that it names, reachable or not.
    pub builtins: Builtins,
}

impl Resolved<'_> {
    #[inline]
    pub fn binding(&self, node: NodeId) -> Binding {
        self.settled(self.bindings[node.0 as usize])
    }

    #[inline]
    pub fn settled(&self, binding: Binding) -> Binding {
        match binding {
            Binding::Maybe(index) if self.maybes[index as usize].is_certain => {
                Binding::Variable(self.maybes[index as usize].variable)
            }
            binding => binding,
        }
    }

    /// Whether evaluating the operands after `first`, up to `last`, can assign to a variable of this function.
    pub fn assigns_between(&self, first: NodeId, last: NodeId) -> bool {
        let later = self.assignments.partition_point(|&node| node <= first);
        self.assignments.get(later).is_some_and(|&node| node <= last)
    }
}
