//! From syntax trees to a code image: resolve each module, emit each function, and link what is reachable.

mod assemble;
mod constant;
mod emit;
mod link;
mod program;
mod resolve;
pub mod workers;

use hhy_format::ModuleId;
use hhy_syntax::{Diagnostic, Project};
use program::Program;

/// Fewer nodes than this compile in less time than a thread takes to start.
const NODES_PER_THREAD: usize = 20_000;
const FUNCTIONS_PER_BATCH: usize = 64;

/// Compiles a program, whatever the checker says of it. It fails only past a size limit.
pub fn compile(project: &Project) -> Result<Vec<u8>, (ModuleId, Diagnostic)> {
    let nodes: usize =
        project.modules.iter().flat_map(|module| &module.syntax).map(|ast| ast.nodes().len()).sum();
    let threads = workers::threads_for(nodes / NODES_PER_THREAD);
    let modules = workers::map(threads, &project.modules, || (), |(), module| resolve::module(module));
    for ((id, resolved), module) in (0..).zip(&modules).zip(&project.modules) {
        if let (Some(name), Ok(ast)) = (resolved.overflow, &module.syntax) {
            let message = "too many names reach through nested functions; pass the values as arguments";
            return Err((id, Diagnostic::syntax(ast.pos(name), message)));
        }
    }
    let mut program = Program::new(project, modules);
    let batches: Vec<_> = program.functions.chunks(FUNCTIONS_PER_BATCH).collect();
    let emitted = workers::map(
        threads,
        &batches,
        || emit::Emitter::new(&program),
        |emitter, batch| emitter.batch(batch),
    );
    // The linker needs only the numbering, and its image can take the memory of the rest.
    program.modules = Vec::new();
    link::link(&program, emitted.into_iter().collect::<Result<Vec<_>, _>>()?, FUNCTIONS_PER_BATCH)
}
