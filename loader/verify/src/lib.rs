//! The verifier and plan validation: the only way into the VM.
//!
//! Both take one pass, over every function whether it is called or not, and allocate nothing for each.

mod function;
mod kernel;
mod plan;
mod rule;

pub use rule::{Rule, VerifyError};

use hhy_format::code::{Function, Image};
use hhy_format::phase::Phase;
use hhy_format::{Builtin, Capabilities};

/// A program that keeps every [`Rule`]. Only [`verify`] makes one.
#[derive(Debug)]
pub struct Verified {
    image: Image<'static>,
    plan: plan::Plan<'static>,
}

pub fn verify(image: &'static [u8]) -> Result<Verified, VerifyError> {
    Phase::Verify.run(|| verify_image(image)).map(|(image, plan)| Verified { image, plan })
}

/// Verifies code that will not be run, and so need not stay in memory. Gives what it can reach.
pub fn examine(image: &[u8]) -> Result<Capabilities, VerifyError> {
    Phase::Verify.run(|| verify_image(image)).map(|(_, plan)| plan.capabilities)
}

fn verify_image(image: &[u8]) -> Result<(Image<'_>, plan::Plan<'_>), VerifyError> {
    let image = Image::parse(image).map_err(|_| Rule::Layout)?;
    let mut plan = Phase::Plan.run(|| plan::resolve(&image))?;
    let mut verifier = function::Verifier::new(&image, &plan);
    for index in 0..image.functions.len() {
        verifier.verify(index)?;
    }
    if verifier.reads_env {
        plan.capabilities = plan.capabilities.union(Capabilities::ENV);
    }
    Ok((image, plan))
}

impl Verified {
    pub fn image(&self) -> &Image<'static> {
        &self.image
    }

    /// The function at an index that the image names.
    pub fn function(&self, index: usize) -> Function<'static> {
        self.image.function(index).expect("the verifier saw each function")
    }

    /// What each `Callable` operand stands for.
    #[inline(always)]
    pub fn callables(&self) -> &[Builtin] {
        &self.plan.callables
    }

    /// What the code can reach, judged by the callables and core names that it can name.
    pub fn capabilities(&self) -> Capabilities {
        self.plan.capabilities
    }

    pub fn module_paths(&self) -> &[&'static str] {
        &self.plan.module_paths
    }

    /// For each module, the function that is its body. It has no parameters.
    pub fn module_bodies(&self) -> &[u32] {
        &self.plan.module_bodies
    }

    /// The most registers that any function has.
    pub fn max_registers(&self) -> usize {
        self.plan.max_registers
    }
}
