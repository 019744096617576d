//! Update in place: `append`, `put`, `set_at` and their like change their first argument if nothing else holds it.
//!
//! Liveness frees a register's hold. Two others remain: the global or cell that is about to be assigned, and the
//! entry of an outer collection that is about to be replaced. Each is passed down as a hint, and let go just
//! before the innermost update, once every step up to the assignment is sure to succeed.

use super::values::Operand;
use super::variables::Place;
use super::{Emitter, Val, Want};
use crate::assemble::{Label, Reg};
use crate::constant::Const;
use hhy_format::Builtin;
use hhy_format::code::{Instr, Op, Site};
use hhy_syntax::ast::Node;

/// Deeper updates copy.
const MAX_HINTS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub enum Hint<'a> {
    Release(Place<'a>),
    /// `builtin` will replace the entry `key` of `source`, working on it in `work`.
    Detach {
        builtin: Builtin,
        source: Val<'a>,
        work: Reg,
        key: Val<'a>,
    },
}

/// A start and end in `Emitter::hints`, outermost first.
#[derive(Clone, Copy, Debug)]
pub struct Hints(u32, u32);

impl Hints {
    pub const NONE: Hints = Hints(0, 0);

    pub fn is_empty(self) -> bool {
        self.0 == self.1
    }

    fn range(self) -> std::ops::Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

pub fn is_update(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(builtin, Append | Put | SetAt | RemoveKey | RemoveAt | Slice | Concat | Merge)
}

impl Hint<'_> {
    /// Whether nothing has to be copied before it is applied, so that it may be applied twice or not at all.
    fn is_optional(&self) -> bool {
        match *self {
            Hint::Detach {
                source: Val::Variable(source) | Val::Mutable(source) | Val::Temp(source),
                work,
                ..
            } => source == work,
            Hint::Detach { .. } => false,
            Hint::Release(_) => true,
        }
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn add_hint(&mut self, outer: Hints, hint: Hint<'a>) -> Hints {
        let start = self.hints.len() as u32;
        self.hints.extend_from_within(outer.range());
        self.hints.push(hint);
        Hints(start, self.hints.len() as u32)
    }

    pub(super) fn update(
        &mut self,
        builtin: Builtin,
        arguments: &[Operand<'a>],
        site: Site,
        want: Want,
    ) -> Val<'a> {
        let (mark, last) = (self.top, arguments[arguments.len() - 1]);
        let (destination, hints) = match want {
            Want::Into { register, is_fresh, hints } => (Some((register, is_fresh)), hints),
            _ => (None, Hints::NONE),
        };
        if !matches!(builtin, Builtin::Append | Builtin::Put | Builtin::SetAt) {
            return self.build(want, |this, window| {
                this.fill_window(window, arguments.iter().copied());
                let (hints, count) = (this.hints_for_copies(want), arguments.len());
                this.apply_hints(hints, Some((builtin, window, Val::Variable(window + count as u16 - 1))));
                this.windowed(
                    Instr::new(Op::CallBuiltin, window, count as u16, this.program.callable(builtin)),
                    count,
                    site,
                );
            });
        } else if self.is_chain(builtin, arguments) {
            return self.build(want, |this, work| {
                let chain = this.postpone(builtin, arguments, site, work, 0);
                this.complete_all(vec![chain], want);
            });
        }
        let source = self.steady(arguments[0], last);
        let work = match (source, destination) {
            (Val::Temp(register), _) => register,
            (Val::Variable(register) | Val::Mutable(register), Some((target, _))) if register == target => {
                register
            }
            (_, Some((target, true))) => target,
            _ => self.allocate(),
        };
        let key = if builtin == Builtin::Append { Val::NULL } else { self.steady(arguments[1], last) };
        let own_hint = Hint::Detach { builtin, source, work, key };
        let item = match self.inner_update(builtin, last, hints, own_hint) {
            Some((item, true)) => item,
            inner => {
                let mut item = inner.map_or_else(|| self.operand(last, Want::Any), |inner| inner.0);
                // An outer collection that is also the item must be whole when it is stored.
                if let Val::Variable(register) | Val::Mutable(register) = item
                    && self.hints[hints.range()]
                        .iter()
                        .any(|hint| matches!(*hint, Hint::Detach { work, .. } if work == register))
                {
                    item = Val::Temp(self.temp(item));
                }
                self.load(work, source);
                self.apply_hints(hints, Some((builtin, work, key)));
                item
            }
        };
        self.change(builtin, work, key, item, site);
        self.conclude(mark, work, want)
    }

    /// The hints for a result that is made from copies of its operands, so that its variable can be let go as well.
    pub(super) fn hints_for_copies(&mut self, want: Want) -> Hints {
        match want {
            Want::Into { register, is_fresh: false, hints } if self.code.is_in_try() => {
                self.add_hint(hints, Hint::Release(Place::Value(Val::Mutable(register))))
            }
            Want::Into { hints, .. } => hints,
            _ => Hints::NONE,
        }
    }

    /// The instruction for `append`, `put` or `set_at`.
    pub(super) fn change(&mut self, builtin: Builtin, work: Reg, key: Val<'a>, item: Val<'a>, site: Site) {
        if builtin == Builtin::Put {
            self.put(work, key, item, site);
        } else {
            let (op, key) =
                if builtin == Builtin::Append { (Op::Append, 0) } else { (Op::SetAt, self.register(key)) };
            let item = self.register(item);
            self.op_at(op, work, key, item, site);
        }
    }

    /// Evaluates an item that may be an update itself, and says whether that has surely applied the hints.
    fn inner_update(
        &mut self,
        builtin: Builtin,
        item: Operand<'a>,
        outer: Hints,
        own: Hint<'a>,
    ) -> Option<(Val<'a>, bool)> {
        let Operand::Node(node) = item else { return None };
        if builtin == Builtin::Append || outer.range().len() >= MAX_HINTS {
            return None;
        }
        let is_direct = self.builtin_call(node).is_some_and(|call| is_update(call.0))
            || !own.is_optional() && self.calls_recursive_function(node);
        let may_be_inlined = (matches!(self.body.ast.node(node), Node::Call { .. } | Node::Pipe { .. })
            || self.is_literal_with_updates(node))
            && own.is_optional()
            && self.hints[outer.range()].iter().all(Hint::is_optional);
        (is_direct || may_be_inlined).then(|| {
            let (hints, register) = (self.add_hint(outer, own), self.allocate());
            self.value(node, Want::Into { register, is_fresh: true, hints });
            (Val::Temp(register), is_direct)
        })
    }

    /// Whether a call with these hints must be made for real, so that they are applied exactly once.
    pub(super) fn needs_hints_applied(&self, hints: Hints) -> bool {
        !self.hints[hints.range()].iter().all(Hint::is_optional)
    }

    fn needs_guards(&self, hints: Hints) -> bool {
        // Otherwise a failure leaves only registers changed that nothing will read.
        self.code.is_in_try() || self.hints[hints.range()].iter().any(|hint| matches!(hint, Hint::Release(_)))
    }

    fn fill_work_registers(&mut self, hints: Hints) {
        for index in hints.range() {
            if let Hint::Detach { source, work, .. } = self.hints[index] {
                self.load(work, source);
            }
        }
    }

    fn let_go(&mut self, hints: Hints) {
        let mark = self.top;
        for index in hints.range() {
            match self.hints[index] {
                Hint::Release(place) => self.release(place),
                Hint::Detach { work, key, .. } => {
                    let key = self.register(key);
                    self.op(Op::Detach, work, key, 0);
                }
            }
        }
        self.top = mark;
    }

    /// Comes just before a call whose result replaces an entry, so that the callee may be its only holder.
    pub(super) fn apply_hints_before_call(&mut self, want: Want) {
        if let Want::Into { hints, .. } = want {
            self.fill_work_registers(hints);
            if !self.needs_guards(hints) {
                self.let_go(hints);
            }
        }
    }

    /// Comes just before the `update` of a register by a builtin with this key, or before updates that cannot fail.
    pub(super) fn apply_hints(&mut self, hints: Hints, update: Option<(Builtin, Reg, Val<'a>)>) {
        if hints.is_empty() {
            return;
        }
        let (mark, skip) = (self.top, self.code.label());
        self.fill_work_registers(hints);
        if self.needs_guards(hints) {
            update
                .into_iter()
                .for_each(|(builtin, target, key)| self.skip_unless_sure(builtin, target, key, skip));
            for index in hints.range() {
                if let Hint::Detach { builtin, work, key, .. } = self.hints[index] {
                    self.skip_unless_sure(builtin, work, key, skip);
                }
            }
        }
        self.let_go(hints);
        self.code.place(skip);
        self.top = mark;
    }

    pub(super) fn skip_unless_sure(&mut self, builtin: Builtin, target: Reg, second: Val<'a>, skip: Label) {
        let first_register = target;
        let mut test = |op, target: Val<'a>, key: Option<Val<'a>>| {
            let operands = [self.register(target), key.map_or(0, |key| self.register(key))];
            self.jump_if(op, operands, false, skip, Site::NOWHERE);
        };
        let (target, any_key) = (Val::Variable(target), Some(Val::Const(Const::Str(""))));
        match builtin {
            Builtin::Append => test(Op::JumpIfAppendable, target, None),
            Builtin::Put | Builtin::RemoveKey => test(Op::JumpIfPuttable, target, Some(second)),
            Builtin::SetAt | Builtin::RemoveAt => test(Op::JumpIfSettable, target, Some(second)),
            // Its first bound follows it in the window. Those that lie inside the List are sure to do.
            Builtin::Slice => [Val::Variable(first_register + 1), second]
                .into_iter()
                .for_each(|bound| test(Op::JumpIfSettable, target, Some(bound))),
            Builtin::Concat => {
                [target, second].into_iter().for_each(|list| test(Op::JumpIfAppendable, list, None))
            }
            _ => [target, second].into_iter().for_each(|map| test(Op::JumpIfPuttable, map, any_key)),
        }
    }
}
