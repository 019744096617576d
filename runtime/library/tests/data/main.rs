//! Seeded property tests: each parser and writer against a plainer or independent one.

mod csv;
mod json;
mod regex;
mod text;
mod time_and_url;

use fastrand::Rng;
use hhy_core::{Context, Map, Result, Settings, Value};
use hhy_format::Builtin;
use std::sync::Arc;

fn context() -> Context {
    let settings = Settings {
        limits: Default::default(),
        dry_run: false,
        policy: hhy_policy::Policy::default(),
        args: Vec::new(),
        assets: Vec::new(),
        path_prefix: String::new(),
        module_paths: Vec::new(),
        callables: Vec::new(),
        core_value: |_, _| unreachable!(),
    };
    hhy_oracle::Session::new(Arc::new(settings)).cx
}

fn call<const N: usize>(builtin: Builtin, mut args: [Value; N]) -> Result<Value> {
    hhy_library::callable(builtin).unwrap()(&mut context(), &mut args)
}

fn call_for_text<const N: usize>(builtin: Builtin, args: [Value; N]) -> String {
    call(builtin, args).unwrap().as_str().unwrap().into()
}

fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    entries.into_iter().map(|(key, value)| (key.into(), value)).collect::<Map>().into()
}

fn strings(list: &Value) -> Vec<String> {
    list.as_list().unwrap().iter().map(|item| item.as_str().unwrap().into()).collect()
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Up to `most` of `pieces`, joined.
fn jumble(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pick(rng, pieces)).collect()
}
