//! The flow operators. The VM's fused pipelines use the same checks, steps and collectors.

mod groups;
mod keys;
mod lazy;
mod seen;
mod sorter;
mod terminals;

pub use groups::Groups;
pub use lazy::claim_inner;
pub use seen::Seen;
pub use sorter::Sorter;
pub use terminals::{extreme_step, sum_step};

use hhy_core::{Callable, Fault, Result, Value};
use hhy_format::Builtin;

pub fn callable(builtin: Builtin) -> Option<Callable> {
    Some(match builtin {
        Builtin::Stream => |_, args| lazy::stream(&args[0]),
        Builtin::Map => |_, args| lazy::map(args),
        Builtin::Where => |_, args| lazy::filter(args),
        Builtin::Inspect => |_, args| lazy::inspect(args),
        Builtin::FlatMap => |_, args| lazy::flat_map(args),
        Builtin::Take => |_, args| lazy::take(args),
        Builtin::Skip => |_, args| lazy::skip(args),
        Builtin::Distinct => |_, args| lazy::distinct(args),
        Builtin::SortBy => |_, args| lazy::sort_by(args),
        Builtin::GroupBy => |_, args| lazy::group_by(args),
        Builtin::OnError => |_, args| lazy::on_error(args),
        Builtin::Collect => terminals::collect,
        Builtin::Count => terminals::count,
        Builtin::First => terminals::first,
        Builtin::Last => terminals::last,
        Builtin::Sum => terminals::sum,
        Builtin::Min => |cx, args| terminals::extreme(cx, args, false),
        Builtin::Max => |cx, args| terminals::extreme(cx, args, true),
        Builtin::Reduce => terminals::reduce,
        Builtin::Any => |cx, args| terminals::search(cx, args, true),
        Builtin::All => |cx, args| terminals::search(cx, args, false),
        Builtin::ForEach => terminals::for_each,
        _ => return None,
    })
}

fn function(who: &str, value: &Value) -> Result<Value> {
    if value.is_function() { Ok(value.clone()) } else { Err(Fault::expected(who, "a Function", value)) }
}

/// The state of a stage that reads all its input before it yields.
pub trait Collector {
    fn add(&mut self, key: &Value, item: Value) -> Result<()>;

    /// The results, as a List. It leaves the state empty.
    fn finish(&mut self, cx: &mut hhy_core::Context) -> Result<Value>;
}
