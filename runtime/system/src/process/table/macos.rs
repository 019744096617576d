//! The process table, from `libproc`. Only root is told the time and memory of other users' processes.
#![allow(unsafe_code)]

use super::Process;
use libc::c_int;
use std::io;
use std::time::SystemTime;

/// Processes that may start between counting and listing.
const SPARE_PIDS: usize = 256;

pub fn processes() -> io::Result<Vec<Process>> {
    let list = |pids: &mut [c_int]| {
        let start = if pids.is_empty() { std::ptr::null_mut() } else { pids.as_mut_ptr().cast() };
        // SAFETY: the buffer has the size that is given. With none, the call only counts.
        let count = unsafe { libc::proc_listallpids(start, size_of_val(pids) as c_int) };
        usize::try_from(count).map_err(|_| io::Error::last_os_error())
    };
    let mut pids = vec![0; list(&mut [])? + SPARE_PIDS];
    let count = list(&mut pids)?;
    Ok(pids.into_iter().take(count).filter_map(describe).collect())
}

/// # Safety
/// `T` is the plain C structure that `flavor` fills.
unsafe fn info<T>(pid: c_int, flavor: c_int) -> Option<T> {
    let size = size_of::<T>() as c_int;
    // SAFETY: the caller's promise; zeroes are valid for such a structure.
    unsafe {
        let mut info: T = std::mem::zeroed();
        (libc::proc_pidinfo(pid, flavor, 0, (&raw mut info).cast(), size) == size).then_some(info)
    }
}

#[allow(deprecated, reason = "libc would have a second crate supply this one call")]
fn seconds_per_tick() -> f64 {
    let mut base = libc::mach_timebase_info { numer: 1, denom: 1 };
    // SAFETY: it fills the structure that it is given.
    unsafe { libc::mach_timebase_info(&mut base) };
    f64::from(base.numer) / f64::from(base.denom) / 1e9
}

fn describe(pid: c_int) -> Option<Process> {
    let mut path = [0u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: the buffer has the size that is given.
    let length = unsafe { libc::proc_pidpath(pid, path.as_mut_ptr().cast(), path.len() as u32) };
    let command = String::from_utf8_lossy(&path[..usize::try_from(length).ok().filter(|it| *it > 0)?]).into();
    // SAFETY: that flavor fills this structure.
    let all = unsafe { info::<libc::proc_taskallinfo>(pid, libc::PROC_PIDTASKALLINFO) };
    let Some(libc::proc_taskallinfo { pbsd, ptinfo }) = all else {
        let status = "?".into();
        return Some(Process {
            pid: pid.into(),
            cpu_seconds: 0.0,
            age_seconds: 0.0,
            resident_bytes: 0,
            status,
            command,
        });
    };
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
    let status = match pbsd.pbi_status {
        libc::SSTOP => "T",
        libc::SZOMB => "Z",
        _ if ptinfo.pti_numrunning > 0 => "R",
        _ => "S",
    };
    Some(Process {
        pid: pid.into(),
        cpu_seconds: (ptinfo.pti_total_user + ptinfo.pti_total_system) as f64 * seconds_per_tick(),
        age_seconds: now - pbsd.pbi_start_tvsec as f64 - pbsd.pbi_start_tvusec as f64 / 1e6,
        resident_bytes: ptinfo.pti_resident_size,
        status: status.into(),
        command,
    })
}
