//! `stream`, and the operators that turn one Stream into another.

use super::{Collector, Groups, Seen, Sorter, function};
use crate::basics::{int, map as expect_map};
use hhy_core::stream::{next_item, require_bounded, require_collection};
use hhy_core::{Context, Flow, Native, Result, Source, Stream, Value, Visibility::Hidden, fail, ops};

struct Items {
    collection: Value,
    cursor: usize,
}

impl Source for Items {
    fn next(&mut self, _: &mut Context) -> Result<Option<Value>> {
        Ok(next_item(&self.collection, &mut self.cursor))
    }

    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        visit(&self.collection);
    }
}

pub fn stream(collection: &Value) -> Result<Value> {
    require_collection("stream", collection)?;
    Ok(Stream::of(Items { collection: collection.clone(), cursor: 0 }, false))
}

/// An operator: its input, its function if it has one, and a `pull` that holds the rest of its state.
struct Stage<P> {
    input: Flow,
    function: Value,
    pull: P,
}

trait Pull: FnMut(&mut Context, &mut Flow, &Value) -> Result<Option<Value>> + 'static {}
impl<P: FnMut(&mut Context, &mut Flow, &Value) -> Result<Option<Value>> + 'static> Pull for P {}

impl<P: Pull> Source for Stage<P> {
    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        (self.pull)(cx, &mut self.input, &self.function)
    }

    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        self.input.trace(visit);
        visit(&self.function);
    }
}

fn stage(input: &Stream, function: Value, pull: impl Pull) -> Result<Value> {
    Ok(Stream::of(Stage { input: input.claim()?, function, pull }, input.is_unbounded()))
}

fn stage_with_function(who: &str, args: &[Value], pull: impl Pull) -> Result<Value> {
    stage(Stream::expect(who, &args[0])?, function(who, &args[1])?, pull)
}

/// The next item that passes `test`.
#[inline]
fn next_where(
    cx: &mut Context,
    input: &mut Flow,
    mut test: impl FnMut(&mut Context, &Value) -> Result<bool>,
) -> Result<Option<Value>> {
    while let Some(item) = input.next(cx)? {
        if test(cx, &item)? {
            return Ok(Some(item));
        }
    }
    Ok(None)
}

pub fn map(args: &[Value]) -> Result<Value> {
    stage_with_function("map", args, |cx: &mut Context, input: &mut Flow, convert: &Value| {
        input.next(cx)?.map(|item| cx.call(convert, item, Hidden)).transpose()
    })
}

pub fn filter(args: &[Value]) -> Result<Value> {
    stage_with_function("where", args, |cx: &mut Context, input: &mut Flow, test: &Value| {
        next_where(cx, input, |cx, item| ops::truth(&cx.call(test, item.clone(), Hidden)?))
    })
}

pub fn inspect(args: &[Value]) -> Result<Value> {
    stage_with_function("inspect", args, |cx: &mut Context, input: &mut Flow, action: &Value| {
        next_where(cx, input, |cx, item| cx.call(action, item.clone(), Hidden).map(|_| true))
    })
}

/// Claims what the function of `flat_map` or `on_error` returned.
pub fn claim_inner(who: &str, returned: &Value) -> Result<Flow> {
    match returned.as_stream() {
        Some(stream) if stream.is_fresh() => stream.claim(),
        Some(_) => fail!(Type, "the function of {who} returned a Stream that was already used"),
        None => fail!(
            Type,
            "the function of {who} must return a Stream, got {}; end it with `|> stream`",
            returned.type_name()
        ),
    }
}

pub fn flat_map(args: &[Value]) -> Result<Value> {
    let mut inner: Option<Flow> = None;
    stage_with_function("flat_map", args, move |cx: &mut Context, input: &mut Flow, expand: &Value| {
        loop {
            if let Some(inner) = &mut inner
                && let Some(item) = inner.next(cx)?
            {
                return Ok(Some(item));
            }
            let Some(outer) = input.next(cx)? else { return Ok(None) };
            inner = Some(claim_inner("flat_map", &cx.call(expand, outer, Hidden)?)?);
        }
    })
}

pub fn on_error(args: &[Value]) -> Result<Value> {
    let mut replaced = false;
    stage_with_function("on_error", args, move |cx: &mut Context, input: &mut Flow, handler: &Value| {
        match input.next(cx) {
            Err(fault) if !replaced && cx.cancellation().is_none() => {
                replaced = true;
                let raised = cx.catch(fault)?;
                *input = claim_inner("on_error", &cx.call(handler, raised, Hidden)?)?;
                input.next(cx)
            }
            pulled => pulled,
        }
    })
}

pub fn take(args: &[Value]) -> Result<Value> {
    let (input, mut left) = (Stream::expect("take", &args[0])?, int("take", &args[1])?);
    let pull = move |cx: &mut Context, input: &mut Flow, _: &Value| {
        if left <= 0 {
            return Ok(None);
        }
        left -= 1;
        input.next(cx)
    };
    Ok(Stream::of(Stage { input: input.claim()?, function: Value::NULL, pull }, false))
}

pub fn skip(args: &[Value]) -> Result<Value> {
    let (input, mut left) = (Stream::expect("skip", &args[0])?, int("skip", &args[1])?.max(0));
    stage(input, Value::NULL, move |cx: &mut Context, input: &mut Flow, _: &Value| {
        next_where(cx, input, |_, _| {
            let passes = left == 0;
            left -= i64::from(!passes);
            Ok(passes)
        })
    })
}

pub fn distinct(args: &[Value]) -> Result<Value> {
    let mut seen = Seen::default();
    stage(
        Stream::expect("distinct", &args[0])?,
        Value::NULL,
        move |cx: &mut Context, input: &mut Flow, _: &Value| {
            next_where(cx, input, |_, item| seen.insert(item))
        },
    )
}

/// An operator that drains its input at the first pull. `start` checks its options, last of all.
fn barrier<C: Collector + 'static>(
    who: &str,
    input: &Stream,
    key: &Value,
    start: impl FnOnce() -> Result<C>,
) -> Result<Value> {
    let key = function(who, key)?;
    input.require_fresh()?;
    require_bounded(who, input.is_unbounded())?;
    let (mut collector, mut results) = (start()?, Items { collection: Value::NULL, cursor: 0 });
    stage(input, key, move |cx: &mut Context, input: &mut Flow, key: &Value| {
        if results.collection.is_null() {
            while let Some(item) = input.next(cx)? {
                collector.add(&cx.call(key, item.clone(), Hidden)?, item)?;
            }
            results.collection = collector.finish(cx)?;
        }
        results.next(cx)
    })
}

pub fn sort_by(args: &[Value]) -> Result<Value> {
    let input = Stream::expect("sort_by", &args[0])?;
    expect_map("sort_by", &args[1])?;
    barrier("sort_by", input, &args[2], || Sorter::new(&args[1]))
}

pub fn group_by(args: &[Value]) -> Result<Value> {
    barrier("group_by", Stream::expect("group_by", &args[0])?, &args[1], || Ok(Groups::default()))
}
