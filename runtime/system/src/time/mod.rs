//! `sleep`, `every`, `debounce` and `watch`.

pub mod debounce;
mod snapshot;
mod subscription;
pub mod watch;

use crate::{arguments, wait};
use hhy_core::{Context, Result, Source, Stream, Value, fail, shape};
use std::time::{Duration, SystemTime};

/// Wall-clock nanoseconds since 1970.
fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_nanos() as i64)
}

pub fn sleep(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let Some(duration) = arguments::duration(&args[0]) else {
        fail!(Value, "sleep expects a Duration that is not negative, such as 500ms");
    };
    wait::sleep(cx, duration)?;
    Ok(Value::NULL)
}

struct Ticks {
    period: Duration,
    count: i64,
}

impl Source for Ticks {
    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        wait::sleep(cx, self.period)?;
        self.count += 1;
        Ok(Some(shape!(Map: "index", "timestamp_ns").build([(self.count - 1).into(), now().into()])))
    }
}

pub fn every(period: &Value) -> Result<Value> {
    match arguments::positive_duration(period) {
        Some(period) => Ok(Stream::of(Ticks { period, count: 0 }, true)),
        None => fail!(Value, "every expects a Duration above zero, such as 5s"),
    }
}
