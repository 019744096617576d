//! `parse_json` and `encode_json`.

mod encode;
mod layouts;
mod parse;

pub use encode::encode;
pub use parse::parse;
