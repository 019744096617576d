//! A module's body, its exports, and `import`.

use super::variables::Place;
use super::{Emitter, Val, Want};
use crate::assemble::Reg;
use crate::constant::Const;
use crate::resolve::Known;
use hhy_format::code::{Constant, Instr, Op, Site};
use hhy_format::{Construct, Mistake, ModuleId};
use hhy_syntax::ImportTarget;
use hhy_syntax::ast::{Node, NodeId};

impl<'a> Emitter<'a> {
    /// Runs the top-level items, and returns the Map of exports if an importer needs one.
    pub(super) fn module_body(&mut self) {
        let (module, facts, ast, end) =
            (self.body.function.module, self.body.facts, self.body.ast, self.body.exit.1);
        if let Err(errors) = &self.program.project.modules[module as usize].syntax {
            let lines = errors.iter().map(|error| {
                format!("{}:{}:{}\n", error.pos.line, error.pos.column, error.message.replace('\n', " "))
            });
            let text: String = lines.collect();
            let text = self.code.constants.append(|bytes| Constant::Str(&text).encode(bytes));
            return self.wide(Op::RaiseSyntax, 0, text, Site::NOWHERE);
        }
        self.body.exit.0 = Want::Nothing;
        self.block(ast.root(), Want::Nothing);
        self.code.place(end);
        for &id in facts.exports.iter().filter(|&&id| facts.variables[id as usize].is_mutable && module != 0)
        {
            let global = self.program.global(module, id);
            let value = self.read(Place::Global(global), Want::Any);
            self.write(Place::Global(global + 1), value, Site::NOWHERE);
            self.top -= 1;
        }
        if !self.program.needs_export_map[module as usize] || module == 0 {
            return;
        }
        let (exports, value) = (self.allocate(), self.allocate());
        self.op(Op::MakeTable, exports, 0, 0);
        for &id in &facts.exports {
            let (mark, undeclared) = (self.top, self.code.label());
            self.read(
                if facts.may_return_early { self.storage(id) } else { self.place(id) },
                Want::fresh(value),
            );
            if facts.may_return_early {
                self.jump_if(Op::JumpIfUndeclared, [value, 0], true, undeclared, Site::NOWHERE);
            }
            self.put(
                exports,
                Val::Const(Const::Str(ast.text(self.variable(id).symbol))),
                Val::Variable(value),
                Site::NOWHERE,
            );
            self.code.place(undeclared);
            self.top = mark;
        }
        self.deliver(Val::Temp(exports), Want::Return);
    }

    /// Runs the module at `path` unless it has run. Gives it, and the register with what it returned.
    fn load_module(&mut self, path: NodeId, site: Site) -> Option<(ModuleId, Reg)> {
        let (symbol, importer) =
            (self.body.ast.symbol(path), &self.program.project.modules[self.body.function.module as usize]);
        let mistake = match importer.imports.get(&symbol) {
            Some(&ImportTarget::Module(module)) => {
                let exports = self.allocate();
                self.windowed(Instr::new_wide(Op::Import, exports, module), 0, site);
                return Some((module, exports));
            }
            Some(ImportTarget::Unreadable) => Mistake::ModuleUnreadable(self.body.ast.text(symbol)),
            Some(ImportTarget::Denied) => Mistake::ModuleDenied(self.body.ast.text(symbol)),
            Some(ImportTarget::InvalidPath) => Mistake::ModulePathInvalid,
            Some(ImportTarget::NotFound) | None => Mistake::ModuleNotFound(self.body.ast.text(symbol)),
        };
        self.raise(mistake, site);
        None
    }

    pub(super) fn import(&mut self, node: NodeId, want: Want) {
        let (ast, mark, site) = (self.body.ast, self.top, self.site(node, Construct::ImportDecl));
        match ast.node(node) {
            Node::Import { path, alias } => {
                let exports =
                    self.load_module(path, site).map_or(Val::NULL, |(_, exports)| Val::Variable(exports));
                match alias {
                    Some(alias) => self.declare(alias, exports, mark, site, want),
                    None => (_, self.top) = (self.deliver(exports, want), mark),
                }
            }
            Node::ImportList { path, picks } => {
                let Some((module, exports)) = self.load_module(path, site) else { return };
                ast.picks(picks).for_each(|pick| self.pick(pick, module, exports, site));
                self.deliver(Val::Variable(exports), want);
                if self.top == mark + 1 {
                    self.top = mark;
                }
            }
            Node::ImportStandard(names) => {
                let name = ast
                    .list(names)
                    .iter()
                    .map(|&name| ast.text(ast.symbol(name)))
                    .collect::<Vec<_>>()
                    .join(".");
                if !matches!(&*name, "http" | "datetime") {
                    self.raise(Mistake::StandardModuleNotFound(&name), site);
                }
                self.deliver(Val::NULL, want);
            }
            other => unreachable!("{other:?} is not an item"),
        }
    }

    fn pick(&mut self, (exported, local): (NodeId, NodeId), module: ModuleId, exports: Reg, site: Site) {
        let (mark, name) = (self.top, self.body.ast.text(self.body.ast.symbol(exported)));
        let variable = self.declared(local).map(|(_, variable)| variable);
        let value = match self.export(module, name) {
            Some(_) if variable.is_some_and(|it| matches!(it.known, Known::Imported(..)) && !it.is_late) => {
                return;
            }
            Some(place) => self.read(place, Want::Any),
            None if self.program.has_static_exports(module) => self.fail(Mistake::NotExported(name), site),
            None => {
                let (operands, found) =
                    ([Val::Variable(exports), Val::Const(Const::Str(name))], self.code.label());
                self.combine_values(
                    mark,
                    Op::HasKey,
                    operands,
                    site,
                    Want::Branch { on: true, target: found, site },
                );
                self.raise(Mistake::NotExported(name), site);
                self.code.place(found);
                self.combine_values(mark, Op::Get, operands, site, Want::Any)
            }
        };
        let value = if let Val::Temp(register) = value { Val::Variable(register) } else { value };
        self.declare(local, value, mark, site, Want::Nothing);
    }
}
