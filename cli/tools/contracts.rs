//! `hhy contracts`.

use crate::failure::{Failure, Status, USAGE};
use crate::report;
use clap::ArgMatches;
use hhy_format::Builtin;
use hhy_format::contract::{MANY, flag};
use serde_json::{Value, json};

pub fn execute(matches: &ArgMatches) -> Status {
    if matches.contains_id("others")
        || matches.get_one::<String>("format").is_none_or(|format| format != "json")
    {
        return Err(Failure { status: USAGE, text: "usage: hhy contracts --format json\n".into() });
    }
    let contracts: Vec<_> = Builtin::ALL.iter().copied().map(describe).collect();
    report::print_json(json!({ "contracts": contracts })).map(|()| 0)
}

fn describe(builtin: Builtin) -> Value {
    let contract = builtin.contract();
    let is_isolated = matches!(builtin, Builtin::Run | Builtin::Shell | Builtin::Parallel);
    json!({
        "action": contract.has(flag::ACTION),
        "cancellable": contract.has(flag::CANCEL),
        "effect": contract.effect.name(),
        "input": contract.input,
        "lazy": contract.has(flag::LAZY),
        "maximum_arity": (contract.max_arity != MANY).then_some(contract.max_arity),
        "minimum_arity": contract.min_arity,
        "name": contract.name,
        "output": contract.output,
        "sendable": contract.has(flag::SEND),
        "threading": if is_isolated { "isolated_process" } else { "main" },
    })
}
