//! Statements, functions and files.

use crate::grammar::{scenarios, statements, totals};
use crate::program::{ENTRY, Size};
use crate::state::{FUNCTION_REPEATS, Function, Generator, Scope, Type};

const TYPES: &[Type] = {
    use Type::*;
    &[Int, Int, Int, Int, Float, Float, Num, Bool, Str, Ints, Ints, Grid, Table, Rec, Any]
};
/// Above this many runs of a point, it mostly computes and seldom prints.
const HOT: usize = 30;

impl Generator {
    pub fn files(mut self, size: Size) -> Vec<(String, String)> {
        let (mut files, mut imports, mut imported) = (Vec::new(), String::new(), Vec::new());
        for _ in 0..if size == Size::Long { self.pick(&[0, 0, 0, 1, 1, 2]) } else { 0 } {
            let module = self.fresh_name("lib");
            files.push((format!("{module}.hhy"), self.module()));
            let mut functions = std::mem::replace(&mut self.scope, Scope::of_file()).functions;
            let names: Vec<&str> = functions.iter().map(|each| each.name.as_str()).collect();
            if self.percent(50) {
                imports += &format!("import {{ {} }} from \"{module}.hhy\"\n", names.join(", "));
            } else {
                imports += &format!("import \"{module}.hhy\" as {module}\n");
                functions.iter_mut().for_each(|each| each.name = format!("{module}.{}", each.name));
            }
            imported.append(&mut functions);
        }
        self.scope.functions = imported;
        let mut main = imports + statements::PRELUDE + &self.variables(7, "");
        for _ in 0..self.rng.usize(if size == Size::Long { 6..16 } else { 1..4 }) {
            main += &self.top_level_item();
        }
        main += &self.dump(usize::MAX);
        if self.percent(15) {
            main += &self.one_of(scenarios::ENDINGS, "exit(3)");
        }
        files.push((ENTRY.into(), main));
        files
    }

    fn module(&mut self) -> String {
        let mut text = statements::PRELUDE.to_string() + &self.variables(4, "export ");
        for _ in 0..self.rng.usize(1..4) {
            text += &format!("export {}", self.function_declaration());
        }
        text + &self.guarded(Generator::statement)
    }

    fn top_level_item(&mut self) -> String {
        match self.rng.u8(..20) {
            0..=4 => self.function_declaration(),
            5..=8 => self.section(),
            9..=10 => self.declaring_scenario(),
            11..=14 => self.guarded(Generator::scenario),
            _ => self.guarded(Generator::statement),
        }
    }

    /// A function that runs once, so that its variables are local ones.
    fn section(&mut self) -> String {
        let name = self.fresh_name("section");
        self.open();
        self.scope.returns = Some(Type::Any);
        let mut body = self.variables(6, "");
        for _ in 0..self.rng.usize(2..6) {
            body += &match self.rng.u8(..10) {
                0 => self.function_declaration(),
                1 => self.declaring_scenario(),
                2..=3 => self.guarded(Generator::scenario),
                _ => self.guarded(Generator::statement),
            };
        }
        body += &self.dump(8);
        self.close();
        format!("fn {name}() {{\n{body}}}\ntry {{ print({name}()) }} catch problem {{ report(problem) }}\n")
    }

    /// Keeps an error from ending the program. Code that should raise none is often left bare.
    fn guarded(&mut self, generate: fn(&mut Generator) -> String) -> String {
        if self.risk == 0 && self.percent(50) {
            return generate(self) + &self.dump(3);
        }
        self.open();
        let body = generate(self) + &self.dump(2);
        self.close();
        format!("try {{\n{body}}} catch problem {{ report(problem) }}\n{}", self.dump(3))
    }

    fn variables(&mut self, count: usize, prefix: &str) -> String {
        let mut text = String::new();
        for index in 0..count {
            let ty = [Type::Int, Type::Ints].get(index).copied().unwrap_or_else(|| self.pick(TYPES));
            let (name, value) = (self.fresh_name("v"), self.literal(ty));
            let mutable = index < 2 || self.percent(85);
            text += &format!("{prefix}let {}{name} = {value}\n", if mutable { "mut " } else { "" });
            self.declare(&name, ty, mutable);
        }
        text
    }

    fn declaring_scenario(&mut self) -> String {
        let (builtin, replacement) = self.pick(scenarios::REBINDINGS);
        if self.percent(30) && !self.rebound.contains(&builtin) {
            self.rebound.push(builtin);
            return self.expand(&format!("let $O = {builtin}\n{replacement}\n"));
        }
        self.one_of(scenarios::DECLARING, "print(0)") + "\n"
    }

    fn totalling_scenario(&mut self) -> String {
        let work = if self.percent(30) {
            self.pick(totals::PIPELINES).into()
        } else {
            let body: Vec<_> = (0..self.rng.u8(1..4)).map(|_| self.pick(totals::STATEMENTS)).collect();
            format!("{}{}\n}}\nprint($n)", self.pick(totals::HEADS), body.join("\n"))
        };
        self.expand(&[totals::SETUP, &work, totals::REPORT].concat())
    }

    fn scenario(&mut self) -> String {
        if self.percent(25) {
            return self.totalling_scenario();
        }
        self.one_of(scenarios::SELF_CONTAINED, "print(0)") + "\n"
    }

    /// Lines for between a pair of braces.
    pub fn block(&mut self) -> String {
        let room = self.scope.block_room;
        let (pure, expression_room) = (self.scope.pure, self.scope.expression_room);
        self.scope.block_room = room.saturating_sub(1);
        self.scope.pure |= room == 0 || (self.scope.repeats > HOT && self.percent(35));
        let lines: String = (0..self.rng.usize(1..=room.max(1) + 1)).map(|_| self.statement()).collect();
        (self.scope.block_room, self.scope.pure, self.scope.expression_room) = (room, pure, expression_room);
        format!("\n{lines}")
    }

    fn statement(&mut self) -> String {
        self.steps += self.scope.repeats;
        let may_nest = self.scope.block_room > 0 && self.scope.expression_room > 1;
        let nesting_chance = [0, 25, 40, 75][self.scope.block_room];
        let text = if self.takes_risk() {
            self.one_of(statements::RISKY, "throw($small)")
        } else if may_nest && self.percent(nesting_chance) {
            self.one_of(statements::COMPOUND, "if $bool {$body}")
        } else {
            match self.rng.u8(..20) {
                0..=2 => self.declaration(),
                3..=4 if self.scope.in_loop || self.scope.returns.is_some() => {
                    self.expand("if $seldom { $jump }")
                }
                5..=6 => self.call(None).unwrap_or_else(|| self.declaration()),
                7..=11 if self.scope.repeats <= HOT => self.one_of(statements::PRINTING, "print($any)"),
                7 => self.expand("if $seldom { print($any) }"),
                _ if self.scope.pure => self.one_of(statements::ARITHMETIC, "$int"),
                8..=14 => self.one_of(statements::ARITHMETIC, "$int"),
                _ => self.one_of(statements::UPDATES, "$int"),
            }
        };
        text + "\n"
    }

    /// One time in four, it hides an outer variable of its type.
    fn declaration(&mut self) -> String {
        let ty = self.pick(TYPES);
        let value = self.expression(ty);
        let (outer, own) = self.scope.variables.split_at(self.scope.first_own);
        // Templates rely on the names that they made, so only plain variables are hidden.
        let hideable = |name: &String| name.starts_with('v') && own.iter().all(|each| each.name != *name);
        let names: Vec<String> = outer
            .iter()
            .filter(|each| each.ty == ty)
            .map(|each| each.name.clone())
            .filter(hideable)
            .collect();
        let name =
            if !names.is_empty() && self.percent(25) { self.pick(&names) } else { self.fresh_name("v") };
        let mutable = self.percent(65);
        self.declare(&name, ty, mutable);
        format!("let {}{name} = {value}", if mutable { "mut " } else { "" })
    }

    fn function_declaration(&mut self) -> String {
        let name = self.fresh_name("f");
        let (parameters, result) = match self.percent(35) {
            true => (vec![Type::Int], Type::Int),
            false => ((0..self.rng.usize(..4)).map(|_| self.pick(TYPES)).collect(), self.pick(TYPES)),
        };
        let steps_before = self.steps;
        self.open();
        let scope = &mut self.scope;
        (scope.repeats, scope.most_repeats, scope.block_room) = (1, FUNCTION_REPEATS, 2);
        (scope.in_loop, scope.returns) = (false, Some(result));
        let names: Vec<String> = parameters.iter().map(|_| self.fresh_name("p")).collect();
        names.iter().zip(&parameters).for_each(|(name, &ty)| self.declare(name, ty, false));
        let template = self.pick(statements::FUNCTION_BODIES).replace("RESULT", result.name());
        let body = self.expand(&template);
        self.close();
        let cost = std::mem::replace(&mut self.steps, steps_before) - steps_before;
        self.scope.functions.push(Function { name: name.clone(), parameters, result, cost });
        format!("fn {name}({}) {{{body}}}\n", names.join(", "))
    }

    pub fn jump(&mut self) -> String {
        match (self.scope.in_loop, self.scope.returns) {
            (true, returns) if returns.is_none() || self.percent(75) => {
                self.pick(&["continue", "continue", "break"]).into()
            }
            (_, Some(ty)) => format!("return {}", self.expression(ty)),
            _ => "null".into(),
        }
    }

    /// Prints some of the mutable variables.
    pub fn dump(&mut self, most: usize) -> String {
        let mut names: Vec<String> =
            self.visible().into_iter().filter(|v| v.mutable).map(|v| v.name).collect();
        self.rng.shuffle(&mut names);
        names.truncate(most);
        format!("print({})\n", names.join(", "))
    }
}
