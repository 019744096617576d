//! The Stream protocol. To claim a Stream is to take its [`Flow`] out of it, and to close one is to drop that.

use crate::value::Deferred;
use crate::{Code, Context, Fault, Native, Result, Value, stack};
use std::cell::RefCell;

/// A producer of items. It releases what it holds when it is dropped, and is not pulled after its end or an error.
pub trait Source: 'static {
    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>>;

    /// As [`Native::trace`].
    fn trace(&self, _visit: &mut dyn FnMut(&Value)) {}
}

/// A claimed Stream. It closes itself at its end and on an error.
pub struct Flow {
    source: Option<Deferred<dyn Source>>,
    /// Whether it comes from `every` or `watch` with no `take` since.
    pub unbounded: bool,
}

impl Flow {
    /// Pulls one item. Every pull is a check point.
    #[inline]
    pub fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        let Some(source) = &mut self.source else { return Ok(None) };
        let pulled = cx.check().and_then(|()| stack::check()).and_then(|()| source.next(cx));
        if !matches!(pulled, Ok(Some(_))) {
            self.close();
        }
        pulled
    }

    #[inline(never)]
    pub fn close(&mut self) {
        self.source = None;
    }
}

impl Native for Flow {
    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        // A chain too deep to walk is merely never collected as part of a cycle.
        if let (Some(source), Ok(())) = (&self.source, stack::check()) {
            source.trace(visit);
        }
    }
}

enum State {
    Fresh(Deferred<dyn Source>),
    Claimed,
    /// A `parallel` job's stand-in for a Stream that existed before the job.
    Foreign,
}

/// The content of a Stream value.
pub struct Stream {
    state: RefCell<State>,
    unbounded: bool,
}

impl Stream {
    /// A new Stream value.
    pub fn of(source: impl Source, unbounded: bool) -> Value {
        Value::stream(Stream { state: State::Fresh(Deferred::new(Box::new(source))).into(), unbounded })
    }

    pub fn foreign() -> Value {
        Value::stream(Stream { state: State::Foreign.into(), unbounded: false })
    }

    /// The Stream that `callable` was given, or the `TypeError` that says how to make one.
    pub fn expect<'a>(callable: &str, value: &'a Value) -> Result<&'a Stream> {
        value.as_stream().ok_or_else(|| {
            let can_stream =
                value.as_list().is_some() || value.as_map().is_some() || value.as_range().is_some();
            let advice = if can_stream { "; put `|> stream` before it" } else { "" };
            Fault::new(Code::Type, format!("{callable} expects a Stream, got {}{advice}", value.type_name()))
        })
    }

    pub fn is_fresh(&self) -> bool {
        matches!(*self.state.borrow(), State::Fresh(_))
    }

    pub fn is_unbounded(&self) -> bool {
        self.unbounded
    }

    /// Raises what `claim` would, without claiming.
    pub fn require_fresh(&self) -> Result<()> {
        match *self.state.borrow() {
            State::Fresh(_) => Ok(()),
            State::Claimed => {
                Err(Fault::new(Code::Value, "this Stream was already used; `collect` it to read it twice"))
            }
            State::Foreign => {
                Err(Fault::new(Code::Check, "a parallel job cannot consume a Stream made outside it"))
            }
        }
    }

    pub fn claim(&self) -> Result<Flow> {
        self.require_fresh()?;
        let source = match self.state.replace(State::Claimed) {
            State::Fresh(source) => Some(source),
            _ => None,
        };
        Ok(Flow { source, unbounded: self.unbounded })
    }

    pub(crate) fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        if let State::Fresh(source) = &*self.state.borrow() {
            source.trace(visit);
        }
    }
}

/// Refuses an unbounded input to `callable`, which must read all of it.
pub fn require_bounded(callable: &str, unbounded: bool) -> Result<()> {
    if unbounded {
        crate::fail!(UnboundedBarrier, "{callable} needs a Stream that ends; apply take(n) before it");
    }
    Ok(())
}

/// The items of a List, Range or Map, for `stream` and `for`. `cursor` starts at 0.
#[inline]
pub fn next_item(collection: &Value, cursor: &mut usize) -> Option<Value> {
    if let Some(map) = collection.as_map() {
        let (key, value) = map.next_entry(cursor)?;
        return Some(crate::shape!(Map: "key", "value").build([key.clone().into(), value.clone()]));
    }
    let item = match collection.as_range() {
        Some((start, end)) => start.checked_add_unsigned(*cursor as u64).filter(|&item| item < end)?.into(),
        None => collection.as_list()?.get(*cursor)?,
    };
    *cursor += 1;
    Some(item)
}

/// Refuses what [`next_item`] cannot walk. `who` is `stream` or `for`.
pub fn require_collection(who: &str, value: &Value) -> Result<()> {
    if value.as_list().is_some() || value.as_map().is_some() || value.as_range().is_some() {
        return Ok(());
    }
    let wanted = if who == "for" { "a List, Range, Map or Stream" } else { "a List, Range or Map" };
    Err(Fault::expected(who, wanted, value))
}
