//! Plan validation: bounds the frames, resolves the callables by name, and derives the capabilities.

use crate::rule::{Rule, require};
use hhy_format::code::{Image, Reader};
use hhy_format::limits::MAX_REGISTERS;
use hhy_format::{Builtin, Capabilities};

#[derive(Debug, Default)]
pub struct Plan<'a> {
    pub callables: Vec<Builtin>,
    pub capabilities: Capabilities,
    pub module_bodies: Vec<u32>,
    pub module_paths: Vec<&'a str>,
    pub max_registers: usize,
}

pub fn resolve<'a>(image: &Image<'a>) -> Result<Plan<'a>, Rule> {
    let mut plan = Plan::default();
    require(image.globals <= image.code.len(), Rule::Globals)?;
    for record in image.functions {
        let registers = record.registers.get();
        require(record.parameters.get() < registers && registers <= MAX_REGISTERS, Rule::Frame)?;
        plan.max_registers = plan.max_registers.max(registers);
    }

    let mut links = Reader(image.links);
    for _ in 0..links.index().filter(|&count| count as usize <= Builtin::ALL.len()).ok_or(Rule::Links)? {
        let callable = Builtin::from_name(links.text().ok_or(Rule::Links)?).ok_or(Rule::UnknownCallable)?;
        plan.capabilities = plan.capabilities.union(callable.contract().capabilities);
        plan.callables.push(callable);
    }
    for _ in 0..links.index().filter(|&count| count as usize <= image.functions.len()).ok_or(Rule::Links)? {
        let (body, path) = links.index().zip(links.text()).ok_or(Rule::Links)?;
        let record = image.functions.get(body as usize);
        require(record.is_some_and(|record| record.parameters.get() == 0), Rule::ModuleBody)?;
        plan.module_bodies.push(body);
        plan.module_paths.push(path);
    }
    require(links.0.is_empty() && !plan.module_bodies.is_empty(), Rule::Links)?;
    Ok(plan)
}
