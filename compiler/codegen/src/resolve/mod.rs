//! Finds what each name in a module means, and where each variable must live.

mod facts;
mod fusion;
mod names;
mod order;

pub use facts::{Binding, Builtins, Function, FunctionId, Known, Resolved, Variable, VariableId};
pub use fusion::{Pipeline, Source, Stage};

use crate::constant::{Const, arithmetic};
use hhy_format::ModuleId;
use hhy_syntax::ast::{Ast, Node, NodeId, UnaryOp};
use hhy_syntax::{ImportTarget, Module};
use names::Names;
use order::TopLevelOrder;

/// Further top-level variables are globals, so that a long script's frame stays small.
const MAX_TOP_LEVEL_REGISTERS: u32 = 120;
const MAX_FOLDED_DEPTH: u32 = 16;

struct Resolver<'a> {
    module: &'a Module,
    ast: &'a Ast,
    found: Resolved<'a>,
    names: Names,
    /// The functions around the current node, outermost first.
    enclosing: Vec<FunctionId>,
    order: TopLevelOrder,
    fused_depth: u8,
    /// Counts of the nodes, and of the `return`s and handlers in this function, met so far.
    nodes: u32,
    returns: u32,
    catches: u32,
}

pub fn module(module: &Module) -> Resolved<'_> {
    let mut found = Resolved { functions: vec![Function::default()], ..Resolved::default() };
    let Ok(ast) = &module.syntax else { return found };
    found.bindings = vec![Binding::None; ast.nodes().len()];
    let mut resolver = Resolver {
        module,
        ast,
        found,
        names: Names::new(ast),
        enclosing: vec![0],
        order: TopLevelOrder::default(),
        fused_depth: 0,
        nodes: 0,
        returns: 0,
        catches: 0,
    };
    resolver.top_level();
    resolver.found.assignments.sort_unstable();
    resolver.found
}

impl<'a> Resolver<'a> {
    fn bind(&mut self, node: NodeId, binding: Binding) {
        self.found.bindings[node.0 as usize] = binding;
    }

    fn current(&mut self) -> &mut Function {
        &mut self.found.functions[self.enclosing[self.enclosing.len() - 1] as usize]
    }

    fn variable(&mut self, id: VariableId) -> &mut Variable<'a> {
        &mut self.found.variables[id as usize]
    }

    fn top_level(&mut self) {
        let root = self.ast.root();
        self.open_block(root, self.found.variables.len());
        self.found.variables.iter_mut().for_each(|variable| variable.is_top_level = true);
        let top_level = self.found.variables.len();
        for &item in self.ast.items(root) {
            let (declaration, is_export) = match self.ast.node(item) {
                Node::Export(declaration) => (declaration, true),
                _ => (item, false),
            };
            let name = self.ast.declared_name(declaration);
            let variable = name.and_then(|name| match self.found.binding(name) {
                Binding::Variable(variable) => Some(variable),
                _ => None,
            });
            self.order.begin_item(variable.filter(|_| matches!(self.ast.node(declaration), Node::Fn { .. })));
            self.node(declaration);
            self.order.end_item(self.returns > 0);
            if let (true, Some(id)) = (is_export, variable) {
                self.variable(id).is_global = true;
                self.found.exports.push(id);
                self.found
                    .exports_by_name
                    .insert(self.ast.text(self.found.variables[id as usize].symbol), id);
            }
        }
        self.found.may_return_early = self.returns > 0;
        self.found.functions[0].size = self.nodes;
        self.order.settle(&mut self.found);
        let mut registers = 0;
        for variable in &mut self.found.variables[..top_level] {
            registers += u32::from(!variable.is_global && matches!(variable.known, Known::Nothing));
            variable.is_global |=
                registers > MAX_TOP_LEVEL_REGISTERS || !matches!(variable.known, Known::Nothing);
        }
    }

    /// Makes the block's variables, as yet undeclared. Those from `scope_start` on share its scope.
    fn open_block(&mut self, block: NodeId, scope_start: usize) {
        let (ast, first) = (self.ast, self.found.variables.len());
        for &item in ast.items(block) {
            let item = if let Node::Export(declaration) = ast.node(item) { declaration } else { item };
            match ast.node(item) {
                Node::Let { name, mutable, .. } => self.introduce(name, block, scope_start, mutable),
                Node::Fn { names, .. } => self.introduce(ast.list(names)[0], block, scope_start, false),
                Node::Import { alias: Some(alias), .. } => self.introduce(alias, block, scope_start, false),
                Node::ImportList { picks, .. } => {
                    ast.picks(picks).for_each(|(_, local)| self.introduce(local, block, scope_start, false));
                }
                _ => {}
            }
        }
        if self.found.variables.len() > first {
            self.bind(block, Binding::Scope(first as u32));
        }
    }

    /// Resolves a block that is in one scope with `parameters`.
    fn block(&mut self, block: NodeId, parameters: &[NodeId]) {
        self.scoped(parameters, |this, scope_start| {
            this.open_block(block, scope_start);
            this.ast.items(block).iter().for_each(|&item| this.node(item));
        });
    }

    fn scoped(&mut self, names: &[NodeId], inside: impl FnOnce(&mut Self, usize)) {
        let (mark, scope_start) = (self.names.mark(), self.found.variables.len());
        for &name in names {
            self.introduce(name, name, scope_start, false);
            self.declare(name, Known::Nothing);
        }
        inside(self, scope_start);
        self.names.leave(mark, &self.found.variables);
    }

    fn function(&mut self, node: NodeId, name: Option<NodeId>, parameters: &[NodeId], body: NodeId) {
        let id = self.found.functions.len() as FunctionId;
        self.bind(node, Binding::Function(id));
        let mut function = Function {
            node: Some(node),
            parent: self.enclosing[self.enclosing.len() - 1],
            ..Function::default()
        };
        if let Some(name) = name
            && let Binding::Variable(variable) = self.found.binding(name)
        {
            function.itself = Some(variable);
            let is_top_level = self.variable(variable).is_top_level;
            self.declare(name, if is_top_level { Known::Function(id) } else { Known::Nothing });
        }
        self.found.functions.push(function);
        self.enclosing.push(id);
        let (nodes, returns, catches) = (self.nodes, self.returns, self.catches);
        let fused_depth = std::mem::take(&mut self.fused_depth);
        self.block(body, parameters);
        let repeated =
            parameters.iter().find(|&&parameter| self.found.binding(parameter) == Binding::Duplicate);
        let function = &mut self.found.functions[id as usize];
        function.repeated_parameter = repeated.map(|&parameter| self.ast.symbol(parameter));
        (function.size, function.catches) = (self.nodes - nodes, self.catches > catches);
        (self.returns, self.catches, self.fused_depth) = (returns, catches, fused_depth);
        self.enclosing.pop();
    }

    fn constant(&self, node: NodeId, depth: u32) -> Option<Const<'a>> {
        let operand = |node| self.constant(node, depth.checked_sub(1)?);
        match self.ast.node(node) {
            Node::Unary(UnaryOp::Negate, inner) => operand(inner)?.negated(),
            Node::Binary(op, left, right) => operand(left)?.combine(arithmetic(op)?, operand(right)?),
            Node::Name(_) => match self.found.binding(node) {
                Binding::Variable(id) => match self.found.variables[id as usize].known {
                    Known::Const(constant) => Some(constant),
                    _ => None,
                },
                _ => None,
            },
            literal => Const::of_literal(self.ast, literal),
        }
    }

    /// The module that an import leads to, if it is at the top level and so can be resolved by name.
    fn imported(&mut self, path: NodeId, item: NodeId) -> Option<ModuleId> {
        let Some(&ImportTarget::Module(target)) = self.module.imports.get(&self.ast.symbol(path)) else {
            return None;
        };
        let is_top_level = self.ast.items(self.ast.root()).binary_search(&item).is_ok();
        self.found.nested_imports.extend((!is_top_level).then_some(target));
        is_top_level.then_some(target)
    }

    fn node(&mut self, id: NodeId) {
        let ast = self.ast;
        self.nodes += 1;
        match ast.node(id) {
            Node::Name(_) => self.use_name(id, true),
            Node::Member { object, .. } if matches!(ast.node(object), Node::Name(_)) => {
                self.use_name(object, false)
            }
            Node::Int(_) | Node::Str(_) | Node::ImportStandard(_) => {}
            Node::Binary(_, left, right) => {
                self.node(left);
                self.node(right);
            }
            Node::Block(_) => self.block(id, &[]),
            Node::Let { name, value, mutable } => {
                self.node(value);
                let constant = if mutable { None } else { self.constant(value, MAX_FOLDED_DEPTH) };
                self.declare(name, constant.map_or(Known::Nothing, Known::Const));
            }
            Node::Fn { names, body } => {
                self.function(id, Some(ast.list(names)[0]), &ast.list(names)[1..], body)
            }
            Node::Closure { parameter, body } => self.function(id, None, &[parameter], body),
            Node::Assign { target, value } => {
                self.found.assignments.push(id);
                self.node(target);
                self.node(value);
            }
            Node::Import { path, alias } => {
                let known = self.imported(path, id).map_or(Known::Nothing, Known::Module);
                alias.into_iter().for_each(|alias| self.declare(alias, known));
            }
            Node::ImportList { path, picks } => {
                let target = self.imported(path, id);
                for (exported, local) in ast.picks(picks) {
                    let name = ast.text(ast.symbol(exported));
                    self.declare(
                        local,
                        target.map_or(Known::Nothing, |target| Known::Imported(target, name)),
                    );
                }
            }
            Node::For { variable, iterable, body } => {
                if !self.fuse_open(iterable) {
                    self.node(iterable);
                }
                self.scoped(&[variable], |this, _| this.node(body));
            }
            Node::Try { body, variable, handler } => {
                self.catches += 1;
                self.node(body);
                self.scoped(&[variable], |this, _| this.node(handler));
            }
            Node::Pipe { .. } if self.fuse_closed(id) => {}
            other => {
                self.returns += u32::from(matches!(other, Node::Return(_)));
                self.catches += u32::from(matches!(other, Node::Attempt(_) | Node::Pipe { .. }));
                ast.for_each_child(id, |child| self.node(child));
            }
        }
    }
}
