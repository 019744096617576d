//! The report for people.

use super::{Report, TOO_FEW_SAMPLES};
use crate::report::{inert, size};
use hhy_format::phase::Phase;
use hhy_host::profile::{Cost, Entry, Place};
use std::cmp::Reverse;
use std::fmt::{Result, Write};

const MAX_ROWS: usize = 15;

pub fn render(report: &Report) -> String {
    let mut out = String::with_capacity(2048);
    _ = report.write_text(&mut out);
    out
}

/// The rows that rank highest, without those whose rank is zero.
fn top<K>(rows: &[(K, Cost)], rank: fn(&Cost) -> (u64, u64)) -> Vec<&(K, Cost)> {
    let mut rows: Vec<_> = rows.iter().filter(|row| rank(&row.1) != (0, 0)).collect();
    rows.sort_by_key(|row| Reverse(rank(&row.1)));
    rows.truncate(MAX_ROWS);
    rows
}

fn by_samples(cost: &Cost) -> (u64, u64) {
    (cost.samples, cost.calls)
}

fn by_bytes(cost: &Cost) -> (u64, u64) {
    (cost.bytes, 0)
}

fn allocated(cost: &Cost) -> String {
    let padding = if cost.bytes < 1024 { 8 } else { 6 };
    format!("  {}{:padding$}  {:9}", size(cost.bytes), "", cost.allocations)
}

impl Report {
    fn write_text(&self, out: &mut String) -> Result {
        self.summary(out)?;
        if self.wanted.cpu {
            self.cpu(out)?;
        }
        if self.wanted.heap {
            self.heap(out)?;
        }
        self.decisions(out)?;
        writeln!(out, "\nStart-up")?;
        Phase::ALL.iter().try_for_each(|phase| {
            writeln!(out, "  {:<16} {:.3} ms", phase.name(), phase.spent().as_secs_f64() * 1e3)
        })
    }

    fn summary(&self, out: &mut String) -> Result {
        let (totals, total) = (self.profile.totals, self.profile.total);
        let (wall, cpu) = (totals.wall_time.as_secs_f64(), totals.cpu_time.as_secs_f64());
        writeln!(out, "HHY profile: {}\n\nSummary\n  Engine           {}", self.source, self.engine())?;
        writeln!(out, "  Wall time        {wall:.3} s\n  CPU time         {cpu:.3} s")?;
        writeln!(out, "  CPU utilization  {:.1}%", 100.0 * cpu / wall.max(f64::MIN_POSITIVE))?;
        if self.wanted.cpu {
            writeln!(out, "  CPU samples      {}", total.samples)?;
        }
        if self.wanted.heap {
            writeln!(
                out,
                "  Heap peak        {}\n  Heap after GC    {}",
                size(totals.heap_peak),
                size(totals.heap_at_end)
            )?;
            writeln!(
                out,
                "  Allocated        {}\n  Allocations      {}",
                size(total.bytes),
                total.allocations
            )?;
        }
        Ok(())
    }

    fn cpu(&self, out: &mut String) -> Result {
        let sampled = |cost: &Cost| {
            let share = 100.0 * cost.samples as f64 / self.profile.total.samples.max(1) as f64;
            format!("  {share:5.1}%  {:7}", cost.samples)
        };
        writeln!(out, "\nCPU hotspots\n  CPU%    Samples      Calls  Function")?;
        for (entry, cost) in top(&self.profile.entries, by_samples) {
            writeln!(out, "{}  {:9}  {}", sampled(cost), cost.calls, self.entry(entry))?;
        }
        if self.has_few_samples() {
            writeln!(out, "  Note: {TOO_FEW_SAMPLES}.")?;
        }
        self.lines(out, "CPU by line\n  CPU%    Samples  Line", by_samples, &sampled)
    }

    fn heap(&self, out: &mut String) -> Result {
        writeln!(out, "\nAllocation hotspots\n  Bytes          Objects  Function")?;
        for (entry, cost) in top(&self.profile.entries, by_bytes) {
            writeln!(out, "{}  {}", allocated(cost), self.entry(entry))?;
        }
        self.lines(out, "Allocations by line\n  Bytes          Objects  Line", by_bytes, &allocated)
    }

    fn lines(
        &self,
        out: &mut String,
        head: &str,
        rank: fn(&Cost) -> (u64, u64),
        show: &dyn Fn(&Cost) -> String,
    ) -> Result {
        let rows = top(&self.profile.lines, rank);
        if !rows.is_empty() {
            writeln!(out, "\n{head}")?;
        }
        rows.into_iter().try_for_each(|(place, cost)| {
            writeln!(out, "{}  {}:{}", show(cost), inert(&self.path(*place)), place.pos.line)
        })
    }

    fn decisions(&self, out: &mut String) -> Result {
        if !self.pipelines.listed.is_empty() {
            writeln!(out, "\nOptimization decisions\n  Selected  Reason                Stages  Pipeline")?;
        }
        for pipeline in &self.pipelines.listed {
            let (selected, kernel) = (
                if pipeline.is_fused { "yes" } else { "no" },
                if pipeline.kernel.is_empty() { "" } else { "  kernel" },
            );
            let place = self.place(pipeline.place);
            writeln!(
                out,
                "  {selected:<8}  {:<20}  {:<6}  {place}{kernel}",
                pipeline.reason, pipeline.stages
            )?;
        }
        match self.pipelines.dropped {
            0 => Ok(()),
            dropped => writeln!(out, "  Note: {dropped} additional optimization decisions were omitted."),
        }
    }

    fn place(&self, place: Place) -> String {
        format!("{}:{}:{}", inert(&self.path(place)), place.pos.line, place.pos.column)
    }

    pub(super) fn entry(&self, entry: &Entry) -> String {
        format!("{}  {}", inert(entry.name), self.place(entry.place))
    }
}
