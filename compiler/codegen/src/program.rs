//! The resolved modules as one program: the numbering of functions, globals and callables, and who needs which exports.

use crate::resolve::{Builtins, FunctionId, Known, Resolved, VariableId};
use hhy_format::{Builtin, ModuleId};
use hhy_syntax::Project;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionRef {
    pub module: ModuleId,
    pub id: FunctionId,
}

pub struct Program<'a> {
    pub project: &'a Project,
    pub modules: Vec<Resolved<'a>>,
    /// Every function, by its number before linking.
    pub functions: Vec<FunctionRef>,
    /// By module: the numbers of its first function and its first global.
    starts: Vec<(u32, u32)>,
    pub globals: usize,
    /// By module: whether an importer uses its exports as a Map.
    pub needs_export_map: Vec<bool>,
    pub callables: Vec<Builtin>,
    callable_indices: Vec<u16>,
}

impl<'a> Program<'a> {
    pub fn new(project: &'a Project, modules: Vec<Resolved<'a>>) -> Self {
        let mut needs_export_map: Vec<bool> = modules.iter().map(|module| module.may_return_early).collect();
        let (mut functions, mut starts, mut globals) = (Vec::new(), Vec::new(), 0);
        let mut named = Builtins::default();
        for (module, resolved) in (0..).zip(&modules) {
            starts.push((functions.len() as u32, globals as u32));
            functions.extend((0..resolved.functions.len() as u32).map(|id| FunctionRef { module, id }));
            named.0 = std::array::from_fn(|word| named.0[word] | resolved.builtins.0[word]);
            resolved.nested_imports.iter().for_each(|&target| needs_export_map[target as usize] = true);
            for variable in resolved.variables.iter().take_while(|variable| variable.is_top_level) {
                globals += 2;
                if let Known::Module(target) = variable.known {
                    needs_export_map[target as usize] |= variable.escapes;
                }
            }
        }
        let callables: Vec<_> =
            Builtin::ALL.iter().copied().filter(|&builtin| named.contains(builtin)).collect();
        let mut callable_indices = vec![u16::MAX; Builtin::ALL.len()];
        (0..).zip(&callables).for_each(|(index, &builtin)| callable_indices[builtin as usize] = index);
        Program {
            project,
            modules,
            functions,
            starts,
            globals,
            needs_export_map,
            callables,
            callable_indices,
        }
    }

    pub fn function_number(&self, function: FunctionRef) -> u32 {
        self.starts[function.module as usize].0 + function.id
    }

    /// The global of a top-level variable. The next one holds the final value of an `export let mut`.
    pub fn global(&self, module: ModuleId, variable: VariableId) -> u32 {
        self.starts[module as usize].1 + 2 * variable
    }

    pub fn callable(&self, builtin: Builtin) -> u16 {
        self.callable_indices[builtin as usize]
    }

    /// Whether importers can find the module's exports by name at compile time.
    pub fn has_static_exports(&self, module: ModuleId) -> bool {
        !self.modules[module as usize].may_return_early
    }
}
