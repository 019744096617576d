//! Calls and pipe stages: their argument counts, and the built-ins with rules of their own.

use super::Checker;
use super::imports::file_bounds;
use super::names::Meaning;
use super::scopes::Role;
use crate::advice;
use crate::ast::{Node, NodeId};
use crate::diagnostic::Level;
use hhy_format::contract::flag;
use hhy_format::limits;
use hhy_format::{Builtin, CoreName};

impl Checker<'_> {
    /// Checks a `Call`, or a stage of any form, which has one `piped` argument more.
    pub(super) fn call(&mut self, id: NodeId, piped: usize) {
        let (callee, arguments) = self.ast.call_parts(id);
        let (meaning, is_bare) = (self.callee_meaning(callee), callee == id);
        if let (Meaning::Builtin(Builtin::Asset | Builtin::AssetBytes), &[only], 0) =
            (meaning, arguments, piped)
            && let Node::Str(path) = self.ast.node(only)
        {
            if !self.links.module(self.module).assets.contains_key(&path) {
                self.error(only, "asset file is missing, unreadable or too large");
                let bounds = file_bounds(limits::MAX_ASSET_BYTES);
                self.help(
                    id,
                    &format!("the path is relative to this file, must stay inside the entry script's folder, and {bounds}"),
                );
            }
            return;
        }
        match self.ast.node(callee) {
            Node::Name(name) => self.read_as(callee, name, meaning),
            Node::Member { .. } if is_bare => return self.member_callee(id, callee),
            _ => self.member_callee(id, callee),
        }
        self.count_arguments(id, meaning, piped + arguments.len());
        if meaning == Meaning::Builtin(Builtin::Shell) && !is_bare {
            self.report(Level::Warning, callee, "shell executes through /bin/sh; prefer run(List<String>)");
        }
        for &argument in arguments {
            let is_job = meaning == Meaning::Builtin(Builtin::Parallel)
                && matches!(self.ast.node(argument), Node::Closure { .. });
            let outer = self.job_floor;
            if is_job {
                self.job_floor = self.scopes.height();
            }
            self.visit(argument);
            self.job_floor = outer;
        }
    }

    /// Warns if a call or pipe whose value is dropped gives a Stream, since that does no work until it is pulled.
    pub(super) fn dropped_call(&mut self, id: NodeId) {
        let (input, call) = match self.ast.node(id) {
            Node::Pipe { input, stage } => (Some(input), stage),
            Node::Call { .. } => (None, id),
            _ => return,
        };
        let callee = self.ast.call_parts(call).0;
        match (self.callee_meaning(callee), input) {
            // As a stage, it gives a Stream only if it is given one.
            (Meaning::Builtin(Builtin::OnError), Some(input)) => self.dropped_call(input),
            (Meaning::Builtin(Builtin::Range), _) => {}
            (Meaning::Builtin(builtin), _) if builtin.contract().has(flag::LAZY) => {
                let help =
                    "a Stream does nothing until it is pulled; end with `for_each`, `collect` or `print`";
                self.report(Level::Warning, callee, "nothing consumes the Stream of").help =
                    Some(help.into());
            }
            _ => {}
        }
    }

    /// What a callee is known to be: a name's meaning, or a built-in such as `http.get`.
    #[inline]
    pub(super) fn callee_meaning(&self, callee: NodeId) -> Meaning {
        match self.ast.node(callee) {
            Node::Name(name) => self.meaning(name),
            _ => match self.owner_and_member(callee) {
                Some((Meaning::Core(owner), member)) => {
                    let found = members(owner).find(|(name, _)| *name == member);
                    found.map_or(Meaning::Changing, |(_, builtin)| Meaning::Builtin(builtin))
                }
                _ => Meaning::Changing,
            },
        }
    }

    fn owner_and_member(&self, id: NodeId) -> Option<(Meaning, &str)> {
        let Node::Member { object, name } = self.ast.node(id) else { return None };
        let Node::Name(owner) = self.ast.node(object) else { return None };
        Some((self.meaning(owner), self.ast.text(name)))
    }

    /// A member that is missing is only null, so it is never reported; but it explains a failed call.
    fn member_callee(&mut self, call: NodeId, callee: NodeId) {
        let Node::Member { object, name } = self.ast.node(callee) else { return self.visit(callee) };
        self.visit(object);
        let is_written_call = self.ast.pos(call) != self.ast.pos(callee);
        if is_written_call && self.explaining == Some(self.ast.pos(callee)) {
            self.explanation = advice::for_method(self.ast.text(name), true);
        }
        if self.explaining != Some(self.ast.pos(call)) {
            return;
        }
        let (member, known): (_, Vec<_>) = match self.owner_and_member(callee) {
            Some((Meaning::Core(owner), member)) => (member, members(owner).map(|(name, _)| name).collect()),
            Some((Meaning::Binding(Role::Module(module)), member)) => {
                (member, self.links.exports(module).collect())
            }
            _ => return,
        };
        if !known.is_empty() && !known.contains(&member) {
            let advice = advice::for_missing_export(member, &known);
            self.explanation = Some(format!("the module has no `{member}`; {advice}"));
        }
    }

    #[inline]
    fn count_arguments(&mut self, call: NodeId, callee: Meaning, given: usize) {
        let (least, most) = match callee {
            Meaning::Binding(Role::Function(count)) if count as usize != given => (count, count),
            Meaning::Builtin(builtin) if !builtin.contract().accepts(given) => {
                (builtin.contract().min_arity.into(), builtin.contract().max_arity.into())
            }
            _ => return,
        };
        let expected = match (least, most) {
            (1, 1) => "1 argument".into(),
            _ if least == most => format!("{least} arguments"),
            _ => format!("between {least} and {most} arguments"),
        };
        self.error(call, &format!("call expects {expected} but received {given}"));
        if let Meaning::Builtin(builtin) = callee {
            let inputs = Some(builtin.contract().input).filter(|&inputs| inputs != "()").unwrap_or_default();
            self.help(
                call,
                &format!("it is `{}({inputs})`; a piped value and a closure count too", builtin.name()),
            );
        }
    }
}

/// The built-ins that are written `owner.name`.
fn members(owner: CoreName) -> impl Iterator<Item = (&'static str, Builtin)> {
    let member = move |&it: &Builtin| Some((it.name().strip_prefix(owner.name())?.strip_prefix('.')?, it));
    Builtin::ALL.iter().filter_map(member)
}
