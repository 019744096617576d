//! The bindings that are in scope, found from a symbol in one step.

use crate::ast::{NodeId, Symbol};
use hhy_format::ModuleId;

/// What is known of a binding from its declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A `let` of which nothing more is known.
    Fixed,
    Mutable,
    /// A `let` that holds a Stream, which a `parallel` job cannot use.
    Unsendable,
    /// A parameter, a loop's or handler's variable, or an imported name.
    Given,
    /// A `fn` with this many parameters.
    Function(u32),
    /// The alias of an import.
    Module(ModuleId),
    /// `import http`, after which the name means what it did before.
    Standard,
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub symbol: Symbol,
    /// The `Name` that declares it.
    pub name: NodeId,
    pub role: Role,
    /// False until the checker has passed its declaration.
    pub declared: bool,
    /// The index of the binding of the same symbol that it hides.
    hidden: u32,
}

/// The indexes at which the innermost scope, and the innermost function's scopes, start.
#[derive(Clone, Copy)]
pub(super) struct Floors {
    scope: u32,
    function: u32,
}

pub(super) struct Scopes {
    /// Outermost first. Index 0 is a placeholder that stands for no binding.
    bindings: Vec<Binding>,
    innermost: Vec<u32>,
    floors: Floors,
}

impl Scopes {
    pub fn new(symbols: usize) -> Scopes {
        let none =
            Binding { symbol: Symbol::IT, name: NodeId(0), role: Role::Fixed, declared: false, hidden: 0 };
        Scopes { bindings: vec![none], innermost: vec![0; symbols], floors: Floors { scope: 1, function: 0 } }
    }

    /// The index that the next binding will get.
    pub fn height(&self) -> u32 {
        self.bindings.len() as u32
    }

    pub fn in_function(&self) -> bool {
        self.floors.function != 0
    }

    #[inline]
    pub fn open(&mut self) -> Floors {
        let outer = self.floors;
        self.floors.scope = self.height();
        outer
    }

    pub fn open_function(&mut self) -> Floors {
        let outer = self.open();
        self.floors.function = self.height();
        outer
    }

    #[inline]
    pub fn close(&mut self, outer: Floors) {
        for binding in self.bindings.drain(self.floors.scope as usize..).rev() {
            self.innermost[binding.symbol.0 as usize] = binding.hidden;
        }
        self.floors = outer;
    }

    /// The innermost scope's binding of `symbol`. If it has none, one is added that is not declared yet.
    #[inline]
    pub fn entry(&mut self, symbol: Symbol, name: NodeId, role: Role) -> &mut Binding {
        let (height, innermost) = (self.height(), &mut self.innermost[symbol.0 as usize]);
        if *innermost < self.floors.scope {
            let hidden = std::mem::replace(innermost, height);
            self.bindings.push(Binding { symbol, name, role, declared: false, hidden });
        }
        &mut self.bindings[*innermost as usize]
    }

    /// Each binding of `symbol` with its index, innermost first, declared or not.
    #[inline]
    pub fn all(&self, symbol: Symbol) -> impl Iterator<Item = (u32, Binding)> {
        let mut next = self.innermost[symbol.0 as usize];
        std::iter::from_fn(move || {
            let (index, binding) = (next != 0).then(|| (next, self.bindings[next as usize]))?;
            next = binding.hidden;
            Some((index, binding))
        })
    }

    /// The bindings that a use of `symbol` here might reach: a function can run after declarations below it.
    #[inline]
    pub fn reachable(&self, symbol: Symbol) -> impl Iterator<Item = (u32, Binding)> {
        self.all(symbol).filter(|(index, binding)| binding.declared || *index < self.floors.function)
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        let symbols = self.bindings[1..].iter().rev().map(|binding| binding.symbol);
        symbols.filter(|&symbol| self.reachable(symbol).next().is_some())
    }
}
