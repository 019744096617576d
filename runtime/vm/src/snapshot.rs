//! What a `parallel` job gets: a value, and copies of the globals and modules that its functions can reach.

use crate::jit;
use crate::machine::Machine;
use crate::modules::ModuleState;
use hashbrown::HashSet;
use hhy_core::transfer::{Blueprint, Packer, Parcel, Snapshot};
use hhy_core::{Context, Settings, Value};
use hhy_format::code::Operand;
use hhy_verify::Verified;
use std::rc::{Rc, Weak};
use std::sync::Arc;

/// The parcel holds the value, and then that of each global and module in turn.
struct Copy {
    program: &'static Verified,
    jit: jit::Mode,
    parcel: Parcel,
    parts: Vec<Part>,
}

#[derive(Clone)]
enum Part {
    Global(usize),
    Module(usize, ModuleState<()>),
}

struct Taken<F> {
    copy: Arc<Copy>,
    machine: Weak<Machine>,
    /// What each part held. Holding it too keeps it from changing in place.
    originals: Vec<Value>,
    cells_are_unchanged: F,
}

fn module_value(machine: &Machine, module: usize) -> (ModuleState<()>, Value) {
    let mut value = Value::NULL;
    (machine.modules.borrow()[module].clone().map(|held| value = held), value)
}

pub fn take(machine: &Machine, value: &Value) -> Box<dyn Snapshot> {
    let (mut packer, mut parts, mut originals) = (Packer::default(), Vec::new(), Vec::new());
    let mut seen = HashSet::new();
    packer.add(value);
    while let Some(function) = packer.functions.pop() {
        if !seen.insert((Operand::Function as u8, function as usize)) {
            continue;
        }
        for instr in machine.program.function(function as usize).code {
            let (part, original) = match (instr.opcode().operands()[1], instr.wide()) {
                (Operand::Function, callee) => {
                    packer.functions.push(callee as u32);
                    continue;
                }
                (kind @ Operand::Global, global) if seen.insert((kind as u8, global)) => {
                    (Part::Global(global), machine.global(global))
                }
                (kind @ Operand::Module, module) if seen.insert((kind as u8, module)) => {
                    let (state, value) = module_value(machine, module);
                    packer.functions.extend(
                        matches!(state, ModuleState::Unloaded)
                            .then(|| machine.program.module_bodies()[module]),
                    );
                    (Part::Module(module, state), value)
                }
                _ => continue,
            };
            packer.add(&original);
            parts.push(part);
            originals.push(original);
        }
    }
    let (parcel, cells_are_unchanged) = packer.seal();
    let copy = Arc::new(Copy { program: machine.program, jit: machine.jit, parcel, parts });
    Box::new(Taken { copy, machine: machine.itself.clone(), originals, cells_are_unchanged })
}

impl<F: Fn() -> bool> Snapshot for Taken<F> {
    fn is_current(&self) -> bool {
        let Some(machine) = self.machine.upgrade() else { return false };
        let is_unchanged = |(part, original): (&Part, &Value)| match part {
            Part::Global(global) => machine.global(*global).words() == original.words(),
            // A job that loads a module leaves state behind, which the next job must not see.
            Part::Module(_, ModuleState::Unloaded) => false,
            Part::Module(module, state) => {
                std::mem::discriminant(state) == std::mem::discriminant(&module_value(&machine, *module).0)
            }
        };
        self.copy.parts.iter().zip(&self.originals).all(is_unchanged) && (self.cells_are_unchanged)()
    }

    fn blueprint(&self) -> Arc<dyn Blueprint> {
        self.copy.clone()
    }
}

impl Blueprint for Copy {
    fn start(&self, settings: Arc<Settings>) -> (Context, Value) {
        let machine: Rc<Machine> = Machine::new(self.program, &settings, self.jit);
        let (mut values, mut frozen) = (self.parcel.unpack().into_iter(), vec![false; machine.globals.len()]);
        let value = values.next().unwrap_or_default();
        for (part, value) in self.parts.iter().zip(values) {
            match part.clone() {
                Part::Global(global) => {
                    frozen[global] = !value.is_undeclared();
                    machine.globals[global].set(value);
                }
                Part::Module(module, state) => machine.modules.borrow_mut()[module] = state.map(|()| value),
            }
        }
        machine.frozen.replace(frozen);
        machine.is_job.set(true);
        (Context::new(settings, machine), value)
    }
}
