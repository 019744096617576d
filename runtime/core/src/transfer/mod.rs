//! Carries values between threads, which share no heap: one side packs a [`Parcel`], the other builds its own copy.

mod outcome;
mod parcel;

pub use outcome::PackedOutcome;
pub use parcel::{Packer, Parcel};

use crate::{Context, Settings, Value};
use std::sync::Arc;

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
