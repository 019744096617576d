//! Programs on disk: bounded reading, finding imports, atomic writing, signatures and the cache.

pub mod cache;
mod change;
mod input;
mod load;
mod oversized;
mod read;
mod resolver;
pub mod signature;
mod sources;
pub mod standalone;
mod write;

pub use change::Change;
pub use input::{ArtifactFile, Input, InputError, Script};
pub use load::{LoadError, examine_code, load_code};
pub use oversized::Oversized;
pub use read::{Buffer, digest_of_file, read_small};
pub use resolver::Resolver;
pub use sources::{Content, Sources, shown_path};
pub use write::{Permissions, write_output};
