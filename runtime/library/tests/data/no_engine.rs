//! An engine for callables that run no script code. The fuzzers use it too.

use hhy_core::transfer::Snapshot;
use hhy_core::{Context, Engine, Fault, Result, Value, Visibility};

pub struct NoEngine;

impl Engine for NoEngine {
    fn call(&self, _: &mut Context, _: &Value, _: Value, _: Visibility) -> Result<Value> {
        unreachable!()
    }

    fn locate(&self, _: &Context, _: &mut Fault) {}

    fn snapshot(&self, _: &Context, _: &Value) -> Result<Box<dyn Snapshot>> {
        unreachable!()
    }
}
