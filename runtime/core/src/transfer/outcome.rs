//! What a `parallel` job may give back.

use super::parcel::{Parcel, Step};
use crate::fault::{Details, Reason, StackEntry};
use crate::{Code, Fault, Result, Value};

const MAX_RESULT_BYTES: usize = 64 << 20;
const MAX_RESULT_DEPTH: usize = 128;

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

impl Parcel {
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
}
