//! Text, regex, URL, JSON, CSV, date and time.

use hhy_core::Callable;
use hhy_format::Builtin;

pub fn callable(_builtin: Builtin) -> Option<Callable> {
    None
}
