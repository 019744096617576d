//! Scopes and their variables. Both are values, so the cycle collector sees through them.

use hashbrown::HashMap;
use hhy_core::{Cell, Native, Result, Value};
use hhy_format::Mistake;
use std::cell::RefCell;

#[derive(Clone)]
pub struct Variable {
    /// Always a [`Cell`].
    pub cell: Value,
    pub mutable: bool,
}

impl Variable {
    pub fn cell(&self) -> &Cell {
        self.cell.as_cell().expect("a variable is a cell")
    }
}

#[derive(Clone)]
pub struct Scope(Value);

#[derive(Default)]
struct Content {
    parent: Option<Scope>,
    variables: RefCell<HashMap<&'static str, Variable>>,
    /// A snapshot has looked names up here, so a new one outdates it.
    in_snapshot: std::cell::Cell<bool>,
}

impl Native for Content {
    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        self.parent.iter().for_each(|parent| visit(&parent.0));
        self.variables.borrow().values().for_each(|variable| visit(&variable.cell));
    }
}

impl Scope {
    pub fn root() -> Scope {
        Scope::holding([])
    }

    pub fn holding(variables: impl IntoIterator<Item = (&'static str, Variable)>) -> Scope {
        let variables = RefCell::new(variables.into_iter().collect());
        Scope(Value::native(Content { variables, ..Content::default() }))
    }

    pub fn child(&self) -> Scope {
        Scope(Value::native(Content { parent: Some(self.clone()), ..Content::default() }))
    }

    pub fn as_value(&self) -> &Value {
        &self.0
    }

    fn content(&self) -> &Content {
        self.0.as_native().expect("a scope holds its content")
    }

    /// This scope and those around it, innermost first.
    fn chain(&self) -> impl Iterator<Item = &Content> {
        std::iter::successors(Some(self.content()), |content| content.parent.as_ref().map(Scope::content))
    }

    pub fn find(&self, name: &str) -> Option<Variable> {
        self.chain().find_map(|content| content.variables.borrow().get(name).cloned())
    }

    pub fn declare(&self, name: &'static str, value: Value, mutable: bool) -> Result<()> {
        // The value may hold this very scope, and only an assignment shows a cycle to the collector. That may then
        // run, and borrow `variables`.
        let variable = Variable { cell: Value::cell(Value::NULL), mutable };
        variable.cell().replace(value);
        let content = self.content();
        if content.in_snapshot.get() {
            crate::snapshot::outdate_all();
        }
        match content.variables.borrow_mut().try_insert(name, variable) {
            Ok(_) => Ok(()),
            Err(_) => Err(Mistake::DuplicateBinding(name).into()),
        }
    }

    pub fn mark_as_in_snapshot(&self) {
        self.chain().for_each(|content| content.in_snapshot.set(true));
    }

    pub fn names(&self) -> Vec<&'static str> {
        let mut names: Vec<_> = self.content().variables.borrow().keys().copied().collect();
        names.sort_unstable();
        names
    }
}
