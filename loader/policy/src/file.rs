//! Reads the TOML text of a policy.

use hhy_format::ChosenLimits;
use hhy_format::limits::MAX_SETTINGS_BYTES;
use serde::Deserialize;
use std::collections::BTreeMap;

/// A policy as it was written.
#[derive(Clone, Debug)]
pub struct PolicyFile {
    text: String,
    pub(crate) allow: Allow,
    pub(crate) hosts: Grant<Host>,
    pub(crate) limits: ChosenLimits,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    allow: Allow,
    #[serde(default)]
    limits: BTreeMap<String, LimitValue>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Allow {
    pub read: Grant<String>,
    pub write: Grant<String>,
    pub run: Grant<String>,
    pub net: Grant<String>,
    pub env: Grant<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected true, false or a list of strings")]
pub(crate) enum Grant<T> {
    All(bool),
    Only(Vec<T>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a whole number, or a string such as \"256mib\"")]
enum LimitValue {
    Count(i64),
    Text(String),
}

impl<T> Default for Grant<T> {
    fn default() -> Self {
        Grant::All(false)
    }
}

impl<T> Grant<T> {
    pub fn allows(&self, matches: impl Fn(&T) -> bool) -> bool {
        match self {
            Grant::All(all) => *all,
            Grant::Only(items) => items.iter().any(matches),
        }
    }

    pub fn items(&self) -> &[T] {
        match self {
            Grant::All(_) => &[],
            Grant::Only(items) => items,
        }
    }

    /// The same kind of grant, over other items.
    pub fn with_items<U>(&self, items: Vec<U>) -> Grant<U> {
        match self {
            Grant::All(all) => Grant::All(*all),
            Grant::Only(_) => Grant::Only(items),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Host {
    name: String,
    port: Option<u16>,
}

impl Host {
    fn parse(text: &str) -> Result<Host, String> {
        let malformed =
            || format!("`net` takes a host or host:port, such as \"example.com:443\", not \"{text}\"");
        let is_bare_address = text.parse::<std::net::Ipv6Addr>().is_ok();
        let (name, port) = match text.rsplit_once(':').filter(|_| !is_bare_address && !text.ends_with(']')) {
            Some((name, port)) => (name, Some(port.parse().map_err(|_| malformed())?)),
            None => (text, None),
        };
        let name = plain_host(name);
        let well_formed = |c: char| c.is_ascii_alphanumeric() || ".-_:".contains(c);
        if name.is_empty() || !name.chars().all(well_formed) {
            return Err(malformed());
        }
        Ok(Host { name: name.into(), port })
    }

    pub fn matches(&self, host: &str, port: u16) -> bool {
        self.name.eq_ignore_ascii_case(plain_host(host)) && self.port.is_none_or(|own| own == port)
    }
}

/// Without the brackets of an IPv6 address.
fn plain_host(host: &str) -> &str {
    host.trim_start_matches('[').trim_end_matches(']')
}

impl PolicyFile {
    pub fn parse(bytes: &[u8]) -> Result<PolicyFile, String> {
        if bytes.len() > MAX_SETTINGS_BYTES {
            return Err(format!("it is larger than the limit of {} MiB", MAX_SETTINGS_BYTES >> 20));
        }
        let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8 text; save it as UTF-8")?;
        // An editor's choice of line ends must not change an artifact.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let Document { allow, limits: written } =
            toml::from_str(&text).map_err(|error| error.to_string().trim_end().to_owned())?;
        for path in allow.read.items().iter().chain(allow.write.items()) {
            if path.is_empty() || path.starts_with("~/") || path == "~" || path.contains('*') {
                return Err(format!("\"{path}\" is no plain path: `~` and patterns are not expanded"));
            }
        }
        let hosts = allow.net.items().iter().map(|text| Host::parse(text)).collect::<Result<_, _>>()?;
        let mut limits = ChosenLimits::default();
        for (name, value) in written {
            match value {
                LimitValue::Count(count) => limits.set(&name, &count.to_string())?,
                LimitValue::Text(text) => limits.set(&name, &text)?,
            }
        }
        Ok(PolicyFile { hosts: allow.net.with_items(hosts), text, allow, limits })
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}
