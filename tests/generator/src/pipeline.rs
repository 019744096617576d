//! Pipelines: a source, some operators and a terminal.

use crate::grammar::pipelines;
use crate::state::{Generator, Type};

/// Arithmetic is cheap, and a kernel needs several batches to show its faults.
const PURE_LENGTH_FACTOR: usize = 4;
/// What a source or stage of unknown length is taken to multiply the work by.
const TYPICAL_LENGTH: usize = 8;

impl Generator {
    /// A Stream of `wanted`, with no parentheses around it. Sets `length` to about how many items it has.
    pub fn stream(&mut self, wanted: Type, length: &mut usize) -> String {
        self.open();
        let (text, _) = self.stages(Some(wanted), length);
        self.close();
        text
    }

    /// A whole pipeline as an operand: an Int, a List of Ints, or anything.
    pub fn pipeline(&mut self, result: Type) -> String {
        self.open();
        let (stream, item) = self.stages((result != Type::Any).then_some(Type::Int), &mut 0);
        let terminal = self.stage(pipelines::terminals(result), item, "count");
        self.close();
        format!("({stream} |> {terminal})")
    }

    fn stages(&mut self, wanted: Option<Type>, length: &mut usize) -> (String, Type) {
        let before = self.scope.repeats;
        self.scope.pure |= self.percent(50);
        let (mut text, mut item) = self.source();
        for _ in 0..self.rng.usize(..5) {
            let next = if self.percent(70) { item } else { self.item_type() };
            let operator = if next != item || self.percent(40) {
                self.mapping(item, next)
            } else if self.has_room() && self.percent(12) {
                self.scope.repeats *= TYPICAL_LENGTH;
                self.stage(pipelines::WIDENING, item, "skip(1)")
            } else if self.takes_risk() {
                self.stage(pipelines::RISKY_OPERATORS, item, "skip(1)")
            } else {
                self.stage(pipelines::operators(item), item, "skip(1)")
            };
            text += &format!(" |> {operator}");
            item = next;
        }
        if let Some(wanted) = wanted.filter(|&wanted| wanted != item) {
            text += &format!(" |> {}", self.mapping(item, wanted));
            item = wanted;
        }
        *length = self.scope.repeats / before;
        (text, item)
    }

    fn has_room(&self) -> bool {
        self.scope.repeats * TYPICAL_LENGTH <= self.scope.most_repeats
    }

    fn item_type(&mut self) -> Type {
        use Type::*;
        self.pick(if self.scope.pure { &[Int, Int, Float, Num] } else { &[Int, Int, Float, Num, Str, Rec] })
    }

    fn source(&mut self) -> (String, Type) {
        if self.has_room() && self.percent(35) {
            let (template, item) = self.pick(pipelines::COLLECTIONS);
            let text = self.expand(template);
            self.scope.repeats *= TYPICAL_LENGTH;
            return (text, item);
        }
        let long = self.scope.pure && self.scope.repeats == 1 && self.percent(40);
        let length = self.count() * if long { PURE_LENGTH_FACTOR } else { 1 };
        let table = if self.takes_risk() { pipelines::EDGE_RANGES } else { pipelines::RANGES };
        let template = self.pick(table).replace("LENGTH", &length.to_string());
        let text = self.expand(&template);
        self.scope.repeats *= length.max(1);
        (text, Type::Int)
    }

    fn mapping(&mut self, from: Type, to: Type) -> String {
        let template = if self.scope.pure { pipelines::MAPPINGS[0] } else { self.pick(pipelines::MAPPINGS) };
        self.closure_stage(&template.replace("RESULT", to.name()), from)
    }

    fn stage(&mut self, table: &[&'static str], item: Type, fallback: &'static str) -> String {
        let template = self.favourite(table);
        let fits = !template.contains("$body") || !self.scope.pure;
        self.closure_stage(if fits { template } else { fallback }, item)
    }

    /// `{ EACH` opens a closure whose parameter is an item.
    fn closure_stage(&mut self, template: &str, item: Type) -> String {
        let template =
            template.replace("EACH", "$P -> $let<P ITEM>$returns<ITEM>").replace("ITEM", item.name());
        let room = self.scope.expression_room;
        // A closure is worth having only with an expression in it, yet pipelines must not nest for ever.
        let only_arithmetic = self.scope.pure;
        self.scope.pure |= room == 0;
        self.scope.expression_room = if self.scope.pure { 2 } else { room.min(2) };
        let text = self.expand(&template);
        (self.scope.expression_room, self.scope.pure) = (room, only_arithmetic);
        text
    }
}
