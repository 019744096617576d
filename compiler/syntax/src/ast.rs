//! The syntax tree of one file, kept in flat arrays.

use hhy_format::{Pos, Unit};

/// A node's index. Children are added before their parent, so a subtree is a run that ends at its root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

/// An interned name, map key, unescaped string or regex body. Equal texts in one file share a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

impl Symbol {
    /// The texts of the symbols that every file has, in order.
    pub(crate) const PREDEFINED: [&str; 3] = ["it", "asset", "asset_bytes"];
    pub const IT: Symbol = Symbol(0);
    pub const ASSET: Symbol = Symbol(1);
    pub const ASSET_BYTES: Symbol = Symbol(2);
}

/// A sequence of nodes, read with [`Ast::list`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeList {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Negate,
    Plus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    And,
    Or,
    Coalesce,
}

/// One construct. Its position is that of the token which `hhy ast` shows for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Unit(Unit, f64),
    Str(Symbol),
    Regex {
        pattern: Symbol,
        flags: u8,
    },
    /// An Int literal that raises `HHY_INT_LITERAL` when reached.
    BadInt,
    /// A Float or unit literal that raises `HHY_VALUE` when reached.
    BadFloat,
    /// A use of a name, `throw` included; also the name in a declaration.
    Name(Symbol),
    List(NodeList),
    /// Holds `Entry` nodes.
    Map(NodeList),
    Entry {
        key: Symbol,
        value: NodeId,
    },
    Unary(UnaryOp, NodeId),
    Binary(BinaryOp, NodeId, NodeId),
    Range(NodeId, NodeId),
    Assign {
        target: NodeId,
        value: NodeId,
    },
    /// As a stage, a trailing closure is the last argument.
    Call {
        callee: NodeId,
        arguments: NodeList,
    },
    Member {
        object: NodeId,
        name: Symbol,
    },
    Index {
        object: NodeId,
        index: NodeId,
    },
    /// `stage` is a `Name`, a `Member` or a `Call`.
    Pipe {
        input: NodeId,
        stage: NodeId,
    },
    /// `parameter` is a `Name`: `it`, placed at the `{`, where none is written. `body` is a `Block`.
    Closure {
        parameter: NodeId,
        body: NodeId,
    },
    /// Holds a `Block`.
    Attempt(NodeId),

    /// Holds items: the statements below, or bare expressions.
    Block(NodeList),
    Let {
        name: NodeId,
        value: NodeId,
        mutable: bool,
    },
    /// `names` holds the function's `Name`, then one for each parameter.
    Fn {
        names: NodeList,
        body: NodeId,
    },
    /// Holds a `Let` or a `Fn`.
    Export(NodeId),
    /// `path` is a `Str`; `alias` is a `Name`.
    Import {
        path: NodeId,
        alias: Option<NodeId>,
    },
    /// `picks` holds `Pick` nodes.
    ImportList {
        path: NodeId,
        picks: NodeList,
    },
    /// Both are `Name` nodes, and the same one where there is no `as`.
    Pick {
        exported: NodeId,
        local: NodeId,
    },
    /// `import a.b`: one `Name` for each part.
    ImportStandard(NodeList),
    /// `arms` holds an `Arm` for the `if` and for each `else if`, so a long chain is flat. `otherwise` is a
    /// `Block`: an empty one where there is no `else`.
    If {
        arms: NodeList,
        otherwise: NodeId,
    },
    /// One `if` or `else if`, placed at its `if`.
    Arm {
        condition: NodeId,
        body: NodeId,
    },
    For {
        variable: NodeId,
        iterable: NodeId,
        body: NodeId,
    },
    While {
        condition: NodeId,
        body: NodeId,
    },
    Try {
        body: NodeId,
        variable: NodeId,
        handler: NodeId,
    },
    Return(Option<NodeId>),
    Break,
    Continue,
}

impl Node {
    /// Whether it is an item other than a bare expression.
    pub fn is_statement(self) -> bool {
        use Node::*;
        matches!(
            self,
            Let { .. } | Fn { .. } | Export(_) | Import { .. } | ImportList { .. } | ImportStandard(_)
        ) || matches!(self, If { .. } | For { .. } | While { .. } | Try { .. } | Return(_) | Break | Continue)
    }
}

#[derive(Debug, Default)]
pub struct Ast {
    pub(crate) nodes: Vec<Node>,
    pub(crate) positions: Vec<Pos>,
    pub(crate) lists: Vec<NodeId>,
    pub(crate) symbol_text: String,
    pub(crate) symbol_ends: Vec<u32>,
    pub(crate) import_literals: Vec<Symbol>,
    pub(crate) asset_literals: Vec<Symbol>,
    /// The `Entry` nodes whose key is written as a string, in order.
    pub(crate) quoted_keys: Vec<NodeId>,
}

impl Ast {
    /// The `Block` of the file's items.
    pub fn root(&self) -> NodeId {
        NodeId(self.nodes.len() as u32 - 1)
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id.0 as usize]
    }

    #[inline]
    pub fn pos(&self, id: NodeId) -> Pos {
        self.positions[id.0 as usize]
    }

    #[inline]
    pub fn list(&self, list: NodeList) -> &[NodeId] {
        &self.lists[list.start as usize..][..list.len as usize]
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        let index = symbol.0 as usize;
        let start = index.checked_sub(1).map_or(0, |previous| self.symbol_ends[previous]);
        &self.symbol_text[start as usize..self.symbol_ends[index] as usize]
    }

    /// The symbol of a `Name` or `Str` node.
    #[inline]
    pub fn symbol(&self, id: NodeId) -> Symbol {
        match self.node(id) {
            Node::Name(symbol) | Node::Str(symbol) => symbol,
            other => unreachable!("the parser puts a name or string here, not {other:?}"),
        }
    }

    /// The items of a `Block` node.
    #[inline]
    pub fn items(&self, block: NodeId) -> &[NodeId] {
        match self.node(block) {
            Node::Block(items) => self.list(items),
            other => unreachable!("the parser puts a block here, not {other:?}"),
        }
    }

    /// The `Name` that a `Let` or a `Fn` declares, with or without `export`.
    #[inline]
    pub fn declared_name(&self, item: NodeId) -> Option<NodeId> {
        match self.node(item) {
            Node::Let { name, .. } => Some(name),
            Node::Fn { names, .. } => Some(self.list(names)[0]),
            Node::Export(declaration) => self.declared_name(declaration),
            _ => None,
        }
    }

    /// The `Name` that an `Export` declares.
    pub fn exported_name(&self, item: NodeId) -> Option<NodeId> {
        matches!(self.node(item), Node::Export(_)).then(|| self.declared_name(item)).flatten()
    }

    /// The callee and written arguments of a `Call`, or of a stage in any form.
    #[inline]
    pub fn call_parts(&self, id: NodeId) -> (NodeId, &[NodeId]) {
        match self.node(id) {
            Node::Call { callee, arguments } => (callee, self.list(arguments)),
            _ => (id, &[]),
        }
    }

    /// The exported and the local `Name` of each `Pick`.
    pub fn picks(&self, picks: NodeList) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.list(picks).iter().map(|&pick| match self.node(pick) {
            Node::Pick { exported, local } => (exported, local),
            other => unreachable!("the parser puts a pick here, not {other:?}"),
        })
    }

    /// Every node, in the order of its [`NodeId`].
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn symbol_count(&self) -> usize {
        self.symbol_ends.len()
    }

    /// The path of each file import, in source order, repeats included.
    pub fn import_literals(&self) -> &[Symbol] {
        &self.import_literals
    }

    /// The literal of each call `asset("...")` or `asset_bytes("...")`, in source order, repeats included.
    pub fn asset_literals(&self) -> &[Symbol] {
        &self.asset_literals
    }

    /// Visits the direct children of a node in source order.
    #[inline]
    pub fn for_each_child(&self, id: NodeId, mut visit: impl FnMut(NodeId)) {
        use Node::*;
        let mut each = |ids: &[NodeId]| ids.iter().copied().for_each(&mut visit);
        match self.node(id) {
            Null | Bool(_) | Int(_) | Float(_) | Unit(..) | Str(_) | Regex { .. } | BadInt | BadFloat => {}
            Name(_) | Break | Continue => {}
            List(list) | Map(list) | Block(list) | ImportStandard(list) => each(self.list(list)),
            Entry { value: only, .. } | Member { object: only, .. } => each(&[only]),
            Unary(_, only) | Attempt(only) | Export(only) => each(&[only]),
            Return(value) => each(value.as_slice()),
            Pick { exported, local } if exported == local => each(&[exported]),
            Binary(_, first, second)
            | Range(first, second)
            | Assign { target: first, value: second }
            | Index { object: first, index: second }
            | Pipe { input: first, stage: second }
            | Closure { parameter: first, body: second }
            | Let { name: first, value: second, .. }
            | Pick { exported: first, local: second }
            | Arm { condition: first, body: second }
            | While { condition: first, body: second } => each(&[first, second]),
            For { variable, iterable, body } => each(&[variable, iterable, body]),
            Try { body, variable, handler } => each(&[body, variable, handler]),
            Call { callee, arguments } => [&[callee], self.list(arguments)].into_iter().for_each(each),
            Import { path, alias } => [&[path], alias.as_slice()].into_iter().for_each(each),
            Fn { names: list, body: last }
            | If { arms: list, otherwise: last }
            | ImportList { picks: list, path: last } => [self.list(list), &[last]].into_iter().for_each(each),
        }
    }
}
