//! Shows the compiler's findings against the sources that they are about.

use crate::diagnostics;
use crate::failure::{Failure, REFUSED};
use hhy_project::Finding;
use hhy_store::{Sources, shown_path};

/// `prefix` is the entry script's folder as typed.
pub fn render(prefix: &str, sources: &Sources, findings: &[Finding]) -> String {
    let one = |(module, diagnostic): &Finding| {
        let path = shown_path(prefix, &sources.graph.modules[*module as usize].path);
        diagnostics::render(&path, Some(sources.modules[*module as usize].bytes()), diagnostic)
    };
    findings.iter().map(one).collect()
}

pub fn refusal(prefix: &str, sources: &Sources, findings: &[Finding]) -> Failure {
    Failure { status: REFUSED, text: render(prefix, sources, findings) }
}
