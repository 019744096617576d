//! Shows the compiler's findings against the sources that they are about.

use crate::diagnostics;
use crate::failure::{Failure, REFUSED};
use hhy_project::Finding;
use hhy_store::Sources;

pub fn refusal(prefix: &str, sources: &Sources, findings: &[Finding]) -> Failure {
    Failure { status: REFUSED, text: diagnostics::render_findings(prefix, sources, findings) }
}
