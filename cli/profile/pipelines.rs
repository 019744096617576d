//! What the compiler made of each pipeline of a program.

use crate::run::Code;
use crate::with_compiler_stack;
use hhy_format::code::{Constant, DebugInfo, Function, Fusion, Op, PipelineNote};
use hhy_format::kernel::KernelOp;
use hhy_host::profile::Place;

const MAX_LISTED: usize = 1024;
/// More than the compiler fuses. An artifact's debug tables are not verified.
const MAX_STAGES: u32 = 64;

pub struct Pipeline {
    /// Of its consumer.
    pub place: Place,
    pub is_fused: bool,
    pub reason: &'static str,
    pub stages: u32,
    /// Empty if it has none.
    pub kernel: Vec<KernelOp>,
}

/// In the order of the source.
#[derive(Default)]
pub struct Pipelines {
    pub listed: Vec<Pipeline>,
    pub dropped: usize,
}

impl Pipelines {
    pub fn of(code: Code) -> Pipelines {
        match code {
            Code::Bytecode(program) => Pipelines::in_program(program),
            Code::Tree(project) => {
                let image = with_compiler_stack(|| hhy_codegen::compile(project)).unwrap_or_default();
                let program = hhy_verify::verify(image.leak());
                let Pipelines { listed, dropped } =
                    program.map(|it| Pipelines::in_program(&it)).unwrap_or_default();
                let unfused = |Pipeline { place, .. }| Pipeline {
                    place,
                    is_fused: false,
                    reason: "not_bytecode",
                    stages: 0,
                    kernel: Vec::new(),
                };
                Pipelines { listed: listed.into_iter().map(unfused).collect(), dropped }
            }
        }
    }

    fn in_program(program: &hhy_verify::Verified) -> Pipelines {
        let notes_in = |index| {
            let notes = DebugInfo::decode(program.function(index).debug).pipelines;
            notes.into_iter().map(move |note| (note, index))
        };
        let mut notes: Vec<_> = (0..program.image().functions.len()).flat_map(notes_in).collect();
        // Inlining copies a pipeline.
        notes.sort_unstable();
        notes.dedup_by_key(|(note, _)| *note);
        let mut kernels = (usize::MAX, Vec::new());
        let describe = |&(PipelineNote { module, pos, fusion, stages }, index): &(PipelineNote, usize)| {
            let place = Place { module, pos };
            if fusion == Fusion::Kernel && kernels.0 != index {
                kernels = (index, kernels_in(program.function(index)));
            }
            let kernel = kernels.1.iter().find(|kernel| fusion == Fusion::Kernel && kernel.0 == place);
            Pipeline {
                place,
                is_fused: matches!(fusion, Fusion::Kernel | Fusion::Loop),
                reason: fusion.reason(),
                stages: stages.min(MAX_STAGES),
                kernel: kernel.map(|kernel| kernel.1.clone()).unwrap_or_default(),
            }
        };
        let listed = notes.iter().take(MAX_LISTED).map(describe).collect();
        Pipelines { listed, dropped: notes.len().saturating_sub(MAX_LISTED) }
    }
}

fn kernels_in(function: Function) -> Vec<(Place, Vec<KernelOp>)> {
    let info = DebugInfo::decode(function.debug);
    let constants: Vec<_> = function.decoded_constants().collect();
    let kernels = (0..).zip(function.code).filter(|(_, instr)| instr.opcode() == Op::Kernel);
    let placed = kernels.filter_map(|(pc, instr)| {
        let (Constant::Kernel(kernel), site) = (constants[instr.c.get()], info.site(pc)) else { return None };
        Some((
            Place { module: info.module(site), pos: site.pos },
            kernel.steps().flatten().map(|step| step.op).collect(),
        ))
    });
    placed.collect()
}
