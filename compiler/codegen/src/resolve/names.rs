//! Looks names up. A use inside a function may run before or after a declaration that stands later in the text.

use super::facts::Maybe;
use super::{Binding, Known, Resolver, Variable, VariableId};
use hhy_format::limits::MAX_EXTRA_NAME_STEPS;
use hhy_format::{Builtin, CoreName};
use hhy_syntax::ast::{Ast, NodeId, Symbol};

pub struct Names {
    /// By symbol: the innermost variable of that name, declared yet or not.
    innermost: Vec<Option<VariableId>>,
    /// By symbol: its meaning outside all scopes, once it has been asked for.
    outermost: Vec<Option<Binding>>,
    /// By variable: the one that it hides, and whether its declaration has been passed.
    states: Vec<(Option<VariableId>, bool)>,
    in_scope: Vec<VariableId>,
}

impl Names {
    pub fn new(ast: &Ast) -> Names {
        let symbols = ast.symbol_count();
        Names {
            innermost: vec![None; symbols],
            outermost: vec![None; symbols],
            states: Vec::new(),
            in_scope: Vec::new(),
        }
    }

    pub fn mark(&self) -> usize {
        self.in_scope.len()
    }

    pub fn leave(&mut self, mark: usize, variables: &[Variable]) {
        for id in self.in_scope.drain(mark..).rev() {
            self.innermost[variables[id as usize].symbol.0 as usize] = self.states[id as usize].0;
        }
    }
}

impl<'a> Resolver<'a> {
    /// Adds a variable to the scope whose variables begin at `scope_start`, unless it has one of this name.
    pub(super) fn introduce(&mut self, name: NodeId, scope: NodeId, scope_start: usize, is_mutable: bool) {
        let (symbol, id) = (self.ast.symbol(name), self.found.variables.len() as VariableId);
        let hidden = self.names.innermost[symbol.0 as usize];
        if hidden.is_some_and(|hidden| hidden as usize >= scope_start) {
            return self.bind(name, Binding::Duplicate);
        }
        self.names.innermost[symbol.0 as usize] = Some(id);
        self.names.states.push((hidden, false));
        self.names.in_scope.push(id);
        let slot = self.current().slots;
        self.current().slots += 1;
        self.found.variables.push(Variable {
            symbol,
            scope,
            owner: self.enclosing[self.enclosing.len() - 1],
            slot,
            known: Known::Nothing,
            is_mutable,
            is_top_level: false,
            is_global: false,
            is_captured: false,
            is_late: false,
            escapes: false,
        });
        self.bind(name, Binding::Variable(id));
    }

    pub(super) fn declare(&mut self, name: NodeId, known: Known<'a>) {
        if let Binding::Variable(id) = self.found.binding(name) {
            self.names.states[id as usize].1 = true;
            self.variable(id).known = known;
            if self.variable(id).is_top_level {
                self.order.declare(id);
            }
        }
    }

    /// The first variable from `candidate` outward that a use here can mean, and whether it is sure to.
    #[inline]
    fn visible(&self, mut candidate: Option<VariableId>) -> Option<(VariableId, bool)> {
        loop {
            let id = candidate?;
            let (hidden, is_declared) = self.names.states[id as usize];
            if is_declared || Some(&self.found.variables[id as usize].owner) != self.enclosing.last() {
                return Some((id, is_declared));
            }
            candidate = hidden;
        }
    }

    fn outermost(&mut self, symbol: Symbol) -> Binding {
        *self.names.outermost[symbol.0 as usize].get_or_insert_with(|| {
            let name = self.ast.text(symbol);
            let core = CoreName::from_name(name).map(Binding::Core);
            core.or_else(|| Builtin::from_name(name).map(Binding::Builtin)).unwrap_or(Binding::None)
        })
    }

    /// What a node is sure to mean, if it is a name. This does not count as a use.
    pub(super) fn peek(&mut self, node: NodeId) -> Option<Binding> {
        let hhy_syntax::ast::Node::Name(symbol) = self.ast.node(node) else { return None };
        match self.visible(self.names.innermost[symbol.0 as usize]) {
            Some((id, is_certain)) => is_certain.then_some(Binding::Variable(id)),
            None => Some(self.outermost(symbol)),
        }
    }

    pub(super) fn use_name(&mut self, name: NodeId, escapes: bool) {
        let symbol = self.ast.symbol(name);
        let first_maybe = self.found.maybes.len();
        if first_maybe + self.found.capture_positions.len() > self.ast.nodes().len() + MAX_EXTRA_NAME_STEPS {
            self.found.overflow.get_or_insert(name);
            return;
        }
        let mut candidate = self.names.innermost[symbol.0 as usize];
        let last = loop {
            let Some((variable, is_certain)) = self.visible(candidate) else { break self.outermost(symbol) };
            self.reach(variable, is_certain, escapes);
            if is_certain {
                break Binding::Variable(variable);
            }
            let index = self.found.maybes.len() as u32;
            if self.variable(variable).is_top_level {
                self.order.use_early(index);
            }
            self.found.maybes.push(Maybe {
                variable,
                otherwise: Binding::Maybe(index + 1),
                is_certain: false,
            });
            candidate = self.names.states[variable as usize].0;
        };
        match last {
            Binding::Builtin(builtin) => self.found.builtins.insert(builtin),
            // So that the plan shows the capability even if this use is optimized away.
            Binding::Core(CoreName::Env) => self.found.builtins.insert(Builtin::RequireEnv),
            _ => {}
        }
        match self.found.maybes[first_maybe..].last_mut() {
            Some(maybe) => {
                maybe.otherwise = last;
                self.bind(name, Binding::Maybe(first_maybe as u32));
            }
            None => self.bind(name, last),
        }
    }

    /// Makes a variable available in the current function.
    #[inline]
    fn reach(&mut self, id: VariableId, is_certain: bool, escapes: bool) {
        let here = self.enclosing[self.enclosing.len() - 1];
        let variable = &mut self.found.variables[id as usize];
        let is_foreign = variable.owner != here;
        variable.escapes |= escapes || !is_certain && !variable.is_top_level;
        if variable.is_top_level {
            variable.is_global |= is_foreign;
            self.order.mention(id);
            self.current().is_recursive |= self.found.functions[here as usize].itself == Some(id);
            return;
        } else if !is_foreign || is_certain && matches!(variable.known, Known::Const(_)) {
            return;
        }
        (variable.is_captured, variable.escapes) = (true, true);
        variable.is_late |= !is_certain;
        for &function in self.enclosing.iter().rev().take_while(|&&function| function != variable.owner) {
            let facts = &mut self.found.functions[function as usize];
            if facts.itself == Some(id) {
                facts.is_recursive = true;
                break;
            }
            let position = facts.captures.len() as u32;
            if *self.found.capture_positions.entry((function, id)).or_insert(position) != position {
                break;
            }
            facts.captures.push(id);
        }
    }
}
