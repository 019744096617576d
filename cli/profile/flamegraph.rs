//! The sampled stacks as an SVG.

use super::Report;
use crate::report::inert;
use hhy_host::profile::Entry;
use inferno::flamegraph::{Options, from_lines};

pub fn render(report: &Report) -> String {
    // A semicolon parts the frames of a line.
    let label = |entry: &Entry| report.entry(entry).replace(';', ",");
    let fold = |(stack, samples): &(Vec<Entry>, u64)| {
        format!("{} {samples}", stack.iter().map(label).collect::<Vec<_>>().join(";"))
    };
    let mut lines: Vec<_> = report.profile.stacks.iter().map(fold).collect();
    if lines.is_empty() {
        lines.push("the run ended before its first sample 1".into());
    }
    let mut options = Options::default();
    (options.title, options.deterministic) = (format!("HHY profile: {}", inert(&report.source)), true);
    let mut svg = Vec::new();
    from_lines(&mut options, lines.iter().map(String::as_str), &mut svg)
        .expect("there is a stack, and a Vec takes any write");
    String::from_utf8_lossy(&svg).into_owned()
}
