//! The report for programs: a key to a line, in a fixed order, and a line for each item of a list.

use super::pipelines::Pipeline;
use super::{Report, TOO_FEW_SAMPLES};
use hhy_format::phase::Phase;
use hhy_host::profile::{Cost, Entry, Place, SAMPLE_PERIOD};
use serde_json::Value;
use std::time::Duration;

type Fields = Vec<(&'static str, String)>;

fn json(value: impl Into<Value>) -> String {
    value.into().to_string()
}

fn seconds(time: Duration) -> String {
    format!("{}.{:09}", time.as_secs(), time.subsec_nanos())
}

fn joined(fields: Fields, separator: &str) -> String {
    fields.iter().map(|(key, value)| format!("\"{key}\": {value}")).collect::<Vec<_>>().join(separator)
}

fn object(fields: Fields) -> String {
    format!("{{{}}}", joined(fields, ", "))
}

fn rows(items: impl Iterator<Item = Fields>) -> String {
    let items: Vec<_> = items.map(object).collect();
    if items.is_empty() { "[]".into() } else { format!("[\n    {}\n  ]", items.join(",\n    ")) }
}

fn spent(cost: &Cost) -> Fields {
    vec![
        ("cpu_samples", json(cost.samples)),
        ("allocated_bytes", json(cost.bytes)),
        ("allocations", json(cost.allocations)),
    ]
}

pub fn render(report: &Report) -> String {
    let (profile, has_few_samples) = (&report.profile, report.has_few_samples());
    let position = |place: Place| {
        vec![
            ("path", json(report.path(place))),
            ("line", json(place.pos.line)),
            ("column", json(place.pos.column)),
        ]
    };
    let hotspot = |(entry, cost): &(Entry, Cost)| {
        [
            vec![("name", json(entry.name))],
            position(entry.place),
            vec![("calls", json(cost.calls))],
            spent(cost),
        ]
        .concat()
    };
    let mut lines = profile.lines.clone();
    lines.sort_by_key(|(place, _)| (place.module, place.pos));
    let line = |(place, cost): &(Place, Cost)| [&position(*place)[..2], &spent(cost)].concat();
    let decision = |pipeline: &Pipeline| [decision(pipeline), position(pipeline.place)].concat();
    let fields = vec![
        ("schema_version", json(2)),
        ("source", json(&*report.source)),
        ("engine", json(report.engine())),
        ("wall_seconds", seconds(profile.totals.wall_time)),
        ("cpu_seconds", seconds(profile.totals.cpu_time)),
        ("cpu_samples", json(profile.total.samples)),
        ("cpu_sample_period_us", SAMPLE_PERIOD.as_micros().to_string()),
        ("cpu_data_quality", json(if has_few_samples { "insufficient" } else { "usable" })),
        ("warnings", json(Vec::from_iter(has_few_samples.then_some(TOO_FEW_SAMPLES)))),
        ("heap_peak_bytes", json(profile.totals.heap_peak)),
        ("heap_current_bytes", json(profile.totals.heap_at_end)),
        ("allocated_bytes", json(profile.total.bytes)),
        ("allocations", json(profile.total.allocations)),
        ("hotspots", rows(profile.entries.iter().map(hotspot))),
        ("optimization_decisions", rows(report.pipelines.listed.iter().map(decision))),
        ("optimization_decisions_dropped", json(report.pipelines.dropped)),
        ("lines", rows(lines.iter().map(line))),
        ("startup_seconds", object(Phase::ALL.map(|phase| (phase.name(), seconds(phase.spent()))).into())),
    ];
    format!("{{\n  {}\n}}\n", joined(fields, ",\n  "))
}

/// The stages of a pipeline share one kernel, so each lists all of its opcodes.
fn decision(pipeline: &Pipeline) -> Fields {
    let has_kernel = !pipeline.kernel.is_empty();
    let stage = object(vec![
        ("operation", json(if has_kernel { "verified_kernel" } else { "fused_loop" })),
        ("kernel_version", json(u8::from(has_kernel))),
        ("opcodes", json(Vec::from_iter(pipeline.kernel.iter().map(|op| format!("{op:?}"))))),
    ]);
    let stages = format!("[{}]", vec![stage; pipeline.stages as usize].join(", "));
    vec![("selected", json(pipeline.is_fused)), ("reason", json(pipeline.reason)), ("stages", stages)]
}
