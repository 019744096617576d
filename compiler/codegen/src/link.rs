//! Gathers the functions that the module bodies can reach into one image, and numbers them and their globals densely.

use crate::program::{FunctionRef, Program};
use hhy_format::code::{ImageParts, Operand, Writer};
use hhy_format::limits::MAX_IMAGE_BYTES;
use hhy_format::{ModuleId, Pos};
use hhy_syntax::Diagnostic;

/// Hands out new numbers in order of first use.
struct Renumbering {
    numbers: Vec<u32>,
    used: Vec<usize>,
}

impl Renumbering {
    fn new(count: usize) -> Self {
        Renumbering { numbers: vec![u32::MAX; count], used: Vec::new() }
    }

    fn number(&mut self, old: usize) -> u32 {
        if self.numbers[old] == u32::MAX {
            self.numbers[old] = self.used.len() as u32;
            self.used.push(old);
        }
        self.numbers[old]
    }
}

pub fn link(
    program: &Program,
    batches: Vec<ImageParts>,
    batch_size: usize,
) -> Result<Vec<u8>, (ModuleId, Diagnostic)> {
    let (mut functions, mut globals) =
        (Renumbering::new(program.functions.len()), Renumbering::new(program.globals));
    let mut image = ImageParts::default();
    image.code.reserve(batches.iter().map(|batch| batch.code.len()).sum());
    image.debug.reserve(batches.iter().map(|batch| batch.debug.len()).sum());
    image.links.number(program.callables.len() as u64);
    program.callables.iter().for_each(|callable| image.links.text(callable.name()));
    image.links.number(program.project.modules.len() as u64);
    for (module, source) in (0..).zip(&program.project.modules) {
        image
            .links
            .number(functions.number(program.function_number(FunctionRef { module, id: 0 }) as usize).into());
        image.links.text(&source.path);
    }
    while let Some(&old) = functions.used.get(image.functions.len()) {
        let function = batches[old / batch_size].view().function(old % batch_size).expect("each was emitted");
        let start = image.code.len();
        image.code.extend_from_slice(function.code);
        for instr in &mut image.code[start..] {
            match instr.opcode().operands()[1] {
                Operand::Function => instr.set_wide(functions.number(instr.wide())),
                Operand::Global => instr.set_wide(globals.number(instr.wide())),
                _ => {}
            }
        }
        image.handlers.extend_from_slice(function.handlers);
        image.constants.extend_from_slice(function.constants);
        image.debug.extend_from_slice(function.debug);
        image.end_function(*function.record);
    }
    drop(batches);
    image.globals = globals.used.len();
    Some(image.encode()).filter(|bytes| bytes.len() <= MAX_IMAGE_BYTES).ok_or_else(|| {
        let message = format!("the compiled program exceeds {} MiB; split it", MAX_IMAGE_BYTES >> 20);
        (0, Diagnostic::syntax(Pos { line: 1, column: 1 }, message))
    })
}
