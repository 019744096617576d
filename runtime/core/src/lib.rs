//! Values, operators, errors and the context that every engine shares.

pub mod context;
pub mod display;
pub mod equality;
pub mod fault;
pub mod interrupt;
pub mod memory;
pub mod ops;
pub mod output;
pub mod profile;
pub mod refusal;
pub mod scan;
pub mod stack;
pub mod stream;
pub mod transfer;
pub mod value;

pub use context::{Callable, Context, Engine, Settings, Visibility};
pub use fault::{Code, Fault, Result};
pub use stream::{Flow, Source, Stream};
pub use value::{
    Cell, DateTime, Fields, Items, List, Map, Native, RecordKind, Regex, Shape, Text, Value, View,
};
