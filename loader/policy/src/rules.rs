//! One policy, ready to be applied.

use crate::file::{Grant, Host, PolicyFile};
use crate::{Access, Denial, Origin, paths};
use hhy_format::{Capabilities, ChosenLimits};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub origin: Origin,
    read: Grant<PathBuf>,
    write: Grant<PathBuf>,
    run: Grant<String>,
    net: Grant<Host>,
    env: Grant<String>,
    pub limits: ChosenLimits,
}

fn resolved(grant: &Grant<String>) -> Grant<PathBuf> {
    let both_ends = |path| [paths::locate(Path::new(path)), paths::locate_unfollowed(Path::new(path))];
    grant.with_items(grant.items().iter().flat_map(both_ends).flatten().collect())
}

/// Linux shows each process's environment as a file.
fn is_environment(place: &Path) -> bool {
    place.starts_with("/proc") && place.ends_with("environ")
}

impl Rules {
    pub fn new(file: &PolicyFile, origin: Origin) -> Rules {
        Rules {
            origin,
            read: resolved(&file.allow.read),
            write: resolved(&file.allow.write),
            run: file.allow.run.clone(),
            net: file.hosts.clone(),
            env: file.allow.env.clone(),
            limits: file.limits,
        }
    }

    pub fn shows_env(&self, name: &str) -> bool {
        self.env.allows(|allowed| allowed == name)
    }

    pub fn admit(&self, reachable: Capabilities) -> Result<(), Denial> {
        let grants = [
            (Capabilities::READ, self.read.allows(|_| true), "read", "FOLDER"),
            (Capabilities::WRITE, self.write.allows(|_| true), "write", "FOLDER"),
            (Capabilities::RUN, self.run.allows(|_| true), "run", "COMMAND"),
            (Capabilities::NET, self.net.allows(|_| true), "net", "HOST"),
        ];
        let denied =
            grants.iter().filter(|(capability, granted, ..)| reachable.contains(*capability) && !granted);
        let (keys, lines): (Vec<_>, Vec<_>) =
            denied.map(|(.., key, example)| (format!("`{key}`"), format!("{key} = [\"{example}\"]"))).unzip();
        if keys.is_empty() {
            return Ok(());
        }
        Err(self.denial(&format!("{}, which the program uses", keys.join(" and ")), &lines.join("` and `")))
    }

    /// `places` are where the access's path really leads.
    pub fn permit(&self, access: Access<'_>, places: &[PathBuf]) -> Result<(), Denial> {
        let listed = |allowed: bool, action: &str, key: &str, item: &str| match allowed {
            true => Ok(()),
            false => Err(self.denial(&format!("{action} {item}"), &format!("{key} = [{item:?}]"))),
        };
        let below = |grant: &Grant<PathBuf>, action: &str, key: &str, path: &Path| match places
            .iter()
            .find(|place| !grant.allows(|folder| place.starts_with(folder)))
        {
            Some(place) => {
                Err(self.denial(&format!("{action} {}", path.display()), &format!("{key} = [{place:?}]")))
            }
            None => Ok(()),
        };
        match access {
            Access::Read(path) if is_environment(&places[0]) && !self.env.allows(|_| false) => {
                Err(self.denial(&format!("reading the environment from {}", path.display()), "env = true"))
            }
            Access::Read(path) => below(&self.read, "reading", "read", path),
            Access::Write(path) => below(&self.write, "writing", "write", path),
            Access::Run(command) => {
                listed(self.run.allows(|allowed| allowed == command), "running", "run", command)
            }
            Access::ListProcesses if self.run.allows(|_| false) => Ok(()),
            Access::ListProcesses => Err(self.denial("listing processes", "run = true")),
            Access::Net { host, port } => {
                let allowed = self.net.allows(|allowed| allowed.matches(host, port));
                listed(allowed, "connecting to", "net", &format!("{host}:{port}"))
            }
            Access::SetEnv(name) => listed(self.shows_env(name), "setting the variable", "env", name),
        }
    }

    fn denial(&self, what: &str, line: &str) -> Denial {
        let place = self.origin.place();
        Denial(format!("the policy denies {what}; to allow it, add `{line}` under [allow] in {place}"))
    }
}
