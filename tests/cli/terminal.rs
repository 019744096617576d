//! Runs `hhy` on a real pseudo-terminal.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};
use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::process::{Child, Command};

pub struct Terminal {
    keyboard_and_screen: File,
    child: Child,
    /// What has been shown and not yet waited for.
    unread: Vec<u8>,
}

impl Terminal {
    pub fn start(mut command: Command) -> Terminal {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let name = ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
        let no_control = rustix::fs::OFlags::NOCTTY.bits() as i32;
        let slave = File::options().read(true).write(true).custom_flags(no_control).open(name).unwrap();
        tcsetwinsize(&slave, Winsize { ws_row: 24, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        command.env("TERM", "xterm").stdin(slave.try_clone().unwrap()).stdout(slave.try_clone().unwrap());
        let child = command.stderr(slave).spawn().unwrap();
        Terminal { keyboard_and_screen: master.into(), child, unread: Vec::new() }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard_and_screen.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Sends what Ctrl-C would while a program runs.
    pub fn interrupt(&mut self) -> &mut Self {
        let pid = rustix::process::Pid::from_child(&self.child);
        rustix::process::kill_process(pid, rustix::process::Signal::INT).unwrap();
        self
    }

    /// Waits until `text` is shown.
    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        loop {
            if let Some(at) = self.unread.windows(text.len()).position(|window| window == text.as_bytes()) {
                self.unread.drain(..at + text.len());
                return self;
            }
            let patience = Timespec { tv_sec: 20, tv_nsec: 0 };
            let ready = poll(&mut [PollFd::new(&self.keyboard_and_screen, PollFlags::IN)], Some(&patience));
            let mut buffer = [0; 4096];
            let count =
                if ready == Ok(1) { self.keyboard_and_screen.read(&mut buffer).unwrap_or(0) } else { 0 };
            assert!(count > 0, "{text:?} is not in {:?}", String::from_utf8_lossy(&self.unread));
            self.unread.extend(&buffer[..count]);
        }
    }

    pub fn status(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
