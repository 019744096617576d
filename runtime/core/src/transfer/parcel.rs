//! A value as the steps that build it, with its shared parts and cycles.

use super::Rebuild;
use crate::value::tag;
use crate::{Items, List, Map, Shape, Stream, Value, View};
use hashbrown::HashMap;

/// One step of a stack machine that builds values.
pub(super) enum Step {
    Plain(crate::value::Plain),
    Str(Box<str>),
    Path(Box<str>),
    Buffer(Box<[u8]>),
    Range(i64, i64),
    Bools(Box<[bool]>),
    Ints(Box<[i64]>),
    Floats(Box<[f64]>),
    List(usize),
    Shaped(&'static Shape),
    /// Takes this many keys, each followed by its value.
    Table(usize),
    Closure(u32, usize),
    Native(Rebuild, usize),
    ForeignStream,
    Cell(usize),
    FillCell(usize),
    /// Keeps the value on top for `Again`, so that shared parts stay shared.
    Remember,
    Again(usize),
}

#[derive(Default)]
pub struct Parcel {
    pub(super) steps: Vec<Step>,
    cells: usize,
    /// Whether it holds a Function or a Stream, at any depth.
    pub holds_code: bool,
}

enum Work {
    Visit(Value),
    /// Runs after the children of this object.
    Finish(Step, Option<(u64, u64)>),
}

#[derive(Default)]
pub struct Packer {
    parcel: Parcel,
    remembered: HashMap<(u64, u64), usize>,
    cells: HashMap<u64, usize>,
    /// Each cell that was packed, and what it held.
    cell_contents: Vec<(Value, Value)>,
    /// The compiled functions met so far, for the VM to follow into their globals.
    pub functions: Vec<u32>,
}

impl Packer {
    /// Adds one more value to those that [`Parcel::unpack`] returns. Cells arrive frozen, and Streams unusable.
    pub fn add(&mut self, root: &Value) {
        let mut work = Vec::new();
        let mut unfilled = self.parcel.cells;
        self.visit(&root.clone(), &mut work);
        loop {
            match work.pop() {
                Some(Work::Visit(value)) => self.visit(&value, &mut work),
                Some(Work::Finish(step, shared)) => self.finish(step, shared),
                None => {
                    let Some((_, content)) = self.cell_contents.get(unfilled) else { break };
                    work.extend([Work::Finish(Step::FillCell(unfilled), None), Work::Visit(content.clone())]);
                    unfilled += 1;
                }
            }
        }
        self.parcel.cells = unfilled;
    }

    fn finish(&mut self, step: Step, shared: Option<(u64, u64)>) {
        self.parcel.steps.push(step);
        if let Some(words) = shared {
            self.parcel.steps.push(Step::Remember);
            self.remembered.insert(words, self.remembered.len());
        }
    }

    fn visit(&mut self, value: &Value, work: &mut Vec<Work>) {
        self.parcel.holds_code |= value.is_function() || value.tag() == tag::STREAM;
        self.functions.extend(value.function_index());
        if let Some(plain) = value.as_plain() {
            return self.finish(Step::Plain(plain), None);
        }
        if let Some(cell) = value.as_cell() {
            let index = *self.cells.entry(value.words().1).or_insert_with(|| {
                self.cell_contents.push((value.clone(), cell.get()));
                self.cell_contents.len() - 1
            });
            return self.finish(Step::Cell(index), None);
        }
        // Its parent and `work` each hold one count.
        let shared = (value.holders() > 2).then(|| value.words());
        if let Some(&index) = shared.and_then(|words| self.remembered.get(&words)) {
            return self.finish(Step::Again(index), None);
        }
        let (step, children) = take_apart(value);
        if children.is_empty() {
            return self.finish(step, shared);
        }
        work.push(Work::Finish(step, shared));
        work.extend(children.into_iter().rev().map(Work::Visit));
    }

    /// The parcel, and a test of whether each variable in it still holds what it did.
    pub fn seal(self) -> (Parcel, impl Fn() -> bool + 'static) {
        let is_unchanged = |(cell, content): &(Value, Value)| {
            cell.as_cell().is_some_and(|cell| cell.get().words() == content.words())
        };
        (self.parcel, move || self.cell_contents.iter().all(is_unchanged))
    }
}

/// The step that makes a heap value, and the values that it takes.
fn take_apart(value: &Value) -> (Step, Vec<Value>) {
    if let Some(closure) = value.as_closure() {
        return (Step::Closure(closure.function, closure.captures.len()), closure.captures.into());
    }
    if let Some((children, rebuild)) = value.as_any_native().and_then(|native| native.take_apart()) {
        return (Step::Native(rebuild, children.len()), children);
    }
    if let Some(fields) = value.as_fields() {
        return match fields.shaped() {
            Some((shape, values)) => (Step::Shaped(shape), values.into()),
            None => {
                let entries = fields.iter().flat_map(|(key, value)| [key.clone().into(), value.clone()]);
                (Step::Table(fields.len()), entries.collect())
            }
        };
    }
    let leaf = match value.view() {
        View::Str(text) => Step::Str(text.into()),
        View::Path(text) => Step::Path(text.into()),
        View::Buffer(bytes) => Step::Buffer(bytes.into()),
        View::Range(start, end) => Step::Range(start, end),
        View::List(list) => match list.items() {
            Items::Values(values) => return (Step::List(values.len()), values.into()),
            Items::Bools(items) => Step::Bools(items.into()),
            Items::Ints(items) => Step::Ints(items.into()),
            Items::Floats(items) => Step::Floats(items.into()),
        },
        _ => Step::ForeignStream,
    };
    (leaf, Vec::new())
}

impl Parcel {
    pub fn of(value: &Value) -> Parcel {
        let mut packer = Packer::default();
        packer.add(value);
        packer.parcel
    }

    /// This thread's copy of each value that was added.
    pub fn unpack(&self) -> Vec<Value> {
        let cells: Vec<Value> = (0..self.cells).map(|_| Value::cell(Value::NULL)).collect();
        let (mut stack, mut remembered) = (Vec::<Value>::new(), Vec::new());
        let unboxed = |items| {
            let mut list = List::new();
            list.extend_from_items(items);
            Value::from(list)
        };
        for step in &self.steps {
            let top = stack.len();
            let value = match step {
                Step::Plain(plain) => Value::from(*plain),
                Step::Str(text) => Value::from(&**text),
                Step::Path(text) => Value::path(text),
                Step::Buffer(bytes) => Value::buffer(bytes),
                Step::Range(start, end) => Value::range(*start, *end),
                Step::Bools(items) => unboxed(Items::Bools(items)),
                Step::Ints(items) => unboxed(Items::Ints(items)),
                Step::Floats(items) => unboxed(Items::Floats(items)),
                Step::List(len) => stack.drain(top - len..).collect::<List>().into(),
                Step::Shaped(shape) => shape.build(stack.drain(top - shape.keys().len()..)),
                Step::Table(len) => {
                    let mut parts = stack.drain(top - 2 * len..);
                    std::iter::from_fn(|| parts.next()?.into_text().zip(parts.next())).collect::<Map>().into()
                }
                Step::Closure(function, len) => Value::closure(*function, &mut stack.split_off(top - len)),
                Step::Native(rebuild, len) => rebuild(stack.split_off(top - len)),
                Step::ForeignStream => Stream::foreign(),
                Step::Cell(index) => cells[*index].clone(),
                Step::Again(index) => Value::clone(&remembered[*index]),
                Step::Remember => {
                    remembered.extend(stack.last().cloned());
                    continue;
                }
                Step::FillCell(index) => {
                    if let (Some(cell), Some(content)) = (cells[*index].as_cell(), stack.pop()) {
                        cell.replace(content);
                        cell.freeze();
                    }
                    continue;
                }
            };
            stack.push(value);
        }
        stack
    }

    /// The copy of the last value that was added.
    pub fn unpack_one(&self) -> Value {
        self.unpack().pop().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_parts_and_cycles_cross_in_linear_size() {
        let doubled = (0..40).fold(Value::from("a String too long to lie inline"), |part, _| {
            List::take_from(&mut [part.clone(), part]).into()
        });
        let cell = Value::cell(Value::NULL);
        let closure = Value::closure(7, &mut [cell.clone(), doubled]);
        cell.as_cell().unwrap().replace(closure.clone());
        let parcel = Parcel::of(&closure);
        assert!(parcel.holds_code && parcel.steps.len() < 200);
        let copy = parcel.unpack_one();
        let cell = copy.as_closure().unwrap().captures[0].as_cell().unwrap();
        assert!(cell.is_frozen());
        assert_eq!(cell.get().function_index(), Some(7));
        assert!(crate::equality::equal(
            &copy.as_closure().unwrap().captures[1],
            &closure.as_closure().unwrap().captures[1]
        ));
    }
}
