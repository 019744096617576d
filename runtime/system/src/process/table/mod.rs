//! `processes`.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "linux.rs")]
mod kernel;

use hhy_core::{Code, Context, Fault, Result, Source, Stream, Value, ops, shape};
use hhy_format::Unit;
use hhy_policy::Access;

struct Process {
    pid: i64,
    cpu_seconds: f64,
    age_seconds: f64,
    resident_bytes: u64,
    status: String,
    command: String,
}

impl Process {
    fn record(self) -> Value {
        // As `ps` gives it: the share of its whole life, in tenths of a percent.
        let share = if self.age_seconds > 0.0 { self.cpu_seconds / self.age_seconds } else { 0.0 };
        shape!(Process: "pid", "name", "cpu", "memory", "status", "command").build([
            self.pid.into(),
            ops::path_name(&self.command).into(),
            Value::unit(Unit::Percent, (share * 1000.0).floor() / 10.0),
            Value::unit(Unit::Bytes, self.resident_bytes as f64),
            self.status.into(),
            self.command.into(),
        ])
    }
}

struct Processes(Option<std::vec::IntoIter<Process>>);

impl Source for Processes {
    fn next(&mut self, _: &mut Context) -> Result<Option<Value>> {
        if self.0.is_none() {
            let refuse = |error| Fault::new(Code::ProcessSnapshot, format!("cannot list processes: {error}"));
            self.0 = Some(kernel::processes().map_err(refuse)?.into_iter());
        }
        Ok(self.0.iter_mut().flatten().next().map(Process::record))
    }
}

pub fn processes(cx: &mut Context, _: &mut [Value]) -> Result<Value> {
    cx.permit(Access::ListProcesses)?;
    Ok(Stream::of(Processes(None), false))
}
