//! The register VM.

use hhy_core::{Result, Settings};
use hhy_verify::Verified;
use std::sync::Arc;

pub fn run(_program: &'static Verified, _settings: Arc<Settings>, _jit: bool) -> Result<()> {
    hhy_core::fail!(Check, "the VM is not built yet; use --engine ast")
}
