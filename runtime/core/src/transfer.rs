//! Carries values between threads, which share no heap: one side packs a [`Parcel`], the other builds its own copy.

use crate::fault::{Details, Reason, StackEntry};
use crate::value::tag;
use crate::{Code, Context, Fault, Items, List, Map, Result, Settings, Shape, Stream, Value, View};
use hashbrown::HashMap;
use std::sync::Arc;

const MAX_RESULT_BYTES: usize = 64 << 20;
const MAX_RESULT_DEPTH: usize = 128;

/// Makes a [`crate::Native`] anew from copies of the values that it held.
pub type Rebuild = Box<dyn Fn(Vec<Value>) -> Value + Send + Sync>;

/// What an engine hands to a `parallel` job: a value, and all the program state that its Functions can reach.
pub trait Snapshot {
    /// Whether taking it again would give the same, so that workers may keep the copy that they have.
    fn is_current(&self) -> bool;

    fn blueprint(&self) -> Arc<dyn Blueprint>;
}

/// The part of a [`Snapshot`] that crosses threads.
pub trait Blueprint: Send + Sync {
    /// On a worker's thread, under [`crate::stack::with_stack`]: an engine of its own, and its copy of the value.
    /// The caller's thread serves as a worker for brief jobs, so two engines may be active on one thread.
    fn start(&self, settings: Arc<Settings>) -> (Context, Value);
}

/// One step of a stack machine that builds values.
enum Step {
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
    steps: Vec<Step>,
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

    /// Whether this data is within the language's bounds on the result of a job.
    fn fits_in_a_result(&self) -> bool {
        let is_huge = |step: &Step| match step {
            Step::Str(text) => text.len() > MAX_RESULT_BYTES,
            Step::Buffer(bytes) => bytes.len() > MAX_RESULT_BYTES,
            _ => false,
        };
        !self.steps.iter().any(is_huge)
            && (self.steps.len() <= MAX_RESULT_DEPTH || self.depth() <= MAX_RESULT_DEPTH)
    }

    /// How deeply the collections in it nest.
    fn depth(&self) -> usize {
        let (mut stack, mut remembered) = (Vec::new(), Vec::new());
        for step in &self.steps {
            let mut holding = |count: usize| 1 + stack.drain(stack.len() - count..).max().unwrap_or(0);
            let depth = match step {
                Step::Bools(_) | Step::Ints(_) | Step::Floats(_) => 1,
                Step::List(len) => holding(*len),
                Step::Shaped(shape) => holding(shape.keys().len()),
                Step::Table(len) => holding(2 * len),
                Step::Again(index) => remembered[*index],
                Step::Remember => {
                    remembered.extend(stack.last().copied());
                    continue;
                }
                _ => 0,
            };
            stack.push(depth);
        }
        stack.pop().unwrap_or(0)
    }

    /// The copy of the last value that was added.
    pub fn unpack_one(&self) -> Value {
        self.unpack().pop().unwrap_or_default()
    }
}

/// How a job ended, ready to cross back to its caller.
pub struct PackedOutcome(std::result::Result<Parcel, PackedFault>);

/// Its reason, help and stack.
type PackedFault = (Reason<Parcel>, Option<String>, Vec<StackEntry>);

impl PackedOutcome {
    /// A result or raised value that holds a Function or a Stream becomes a `TypeError`.
    pub fn new(outcome: Result<Value>) -> PackedOutcome {
        let packed = outcome.map(|value| Parcel::of(&value)).map_err(|fault| {
            let Details { reason, help, stack, .. } = fault.into_details();
            (reason.map(|value| Parcel::of(&value)), help, stack)
        });
        match &packed {
            Ok(parcel) | Err((Reason::Raised(parcel), ..)) if parcel.holds_code => PackedOutcome::new(Err(
                Fault::new(Code::Type, "a parallel job cannot give back a Function or a Stream"),
            )),
            Ok(parcel) if !parcel.fits_in_a_result() => PackedOutcome::new(Err(Fault::new(
                Code::Process,
                "a parallel job cannot give back text over 64 MiB, or nesting over 128 levels; write it to a file",
            ))),
            _ => PackedOutcome(packed),
        }
    }

    pub fn unpack(self) -> Result<Value> {
        self.0.map(|parcel| parcel.unpack_one()).map_err(|(reason, help, stack)| {
            Fault::restore(reason.map(|parcel| parcel.unpack_one()), help, stack)
        })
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
