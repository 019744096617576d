//! From syntax trees to a code image: resolve each module, emit each function, and link what is reachable.

mod assemble;
mod constant;
mod emit;
mod link;
mod program;
mod resolve;

use hhy_format::ModuleId;
use hhy_format::limits::COMPILER_STACK_BYTES;
use hhy_syntax::{Diagnostic, Project};
use program::Program;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Fewer nodes than this compile in less time than a thread takes to start.
const NODES_PER_THREAD: usize = 20_000;
const FUNCTIONS_PER_BATCH: usize = 64;

/// Compiles a program, whatever the checker says of it. It fails only past a size limit.
pub fn compile(project: &Project) -> Result<Vec<u8>, (ModuleId, Diagnostic)> {
    let nodes: usize =
        project.modules.iter().flat_map(|module| &module.syntax).map(|ast| ast.nodes().len()).sum();
    let threads = match nodes / NODES_PER_THREAD {
        0 | 1 => 1,
        wanted => std::thread::available_parallelism().map_or(1, |cores| cores.get().min(wanted)),
    };
    let modules =
        in_parallel(threads, project.modules.len(), || (), |(), id| resolve::module(&project.modules[id]));
    for ((id, resolved), module) in (0..).zip(&modules).zip(&project.modules) {
        if let (Some(name), Ok(ast)) = (resolved.overflow, &module.syntax) {
            let message = "too many names reach through nested functions; pass the values as arguments";
            return Err((id, Diagnostic::syntax(ast.pos(name), message)));
        }
    }
    let program = Program::new(project, modules);
    let batches: Vec<_> = program.functions.chunks(FUNCTIONS_PER_BATCH).collect();
    let emitted = in_parallel(
        threads,
        batches.len(),
        || emit::Emitter::new(&program),
        |emitter, batch| emitter.batch(batches[batch]),
    );
    link::link(&program, &emitted.into_iter().collect::<Result<Vec<_>, _>>()?, FUNCTIONS_PER_BATCH)
}

/// The result of each job in order. Each thread has a `state` of its own.
fn in_parallel<S, T: Send>(
    threads: usize,
    jobs: usize,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, usize) -> T + Sync,
) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut state = state();
        let mine = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&job| job < jobs);
        mine.map(|job| (job, work(&mut state, job))).collect::<Vec<_>>()
    };
    let mut done = std::thread::scope(|scope| {
        let start =
            |_| std::thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, worker).ok();
        let helpers: Vec<_> = (1..threads.min(jobs)).filter_map(start).collect();
        let mut done = worker();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|&(job, _)| job);
    done.into_iter().map(|(_, result)| result).collect()
}
