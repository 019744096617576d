//! Printing, control, and the callables on numbers, Lists and Maps.

mod control;
mod maps;
mod numbers;
mod sequences;

pub use maps::{get, has_key};
pub use numbers::{div, sqrt};
pub use sequences::length;

use hhy_core::{Callable, Fault, List, Map, Result, Text, Value, ops};
use hhy_format::Builtin;

pub fn callable(builtin: Builtin) -> Option<Callable> {
    Some(match builtin {
        Builtin::Print => |cx, args| control::print(cx, args, "print", hhy_core::output::write),
        Builtin::PrintError => {
            |cx, args| control::print(cx, args, "print_error", hhy_core::output::write_error)
        }
        Builtin::Exit => |_, args| control::exit(args.first()),
        Builtin::Throw => |_, args| Err(hhy_core::fault::Reason::Raised(args[0].clone()).into()),
        Builtin::Cancel => |cx, _| Err(cx.cancel()),
        Builtin::Error => |cx, args| control::error(cx, &args[0], &args[1]),
        Builtin::Type => |_, args| Ok(args[0].type_name().into()),
        Builtin::IsType => |_, args| Ok((args[0].type_name() == text("is_type", &args[1])?.as_str()).into()),
        Builtin::ToString => |cx, args| control::to_string(cx, &args[0]),

        Builtin::Length => |_, args| length(&args[0]),
        Builtin::Contains => |_, args| sequences::contains(&args[0], &args[1]),
        Builtin::IndexOf => |_, args| sequences::index_of(&args[0], &args[1]),
        Builtin::Slice => |_, args| sequences::slice(args),
        Builtin::Concat => |_, args| sequences::concat(args),
        Builtin::Reverse => |_, args| Ok(list("reverse", &args[0])?.iter().rev().collect::<List>().into()),
        Builtin::RemoveAt => |_, args| sequences::remove_at(args),
        Builtin::Append => |_, args| in_place(args, |target, rest| ops::append(target, rest[0].clone())),
        Builtin::SetAt => {
            |_, args| in_place(args, |target, rest| ops::set_at(target, &rest[0], rest[1].clone()))
        }

        Builtin::Get => |_, args| get(&args[0], &args[1]),
        Builtin::HasKey => |_, args| has_key(&args[0], &args[1]),
        Builtin::Require => |_, args| maps::require(&args[0], &args[1]),
        Builtin::Put => |_, args| in_place(args, |target, rest| ops::put(target, &rest[0], rest[1].clone())),
        Builtin::RemoveKey => |_, args| in_place(args, |target, rest| maps::remove_key(target, &rest[0])),
        Builtin::Merge => |_, args| in_place(args, |target, rest| maps::merge(target, &rest[0])),
        Builtin::Pick => |_, args| maps::pick(&args[0], &args[1]),
        Builtin::Keys => |_, args| maps::column("keys", &args[0], |(key, _)| key.clone().into()),
        Builtin::Values => |_, args| maps::column("values", &args[0], |(_, value)| value.clone()),

        Builtin::Range => |_, args| Ok(Value::range(int("range", &args[0])?, int("range", &args[1])?)),
        Builtin::Abs => |_, args| numbers::abs(&args[0]),
        Builtin::Sqrt => |_, args| sqrt(&args[0]),
        Builtin::Pow => |_, args| numbers::pow(&args[0], &args[1]),
        Builtin::Floor => |_, args| numbers::whole("floor", &args[0], f64::floor),
        Builtin::Ceil => |_, args| numbers::whole("ceil", &args[0], f64::ceil),
        Builtin::Round => |_, args| numbers::whole("round", &args[0], f64::round),
        Builtin::Div => |_, args| div(&args[0], &args[1]),
        Builtin::Amount => |_, args| numbers::amount(&args[0]),
        _ => return None,
    })
}

/// Changes the first argument, which copies it only if it is shared, and returns it.
#[inline(always)]
fn in_place(args: &mut [Value], change: impl FnOnce(&mut Value, &[Value]) -> Result<()>) -> Result<Value> {
    let (target, rest) = args.split_at_mut(1);
    change(&mut target[0], rest)?;
    Ok(target[0].take())
}

#[inline]
pub fn int(who: &str, value: &Value) -> Result<i64> {
    value.as_int().ok_or_else(|| Fault::expected(who, "an Int", value))
}

#[inline]
pub(crate) fn text<'a>(who: &str, value: &'a Value) -> Result<&'a Text> {
    value.as_text().ok_or_else(|| Fault::expected(who, "a String", value))
}

#[inline]
pub(crate) fn list<'a>(who: &str, value: &'a Value) -> Result<&'a List> {
    value.as_list().ok_or_else(|| Fault::expected(who, "a List", value))
}

#[inline]
pub(crate) fn map<'a>(who: &str, value: &'a Value) -> Result<&'a Map> {
    value.as_map().ok_or_else(|| Fault::expected(who, "a Map", value))
}
