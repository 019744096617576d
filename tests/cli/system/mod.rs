//! Files, commands, HTTP, `parallel`, `watch`, cancellation and limits. `TEST_ENGINE=ast` runs them on the evaluator.

mod commands;
mod dry_run;
mod faults;
mod http;
mod listing;
mod network;
mod parallel;
mod policy;
mod reading;
mod servers;
mod watch;
mod writing;

use crate::support::{Ran, Run, Sandbox};
use rustix::process::{Pid, Signal, kill_process};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// Scripts may call `show(attempt { ... })`, which prints the value or the error's code, and `until(name)`.
const HELPERS: [(&str, &str); 2] = [
    ("show(", "fn show(r) { if r.ok { print(r.value) } else { print(r.error.code) } }\n"),
    ("until(", "fn until(name) { while not exists(path(name)) { sleep(2ms) } }\n"),
];

impl Sandbox {
    /// The command that runs `text` with these options. The script lies outside the working directory.
    fn script(&self, options: &[&str], text: &str) -> Command {
        let helpers = HELPERS.iter().filter(|(call, _)| text.contains(call)).map(|(_, helper)| *helper);
        self.write("../main.hhy", helpers.chain([text, "\n"]).collect::<String>());
        let mut command = self.command(&["run"]);
        command.args(std::env::var("TEST_ENGINE").iter().flat_map(|engine| ["--engine", engine]));
        command.args(options).arg("../main.hhy");
        command
    }

    fn eval(&self, text: &str) -> Ran {
        Running::start(&mut self.script(&[], text)).end()
    }

    pub fn sh(&self, commands: &str) -> String {
        self.program("sh").args(["-ec", commands]).ran().exits(0).stdout
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    fn wait_for(&self, name: &str) {
        eventually(name, || self.path(name).exists());
    }

    /// Waits for the end of the process whose id a command wrote to `name`.
    fn wait_for_end_of(&self, name: &str) {
        let pid = self.text(name);
        eventually(&format!("the end of process {pid}"), || {
            let listed = self.eval(&format!(
                "processes |> where {{ it.pid == {} and it.status != \"Z\" }} |> count |> print",
                pid.trim()
            ));
            listed.exits(0).stdout == "0\n"
        });
    }
}

fn eval(text: &str) -> Ran {
    Sandbox::new().eval(text)
}

/// Far longer than any test needs, and far shorter than what its script would wait if it were not stopped.
const PATIENCE: Duration = Duration::from_secs(30);

#[track_caller]
fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < PATIENCE, "still waiting for {what}");
        std::thread::sleep(Duration::from_millis(3));
    }
}

/// A process that is killed if its test fails. It must print less than a pipe holds, or be meant to block.
struct Running(Option<Child>);

impl Running {
    fn start(command: &mut Command) -> Running {
        Running(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    fn signal(mut self, signal: Signal) -> Running {
        kill_process(Pid::from_child(self.child()), signal).unwrap();
        self
    }

    #[track_caller]
    fn end(mut self) -> Ran {
        eventually("the end of hhy", || self.child().try_wait().unwrap().is_some());
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            _ = child.kill();
            _ = child.wait();
        }
    }
}
