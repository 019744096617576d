//! List and Map literals, members and indexing. A Map that is only read from is never built.

use super::values::Operand;
use super::variables::Place;
use super::{Emitter, Val, Want};
use crate::assemble::Reg;
use crate::constant::Const;
use crate::resolve::{Binding, Known};
use hashbrown::HashSet;
use hhy_format::code::{Instr, Op, Site};
use hhy_format::{Construct, Mistake};
use hhy_syntax::ast::{Node, NodeId, Symbol};
use smallvec::SmallVec;
use std::ops::Range;

/// A longer literal adds its items one at a time.
const MAX_WINDOW: usize = 32;
const MAX_UNBUILT_FIELDS: usize = 16;

impl<'a> Emitter<'a> {
    pub(super) fn list(&mut self, items: &[NodeId], site: Site, want: Want) -> Val<'a> {
        let (first, rest) = items.split_at(items.len().min(MAX_WINDOW));
        self.build(want, |this, list| {
            let operands: SmallVec<[_; 8]> = first.iter().copied().map(Operand::Node).collect();
            this.fill_literal(list, &operands, if rest.is_empty() { want } else { Want::Any });
            this.windowed(Instr::new(Op::MakeList, list, first.len() as u16, 0), first.len(), site);
            for &item in rest {
                this.top = usize::from(list) + 1;
                let item = this.in_register(item);
                this.op_at(Op::Append, list, 0, item, Site::NOWHERE);
            }
        })
    }

    /// Evaluates operands into `first`, which is the highest register in use, and those after it.
    pub(super) fn fill_window(&mut self, first: Reg, operands: impl IntoIterator<Item = Operand<'a>>) {
        for (index, operand) in operands.into_iter().enumerate() {
            let register = if index == 0 { first } else { self.allocate() };
            self.operand(operand, Want::fresh(register));
        }
    }

    pub(super) fn entry(&self, entry: NodeId) -> (Symbol, NodeId) {
        match self.body.ast.node(entry) {
            Node::Entry { key, value } => (key, value),
            _ => unreachable!("a Map literal holds entries"),
        }
    }

    /// How many entries come before the first repeated key.
    fn distinct_entries(&self, entries: &[NodeId]) -> usize {
        let key = |&entry: &NodeId| self.entry(entry).0;
        if entries.len() <= MAX_WINDOW {
            return (0..entries.len())
                .take_while(|&at| !entries[..at].iter().any(|it| key(it) == key(&entries[at])))
                .count();
        }
        let mut seen = HashSet::new();
        entries.iter().take_while(|entry| seen.insert(key(entry))).count()
    }

    pub(super) fn map(&mut self, entries: &[NodeId], site: Site, want: Want) -> Val<'a> {
        let ast = self.body.ast;
        if let Want::Fields(..) = want {
            return self.joined(want, |this, want| {
                let fields = this.unbuilt_fields(entries);
                this.deliver(fields, want);
            });
        }
        let (distinct, repeated) = entries.split_at(self.distinct_entries(entries));
        self.build(want, |this, map| {
            let parts = distinct.iter().map(|&entry| this.entry(entry));
            let parts: SmallVec<[_; 8]> =
                parts.map(|(key, value)| (ast.text(key), Operand::Node(value))).collect();
            this.make_map(map, &parts, site, if repeated.is_empty() { want } else { Want::Any });
            if let Some(&entry) = repeated.first() {
                this.raise(
                    Mistake::DuplicateKey(ast.text(this.entry(entry).0)),
                    this.site(entry, Construct::MapEntry),
                );
            }
        })
    }

    fn make_map(&mut self, map: Reg, entries: &[(&'a str, Operand<'a>)], site: Site, want: Want) {
        let is_small =
            (1..=MAX_WINDOW).contains(&entries.len()) && self.code.constants.count <= u16::MAX.into();
        if is_small {
            let keys = self.code.constants.add_keys(entries.iter().map(|entry| entry.0)) as u16;
            self.fill_literal(map, &entries.iter().map(|entry| entry.1).collect::<SmallVec<[_; 8]>>(), want);
            return self.windowed(Instr::new(Op::MakeMap, map, keys, 0), entries.len(), site);
        }
        self.op(Op::MakeTable, map, entries.len().min(i16::MAX as usize) as u16, 0);
        for &(key, value) in entries {
            let value = self.operand(value, Want::Any);
            self.put(map, Val::Const(Const::Str(key)), value, Site::NOWHERE);
            self.top = usize::from(map) + 1;
        }
    }

    pub(super) fn put(&mut self, map: Reg, key: Val<'a>, value: Val<'a>, site: Site) {
        let value = self.register(value);
        match self.member_name(key, map) {
            Some(name) => self.op_at(Op::PutField, map, name, value, site),
            None => {
                let key = self.register(key);
                self.op_at(Op::Put, map, key, value, site);
            }
        }
    }

    /// The constant for a key that is read from or written to `owner`, if it can have one.
    pub(super) fn member_name(&mut self, key: Val<'a>, owner: Reg) -> Option<u16> {
        let Val::Const(Const::Str(name)) = key else { return None };
        self.code.constants.add_member(name, owner).try_into().ok()
    }

    /// The entries of a Map literal that need not be built.
    pub(super) fn unbuilt_entries(&self, node: NodeId) -> Option<&'a [NodeId]> {
        let Node::Map(entries) = self.body.ast.node(node) else { return None };
        Some(self.body.ast.list(entries))
            .filter(|it| it.len() <= MAX_UNBUILT_FIELDS && self.distinct_entries(it) == it.len())
    }

    pub(super) fn unbuilt_fields(&mut self, entries: &[NodeId]) -> Val<'a> {
        let field = |&entry: &NodeId| {
            let (key, value) = self.entry(entry);
            (self.body.ast.text(key), self.pinned(value))
        };
        let fields: Vec<_> = entries.iter().map(field).collect();
        self.add_fields(fields)
    }

    pub(super) fn add_fields(&mut self, fields: impl IntoIterator<Item = (&'a str, Val<'a>)>) -> Val<'a> {
        let start = self.fields.len() as u32;
        self.fields.extend(fields);
        Val::Fields(start, self.fields.len() as u32)
    }

    /// Assigns all the fields at once.
    pub(super) fn assign_fields(&mut self, targets: Range<usize>, from: Val<'a>) {
        let Val::Fields(start, _) = from else { unreachable!("the keys were checked") };
        let register = |val| if let Val::Variable(register) = val { Some(register) } else { None };
        let registers: Vec<Reg> = self.fields[targets].iter().filter_map(|field| register(field.1)).collect();
        let mut moves = Vec::new();
        for (&target, index) in registers.iter().zip(start as usize..) {
            let source = self.fields[index].1;
            let is_overwritten = register(source).map_or(matches!(source, Val::Fields(..)), |source| {
                source != target && registers.contains(&source)
            });
            moves.push((target, if is_overwritten { Val::Temp(self.temp(source)) } else { source }));
        }
        moves.into_iter().for_each(|(target, source)| self.load(target, source));
    }

    pub(super) fn build_fields(&mut self, target: Reg, fields: Range<usize>) {
        let entries: Vec<_> =
            self.fields[fields].iter().map(|&(key, val)| (key, Operand::Val(val))).collect();
        self.build(Want::fresh(target), |this, map| this.make_map(map, &entries, Site::NOWHERE, Want::Any));
    }

    /// Where `object.name` is, if `object` names an imported module or a Map that was not built.
    pub(super) fn known_member(&self, object: NodeId, name: &str) -> Option<Place<'a>> {
        let (ast, facts) = (self.body.ast, self.body.facts);
        let variable = |node| match (ast.node(node), facts.binding(node)) {
            (Node::Name(_), Binding::Variable(id)) => Some(id),
            _ => None,
        };
        let owner = match ast.node(object) {
            Node::Member { object, name } => self.field_of(self.place(variable(object)?), ast.text(name))?,
            _ => match self.variable(variable(object)?).known {
                Known::Module(module) if self.program.has_static_exports(module) => {
                    return self.export(module, name).or(Some(Place::Value(Val::NULL)));
                }
                _ => self.place(variable(object)?),
            },
        };
        self.field_of(owner, name)
    }

    pub(super) fn field_of(&self, owner: Place<'a>, name: &str) -> Option<Place<'a>> {
        let Place::Value(Val::Fields(start, end)) = owner else { return None };
        let field = self.fields[start as usize..end as usize].iter().find(|field| field.0 == name);
        Some(Place::Value(field.map_or(Val::NULL, |field| field.1)))
    }

    pub(super) fn member(&mut self, node: NodeId, object: NodeId, name: &'a str, want: Want) -> Val<'a> {
        if let Some(place) = self.known_member(object, name) {
            return self.read(place, want);
        }
        let (mark, site) = (self.top, self.site(node, Construct::Member));
        let (object, key) = (self.in_register(object), Val::Const(Const::Str(name)));
        match self.member_name(key, object) {
            Some(name) => {
                self.produce(mark, want, |this, target| this.op_at(Op::GetField, target, object, name, site))
            }
            None => self.combine_values(mark, Op::Member, [Val::Variable(object), key], site, want),
        }
    }

    pub(super) fn index(&mut self, node: NodeId, object: NodeId, index: NodeId, want: Want) -> Val<'a> {
        self.combine(Op::Index, object, index, self.site(node, Construct::Index), want)
    }
}
