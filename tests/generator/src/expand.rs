//! Turns templates into source text. `grammar/mod.rs` describes their notation.

use std::collections::HashMap;

use crate::grammar::{self, expressions};
use crate::state::{Function, Generator, Type};

/// The cost of a function that a template spells out.
const SMALL_FUNCTION_STEPS: usize = 12;

/// The choices that hold throughout one template.
#[derive(Default)]
struct Bindings<'t> {
    names: HashMap<&'t str, String>,
    count: Option<usize>,
}

fn word_at(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_alphabetic() && c != '_').unwrap_or(text.len())]
}

impl Generator {
    /// Expands one of the templates whose variables exist. `fallback` must need none.
    pub fn one_of(&mut self, table: &[&'static str], fallback: &str) -> String {
        for _ in 0..6 {
            let template = self.favourite(table);
            if let Some(text) = self.try_expand(template) {
                return text;
            }
        }
        self.expand(fallback)
    }

    pub fn expand(&mut self, template: &str) -> String {
        self.try_expand(template).expect("the template needs no variable")
    }

    fn try_expand(&mut self, template: &str) -> Option<String> {
        let mut bindings = Bindings::default();
        for (at, sigil) in template.match_indices(['@', '#']) {
            let word = word_at(&template[at + 1..]);
            let name = self.variable(Type::named(word).expect("a type"), sigil == "@")?;
            bindings.names.entry(&template[at..=at + word.len()]).or_insert(name);
        }
        let (mut text, mut rest) = (String::new(), template);
        while let Some(at) = rest.find(['$', '@', '#', '{', '}']) {
            text += &rest[..at];
            let (sigil, after) = rest[at..].split_at(1);
            let word = if matches!(sigil, "{" | "}") { "" } else { word_at(after) };
            let whole = &rest[at..=at + word.len()];
            rest = &after[word.len()..];
            match sigil {
                "{" => self.open(),
                "}" => self.close(),
                _ => {}
            }
            if sigil != "$" {
                text += bindings.names.get(whole).map_or(sigil, String::as_str);
            } else if let Some(inside) = rest.strip_prefix('<') {
                let (arguments, after) = inside.split_once('>').expect("a closing `>`");
                rest = after;
                self.directive(word, arguments, &mut bindings);
            } else {
                text += &self.hole(word, &mut bindings);
            }
        }
        Some(text + rest)
    }

    fn bound_name<'t>(&mut self, letter: &'t str, bindings: &mut Bindings<'t>) -> String {
        bindings.names.entry(letter).or_insert_with(|| self.fresh_name(&letter.to_lowercase())).clone()
    }

    fn directive<'t>(&mut self, word: &str, arguments: &'t str, bindings: &mut Bindings<'t>) {
        let (first, second) = arguments.split_once(' ').unwrap_or((arguments, ""));
        let ty = |name| Type::named(name).expect("a type");
        match word {
            "let" | "mut" => {
                let name = self.bound_name(first, bindings);
                self.declare(&name, ty(second), word == "mut");
            }
            "callable" => {
                let (name, cost) = (self.bound_name(first, bindings), SMALL_FUNCTION_STEPS);
                self.scope.functions.push(Function {
                    name,
                    parameters: vec![Type::Int],
                    result: ty(second),
                    cost,
                });
            }
            "loop" | "times" => {
                self.scope.repeats *= first.parse().ok().or(bindings.count).expect("a count").max(1);
                self.scope.in_loop |= word == "loop";
            }
            "returns" => (self.scope.returns, self.scope.in_loop) = (Some(ty(first)), false),
            "pure" => self.scope.pure = true,
            _ => panic!("unknown directive ${word}"),
        }
    }

    fn hole<'t>(&mut self, word: &'t str, bindings: &mut Bindings<'t>) -> String {
        if let Some(ty) = Type::named(word) {
            return self.expression(ty);
        }
        match word {
            "n" => bindings.count.get_or_insert_with(|| self.count()).to_string(),
            "at" => self.rng.usize(..=*bindings.count.as_ref().expect("$n comes first")).to_string(),
            "digit" => self.rng.u8(1..10).to_string(),
            "small" => self.rng.u16(..300).to_string(),
            "body" => self.block(),
            "jump" => self.jump(),
            "dump" => self.dump(4),
            "step" => self.unary_function(),
            "flow" => self.stream(Type::Int, bindings.count.get_or_insert(0)),
            "fold" => self.pipeline(Type::Int),
            "gather" => self.pipeline(Type::Ints),
            "result" => self.pipeline(Type::Any),
            _ if word.len() == 1 => self.bound_name(word, bindings),
            _ => {
                let choice = self.pick(grammar::words(word));
                self.expand(choice)
            }
        }
    }

    /// The text is an operand: it needs no parentheses around it.
    pub fn expression(&mut self, ty: Type) -> String {
        self.steps += self.scope.repeats;
        let room = self.scope.expression_room;
        let forms = expressions::of(ty);
        if room == 0 || self.percent(30) {
            return self.leaf(ty);
        }
        self.scope.expression_room = room - 1;
        let text = if self.takes_risk() {
            self.one_of(forms.risky, forms.literals[0])
        } else if self.scope.pure && !forms.arithmetic.is_empty() {
            self.one_of(forms.arithmetic, forms.literals[0])
        } else if let Some(call) = self.percent(18).then(|| self.call(Some(ty))).flatten() {
            call
        } else if !forms.arithmetic.is_empty() && self.percent(50) {
            self.one_of(forms.arithmetic, forms.literals[0])
        } else {
            self.one_of(forms.general, forms.literals[0])
        };
        self.scope.expression_room = room;
        text
    }

    fn leaf(&mut self, ty: Type) -> String {
        let stand_in = match ty {
            Type::Num => self.pick(&[Type::Num, Type::Num, Type::Int, Type::Float]),
            _ => ty,
        };
        let variable = self.percent(78).then(|| self.variable(stand_in, false)).flatten();
        variable.unwrap_or_else(|| self.literal(ty))
    }

    pub fn literal(&mut self, ty: Type) -> String {
        let template = self.pick(expressions::of(ty).literals);
        self.expand(template)
    }

    pub fn call(&mut self, result: Option<Type>) -> Option<String> {
        let function = self.function(|each| result.is_none_or(|ty| ty == each.result))?;
        let mut arguments: Vec<String> = function.parameters.iter().map(|&ty| self.expression(ty)).collect();
        if self.takes_risk() {
            arguments.push("0".into());
        }
        Some(if !arguments.is_empty() && self.percent(12) {
            format!("({} |> {}({}))", arguments[0], function.name, arguments[1..].join(", "))
        } else {
            format!("{}({})", function.name, arguments.join(", "))
        })
    }

    /// The name of a function from Int to Int.
    fn unary_function(&mut self) -> String {
        let found = self.function(|each| each.parameters == [Type::Int] && each.result == Type::Int);
        found.map_or("abs".into(), |function| function.name)
    }
}
