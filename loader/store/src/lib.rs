//! Programs on disk: bounded reading, finding imports, atomic writing, signatures and the cache.

mod input;
mod read;
mod resolver;
mod sources;

pub use input::{Input, InputError, Script};
pub use read::{Buffer, read_small};
pub use resolver::Resolver;
pub use sources::{Content, Sources};
