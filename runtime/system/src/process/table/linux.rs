//! The process table, from `/proc`.

use super::Process;
use crate::os;
use std::{fs, io};

pub fn processes() -> io::Result<Vec<Process>> {
    let uptime = fs::read_to_string("/proc/uptime")?;
    let uptime = uptime.split(' ').next().unwrap_or_default().parse().map_err(io::Error::other)?;
    let mut processes = Vec::new();
    for entry in fs::read_dir("/proc")? {
        let Ok(pid) = entry?.file_name().to_string_lossy().parse() else { continue };
        // A process may end at any moment.
        let Ok(stat) = fs::read(format!("/proc/{pid}/stat")) else { continue };
        processes.extend(parse(pid, &String::from_utf8_lossy(&stat), uptime));
    }
    Ok(processes)
}

fn parse(pid: i64, stat: &str, uptime: f64) -> Option<Process> {
    // The command may hold spaces and brackets of its own.
    let (command, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
    let fields: Vec<&str> = rest.split(' ').collect();
    // Numbered as in proc(5), where the state is the third.
    let number = |field: usize| fields.get(field - 3)?.parse::<u64>().ok();
    let seconds = |field| Some(number(field)? as f64 / os::clock_ticks_per_second() as f64);
    Some(Process {
        pid,
        cpu_seconds: seconds(14)? + seconds(15)?,
        age_seconds: uptime - seconds(22)?,
        resident_bytes: number(24)? * os::page_size(),
        status: fields[0].into(),
        command: command.into(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_command_may_hold_brackets() {
        let process =
            super::parse(9, "9 (a) b (c) S 1 9 9 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 0 4096 3 0", 5.0).unwrap();
        assert_eq!((process.command.as_str(), process.status.as_str()), ("a) b (c", "S"));
        assert_eq!((process.resident_bytes, process.age_seconds), (3 * crate::os::page_size(), 5.0));
    }
}
