//! What this build of `hhy` is. `build.rs` derives the values.

use hhy_format::artifact::{Builder, ENVELOPE_VERSION, LANGUAGE_VERSION, Stamp};

/// With the platform that it runs on as the target.
pub const THIS: Builder<'static> = Builder {
    version: env!("CARGO_PKG_VERSION"),
    language: LANGUAGE_VERSION,
    bytecode: env!("HHY_BYTECODE_VERSION"),
    kernel: env!("HHY_KERNEL_VERSION"),
    target: env!("HHY_TARGET"),
};
pub const COMPILER: &str = env!("HHY_COMPILER_IDENTITY");

/// For code that is compiled here, to run here.
pub fn stamp(policy: Option<&str>) -> Stamp<'_> {
    Stamp { builder: THIS, compiler: COMPILER, policy, recompiled_from: None }
}

pub fn describe(builder: &Builder<'_>) -> String {
    let Builder { version, language, bytecode, kernel, .. } = builder;
    format!("hhy {version} (language {language}, bytecode {bytecode}, kernel {kernel})")
}

/// What `--version` prints.
pub fn report() -> String {
    let Builder { version, language, bytecode, kernel, target } = THIS;
    format!(
        "hhy {version}\nlanguage {language}\nbytecode {bytecode}\nkernel {kernel}\nformat {ENVELOPE_VERSION}\n\
         compiler {COMPILER}\ntarget {target}\n"
    )
}
