//! Reading, declaring, assigning and capturing variables.

use super::updates::Hint;
use super::{Emitter, Val, Want};
use crate::assemble::{Label, Reg};
use crate::constant::Const;
use crate::program::FunctionRef;
use crate::resolve::{Binding, Known, Variable, VariableId};
use hhy_format::code::{Instr, Op, Site};
use hhy_format::{Builtin, Construct, Mistake, ModuleId};

use hhy_syntax::ast::{Node, NodeId};

#[derive(Clone, Copy, Debug)]
pub enum Place<'a> {
    Value(Val<'a>),
    Global(u32),
    /// In the cell that this register holds.
    Cell(Reg),
    /// One of the running closure's captures.
    Capture(u16),
    /// In the cell that is this capture.
    Outer(u16),
}

impl<'a> Emitter<'a> {
    pub(super) fn variable(&self, id: VariableId) -> &'a Variable<'a> {
        &self.body.facts.variables[id as usize]
    }

    /// Where a variable is stored, whatever is known of its value.
    #[inline]
    pub(super) fn storage(&self, id: VariableId) -> Place<'a> {
        let (variable, function, facts) = (self.variable(id), self.body.function, self.body.facts);
        if variable.is_global {
            return Place::Global(self.program.global(function.module, id));
        } else if variable.owner == function.id {
            return self.slots[self.body.slots + variable.slot as usize];
        } else if self.body.about().itself == Some(id) {
            return Place::Value(if self.body.about().captures.is_empty() {
                Val::Function(function)
            } else {
                Val::Variable(0)
            });
        }
        let position = facts.capture_positions[&(function.id, id)] as u16;
        let around =
            std::iter::successors(Some(function.id), |&inner| Some(facts.functions[inner as usize].parent));
        let mut inside_owner = around.take_while(|&function| function != variable.owner);
        let is_cell = variable.needs_cell()
            && !inside_owner.any(|function| facts.functions[function as usize].itself == Some(id));
        if is_cell { Place::Outer(position) } else { Place::Capture(position) }
    }

    /// Where to read a variable whose declaration has run.
    #[inline]
    pub(super) fn place(&self, id: VariableId) -> Place<'a> {
        let known = match self.variable(id).known {
            Known::Imported(module, name) => self.export(module, name),
            known => known_place(self.body.function.module, known),
        };
        known.unwrap_or_else(|| self.storage(id))
    }

    /// Where importers read an export, if that is known.
    pub(super) fn export(&self, module: ModuleId, name: &str) -> Option<Place<'a>> {
        let facts = &self.program.modules[module as usize];
        let &id = facts.exports_by_name.get(name).filter(|_| self.program.has_static_exports(module))?;
        let variable = &facts.variables[id as usize];
        let global = self.program.global(module, id) + u32::from(variable.is_mutable);
        known_place(module, variable.known).or(Some(Place::Global(global)))
    }

    #[inline]
    pub(super) fn read(&mut self, place: Place<'a>, want: Want) -> Val<'a> {
        if let Place::Value(val) = place {
            return self.deliver(val, want);
        }
        self.produce(self.top, want, |this, target| match place {
            Place::Value(val) => this.load(target, val),
            Place::Global(global) => this.wide(Op::GetGlobal, target, global, Site::NOWHERE),
            Place::Cell(cell) => this.op(Op::GetCell, target, cell, 0),
            Place::Capture(position) => this.op(Op::GetCapture, target, 0, position),
            Place::Outer(position) => this.op(Op::GetOuter, target, 0, position),
        })
    }

    pub(super) fn write(&mut self, place: Place<'a>, val: Val<'a>, site: Site) {
        let mark = self.top;
        if let Place::Value(Val::Mutable(register)) = place {
            return self.load(register, val);
        }
        let source = self.register(val);
        match place {
            Place::Global(global) => self.wide(Op::SetGlobal, source, global, site),
            Place::Cell(cell) => self.op_at(Op::SetCell, cell, source, 0, site),
            Place::Outer(position) => self.op_at(Op::SetOuter, source, 0, position, site),
            Place::Value(_) | Place::Capture(_) => {
                unreachable!("only mutable and late variables are written")
            }
        }
        self.top = mark;
    }

    /// Drops the value of a variable that is about to be assigned.
    pub(super) fn release(&mut self, place: Place<'a>) {
        match place {
            Place::Global(global) => self.wide(Op::ReleaseGlobal, 0, global, Site::NOWHERE),
            Place::Cell(cell) => self.op(Op::ReleaseCell, cell, 0, 0),
            Place::Outer(position) => {
                let cell = self.allocate();
                self.op(Op::GetCapture, cell, 0, position);
                self.op(Op::ReleaseCell, cell, 0, 0);
                self.top -= 1;
            }
            Place::Value(_) | Place::Capture(_) => self.write(place, Val::NULL, Site::NOWHERE),
        }
    }

    #[inline]
    pub(super) fn name(&mut self, node: NodeId, want: Want) -> Val<'a> {
        match self.body.facts.binding(node) {
            Binding::Variable(id) => self.read(self.place(id), want),
            binding => self.other_name(node, binding, want),
        }
    }

    pub(super) fn other_name(&mut self, node: NodeId, binding: Binding, want: Want) -> Val<'a> {
        let (ast, site) = (self.body.ast, self.site(node, Construct::Identifier));
        match binding {
            Binding::Variable(id) => self.read(self.place(id), want),
            Binding::Builtin(builtin @ Builtin::Processes) => self.produce(self.top, want, |this, target| {
                this.op_at(Op::LoadProcesses, target, this.program.callable(builtin), 0, site);
            }),
            Binding::Builtin(builtin @ (Builtin::Asset | Builtin::AssetBytes)) => {
                self.raise(Mistake::IndirectAsset(builtin.name()), site);
                Val::NULL
            }
            Binding::Builtin(builtin) => self.deliver(Val::Builtin(builtin), want),
            Binding::Core(name) => self.produce(self.top, want, |this, target| {
                this.op_at(Op::LoadCore, target, name as u16, 0, site)
            }),
            Binding::Maybe(_) => self.build(want, |this, target| {
                let found = this.code.label();
                let otherwise = this.jump_if_declared(binding, target, found);
                this.other_name(node, otherwise, Want::fresh(target));
                this.code.place(found);
            }),
            _ => self.fail(Mistake::UndefinedName(ast.text(ast.symbol(node))), site),
        }
    }

    /// Goes to `found` with the nearest declared variable of a `Maybe` in `target`. Gives the name's meaning otherwise.
    pub(super) fn jump_if_declared(&mut self, mut binding: Binding, target: Reg, found: Label) -> Binding {
        while let Binding::Maybe(index) = binding {
            let maybe = self.body.facts.maybes[index as usize];
            self.read(self.storage(maybe.variable), Want::fresh(target));
            self.jump_if(Op::JumpIfUndeclared, [target, 0], false, found, Site::NOWHERE);
            binding = self.body.facts.settled(maybe.otherwise);
        }
        binding
    }

    /// Makes the cells of the block's variables that functions may ask about before their declarations run.
    pub(super) fn open_scope(&mut self, block: NodeId) {
        let Binding::Scope(first) = self.body.facts.binding(block) else { return };
        let variables =
            self.body.facts.variables[first as usize..].iter().take_while(|variable| variable.scope == block);
        for variable in variables.filter(|variable| variable.is_late && !variable.is_global) {
            let cell = self.allocate();
            self.op(Op::MakeEmptyCell, cell, 0, 0);
            self.slots[self.body.slots + variable.slot as usize] = Place::Cell(cell);
        }
    }

    /// The variable that a declaration's name stands for, unless it is a duplicate.
    pub(super) fn declared(&self, name: NodeId) -> Option<(VariableId, &'a Variable<'a>)> {
        match self.body.facts.binding(name) {
            Binding::Variable(id) => Some((id, self.variable(id))),
            _ => None,
        }
    }

    /// Gives a parameter, loop variable or caught error its value.
    pub(super) fn bind(&mut self, name: NodeId, val: Val<'a>) {
        if let Some((_, variable)) = self.declared(name) {
            let val = if let Val::Temp(register) | Val::Mutable(register) = val {
                Val::Variable(register)
            } else {
                val
            };
            self.slots[self.body.slots + variable.slot as usize] = Place::Value(val);
        }
    }

    /// Declares a variable with a pinned value. The registers from `mark` on hold nothing else.
    pub(super) fn declare(&mut self, name: NodeId, val: Val<'a>, mark: usize, site: Site, want: Want) {
        let Some((id, variable)) = self.declared(name) else {
            self.top = mark;
            return self
                .raise(Mistake::DuplicateBinding(self.body.ast.text(self.body.ast.symbol(name))), site);
        };
        let place = if variable.is_global || variable.is_late {
            let is_read_from_storage = matches!(self.place(id), Place::Global(global) if global == self.program.global(self.body.function.module, id));
            if variable.is_late || is_read_from_storage || self.body.facts.may_return_early {
                self.write(self.storage(id), val, site);
            }
            self.deliver(val, want);
            self.top = mark;
            return;
        } else if variable.is_mutable {
            self.top = mark;
            let register = self.temp(val);
            self.deliver(Val::Variable(register), want);
            if variable.needs_cell() {
                self.op_at(Op::MakeCell, register, register, 0, site);
                Place::Cell(register)
            } else {
                Place::Value(Val::Mutable(register))
            }
        } else {
            Place::Value(self.deliver(val, want))
        };
        self.slots[self.body.slots + variable.slot as usize] = place;
    }

    /// The place to assign to, or `None` after raising why there is none.
    fn assignable(&mut self, target: NodeId, binding: Binding, site: Site) -> Option<Place<'a>> {
        let mistake = match (self.body.ast.node(target), binding) {
            (Node::Name(_), Binding::Variable(id)) if self.variable(id).is_mutable => {
                return Some(self.storage(id));
            }
            (Node::Name(name), Binding::Variable(_)) => Mistake::AssignToImmutable(self.body.ast.text(name)),
            (Node::Name(name), _) => Mistake::AssignToUndefined(self.body.ast.text(name)),
            _ => Mistake::AssignToNonVariable,
        };
        self.raise(mistake, site);
        None
    }

    pub(super) fn assign(&mut self, node: NodeId, target: NodeId, value: NodeId, want: Want) -> Val<'a> {
        let (site, binding) = (self.site(node, Construct::Assign), self.body.facts.binding(target));
        if let Binding::Maybe(_) = binding {
            return self
                .build(want, |this, result| this.assign_to_first_declared(target, value, result, site));
        }
        match self.assignable(target, binding, site) {
            Some(Place::Value(val @ Val::Mutable(register))) => {
                self.value(value, Want::assign(register));
                self.deliver(val, want)
            }
            Some(place) => self.build(want, |this, register| {
                let hints = this.add_hint(super::updates::Hints::NONE, Hint::Release(place));
                this.value(value, Want::Into { register, is_fresh: true, hints });
                this.write(place, Val::Variable(register), site);
            }),
            None => Val::NULL,
        }
    }

    /// The variable is chosen before the value is evaluated, and remembered by its number in the chain.
    fn assign_to_first_declared(&mut self, target: NodeId, value: NodeId, result: Reg, site: Site) {
        let (facts, choice, chosen, end) =
            (self.body.facts, self.allocate(), self.code.label(), self.code.label());
        let (mut binding, mut places) = (Some(facts.binding(target)), Vec::new());
        while let Some(mut candidate) = binding.take() {
            let next = self.code.label();
            if let Binding::Maybe(index) = candidate {
                let maybe = facts.maybes[index as usize];
                self.read(self.storage(maybe.variable), Want::fresh(result));
                self.jump_if(Op::JumpIfUndeclared, [result, 0], true, next, site);
                (candidate, binding) =
                    (Binding::Variable(maybe.variable), Some(facts.settled(maybe.otherwise)));
            }
            if let Some(place) = self.assignable(target, candidate, site) {
                self.load(choice, Val::Const(Const::Int(places.len() as i64)));
                self.jump(chosen);
                places.push(place);
            }
            self.code.place(next);
        }
        self.code.place(chosen);
        let hints = match places[..] {
            [only] if !matches!(only, Place::Value(_)) => {
                self.add_hint(super::updates::Hints::NONE, Hint::Release(only))
            }
            _ => super::updates::Hints::NONE,
        };
        self.value(value, Want::Into { register: result, is_fresh: true, hints });
        for (number, place) in (0..).zip(places) {
            let next = self.code.label();
            self.jump_if_equal(Val::Variable(choice), Val::Const(Const::Int(number)), false, next);
            self.write(place, Val::Variable(result), site);
            self.jump(end);
            self.code.place(next);
        }
        self.code.place(end);
    }

    /// Makes the Function of a `Fn` or `Closure` node.
    pub(super) fn closure(&mut self, node: NodeId, want: Want) -> Val<'a> {
        let Binding::Function(id) = self.body.facts.binding(node) else {
            unreachable!("the resolver saw each function")
        };
        let function = Val::Function(FunctionRef { module: self.body.function.module, id });
        let captures = &self.body.facts.functions[id as usize].captures;
        if captures.is_empty() {
            return self.deliver(function, want);
        }
        self.build(want, |this, window| {
            this.load(window, function);
            for &variable in captures {
                let holder = match this.storage(variable) {
                    Place::Cell(cell) => Place::Value(Val::Variable(cell)),
                    Place::Outer(position) => Place::Capture(position),
                    place => place,
                };
                let register = this.allocate();
                this.read(holder, Want::fresh(register));
            }
            this.windowed(
                Instr::new(Op::MakeClosure, window, captures.len() as u16, 0),
                1 + captures.len(),
                this.site(node, Construct::Literal),
            );
        })
    }
}

fn known_place(module: ModuleId, known: Known) -> Option<Place> {
    match known {
        Known::Const(constant) => Some(Place::Value(Val::Const(constant))),
        Known::Function(id) => Some(Place::Value(Val::Function(FunctionRef { module, id }))),
        _ => None,
    }
}
