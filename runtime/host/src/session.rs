//! Runs one input after another in the same scope, for the REPL.

use crate::{ENTRY_PATH, Outcome, RunOptions, end_over_memory_limit, outcome, settings};
use hhy_core::{Settings, Value, display, memory, output, stack};
use hhy_format::{ChosenLimits, CoreName, ModuleId, limits};
use hhy_syntax::Module;
use std::sync::Arc;

/// It has the default limits, no arguments and no policy.
pub struct Session(hhy_oracle::Session);

impl Session {
    /// The stack on which to parse and run inputs.
    pub fn stack_bytes() -> usize {
        stack::bytes_for(&ChosenLimits::default().resolve()).max(limits::COMPILER_STACK_BYTES)
    }

    #[expect(clippy::new_without_default, reason = "it sets the memory limit of the process")]
    pub fn new() -> Session {
        let options = RunOptions {
            args: Vec::new(),
            limits: ChosenLimits::default().resolve(),
            dry_run: false,
            jit: false,
            policy: Default::default(),
            path_prefix: String::new(),
            assets: Vec::new(),
        };
        ENTRY_PATH.get_or_init(|| "<repl>".into());
        memory::set_limit(options.limits.max_memory, end_over_memory_limit);
        Session(hhy_oracle::Session::new(settings(options, Vec::new())))
    }

    fn settings_mut(&mut self) -> &mut Settings {
        Arc::make_mut(&mut self.0.cx.settings)
    }

    /// Gives `module` the next [`ModuleId`].
    pub fn add_module(&mut self, module: &'static Module) {
        self.settings_mut().module_paths.push(&module.path);
        self.0.add_module(module);
    }

    /// Returns the index that the first of them gets.
    pub fn add_assets(&mut self, assets: impl Iterator<Item = &'static [u8]>) -> u32 {
        let first = self.0.cx.settings.assets.len();
        self.settings_mut().assets.extend(assets);
        first as u32
    }

    /// Runs a module as an input, and with `echo` prints its value. Gives how it ended, unless it ran through.
    pub fn run(&mut self, input: ModuleId, echo: bool) -> Option<Outcome> {
        hhy_system::begin_run(&self.0.cx.settings.limits, crate::end_over_time_limit);
        let show =
            |value: Value| if echo { output::write(&(display::to_string(&value) + "\n")) } else { Ok(()) };
        let result = self.0.run(input).and_then(show);
        hhy_system::end_run();
        result.and(output::flush()).err().map(|fault| outcome(fault, &self.0.cx.settings))
    }

    /// The names declared so far, sorted.
    pub fn variables(&self) -> Vec<&'static str> {
        self.0.variable_names()
    }

    /// The keys of what a chain such as `config.server` leads to. Nothing runs.
    pub fn members(&mut self, chain: &str) -> Vec<String> {
        let mut names = chain.split('.');
        let first = names.next().unwrap_or_default();
        let root = self.0.variable(first).or_else(|| self.0.cx.core_value(CoreName::from_name(first)?).ok());
        let owner = names.fold(root, |owner, name| owner?.as_fields()?.field(name).cloned());
        let fields = owner.as_ref().and_then(Value::as_fields);
        fields.iter().flat_map(|fields| fields.iter()).map(|(key, _)| key.as_str().into()).collect()
    }
}
