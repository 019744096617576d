//! The operators that consume a Stream.

use super::function;
use hhy_core::ops::{self, Arithmetic};
use hhy_core::stream::require_bounded;
use hhy_core::{Context, Fault, Flow, List, Result, Stream, Value, Visibility::Shown, shape};

/// Claims the input of a terminal that reads all of it.
fn whole_input(who: &str, input: &Value) -> Result<Flow> {
    let stream = Stream::expect(who, input)?;
    require_bounded(who, stream.is_unbounded())?;
    stream.claim()
}

fn fold<T>(
    cx: &mut Context,
    mut flow: Flow,
    mut state: T,
    mut step: impl FnMut(&mut Context, &mut T, Value) -> Result<()>,
) -> Result<T> {
    while let Some(item) = flow.next(cx)? {
        step(cx, &mut state, item)?;
    }
    Ok(state)
}

pub fn collect(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let push = |_: &mut Context, list: &mut List, item| {
        list.push(item);
        Ok(())
    };
    fold(cx, whole_input("collect", &args[0])?, List::new(), push).map(Value::from)
}

pub fn count(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let step = |_: &mut Context, count: &mut i64, _| {
        *count += 1;
        Ok(())
    };
    fold(cx, whole_input("count", &args[0])?, 0, step).map(Value::int)
}

pub fn first(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    Ok(Stream::expect("first", &args[0])?.claim()?.next(cx)?.into())
}

pub fn last(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    fold(cx, whole_input("last", &args[0])?, Value::NULL, |_, last, item| {
        *last = item;
        Ok(())
    })
}

#[inline]
pub fn sum_step(total: &mut Value, item: &Value) -> Result<()> {
    *total = match Arithmetic::Add.on_numbers(total, item) {
        Some(sum) => sum,
        None if item.as_int().is_some() => return Err(ops::int_overflow()),
        None => return Err(Fault::expected("sum", "numbers", item)),
    };
    Ok(())
}

pub fn sum(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    fold(cx, whole_input("sum", &args[0])?, Value::int(0), |_, total, item| sum_step(total, &item))
}

fn extreme_name(largest: bool) -> &'static str {
    if largest { "max" } else { "min" }
}

/// `best` is null before the first item.
#[inline]
pub fn extreme_step(best: &mut Value, item: &Value, largest: bool) -> Result<()> {
    if item.as_number().is_none() {
        return Err(Fault::expected(extreme_name(largest), "numbers", item));
    }
    if best.is_null() || if largest { ops::less(best, item, false)? } else { ops::less(item, best, false)? } {
        *best = item.clone();
    }
    Ok(())
}

pub fn extreme(cx: &mut Context, args: &mut [Value], largest: bool) -> Result<Value> {
    let flow = whole_input(extreme_name(largest), &args[0])?;
    fold(cx, flow, Value::NULL, |_, best, item| extreme_step(best, &item, largest))
}

pub fn reduce(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    Stream::expect("reduce", &args[0])?;
    let step = function("reduce", &args[2])?;
    let (flow, mut index) = (whole_input("reduce", &args[0])?, -1);
    fold(cx, flow, args[1].take(), |cx, acc, item| {
        index += 1;
        let state = shape!(Map: "acc", "item", "index").build([acc.take(), item, Value::int(index)]);
        *acc = cx.call(&step, state, Shown)?;
        Ok(())
    })
}

/// `any` stops at `true`, and `all` at `false`.
pub fn search(cx: &mut Context, args: &mut [Value], stop_at: bool) -> Result<Value> {
    let who = if stop_at { "any" } else { "all" };
    let (stream, test) = (Stream::expect(who, &args[0])?, function(who, &args[1])?);
    let mut flow = stream.claim()?;
    while let Some(item) = flow.next(cx)? {
        if ops::truth(&cx.call(&test, item, Shown)?)? == stop_at {
            return Ok(stop_at.into());
        }
    }
    Ok((!stop_at).into())
}

pub fn for_each(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let (stream, action) = (Stream::expect("for_each", &args[0])?, function("for_each", &args[1])?);
    fold(cx, stream.claim()?, Value::NULL, |cx, _, item| cx.call(&action, item, Shown).map(drop))
}
