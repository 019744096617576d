//! The advisory record from a script's path to its latest entries.

use super::evict::{BLOCK_BYTES, Kind};
use super::{Cache, EntryName, note_use, short_name};
use crate::read::{open_regular, read_range};
use hashbrown::HashMap;
use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub(super) const RECORD_SUFFIX: &str = ".last";
const MAX_ENTRIES: usize = 8;
const MAX_RECORD_BYTES: usize = 16 << 10;

/// On disk: a line for each entry, a NUL, and the script's path.
#[derive(Default)]
pub(super) struct Record {
    script: PathBuf,
    /// The latest first.
    pub entries: Vec<EntryName>,
    file: Option<File>,
}

fn location(cache: &Cache, script: &Path) -> PathBuf {
    cache.folder.join(short_name(blake3::hash(script.as_os_str().as_bytes()).as_bytes()) + RECORD_SUFFIX)
}

impl Record {
    /// Empty if there is none. Links are not followed, so that a switched link shows as a change.
    pub fn of(cache: &Cache, script: &Path) -> Record {
        let script = std::path::absolute(script).unwrap_or_else(|_| script.into());
        let found = Record::read(&location(cache, &script)).filter(|record| record.script == script);
        found.unwrap_or(Record { script, ..Record::default() })
    }

    fn read(path: &Path) -> Option<Record> {
        let (file, metadata) = open_regular(rustix::fs::CWD, path).ok()?;
        let bytes = read_range(&file, 0, metadata.len(), MAX_RECORD_BYTES).ok()?;
        let (lines, script) = bytes.split_at(bytes.iter().position(|&byte| byte == 0)?);
        let entry = |line: &str| line.split_once('/').and_then(|(bucket, file)| EntryName::new(bucket, file));
        Some(Record {
            script: OsStr::from_bytes(&script[1..]).into(),
            entries: str::from_utf8(lines).ok()?.lines().filter_map(entry).collect(),
            file: Some(file),
        })
    }

    /// Makes `name` the latest entry. Nothing depends on this succeeding.
    pub fn note(self, cache: &Cache, name: &EntryName) {
        match &self.file {
            Some(file) if self.entries.first() == Some(name) => return note_use(file),
            None if cache.reserve(BLOCK_BYTES).is_err() => return,
            _ => {}
        }
        let latest = [name].into_iter().chain(self.entries.iter().filter(|other| *other != name));
        let lines: String = latest.take(MAX_ENTRIES).map(|name| format!("{name}\n")).collect();
        let bytes = [lines.as_bytes(), b"\0", self.script.as_os_str().as_bytes()].concat();
        _ = cache.write(&location(cache, &self.script), &bytes);
    }
}

impl Cache {
    /// Every entry, with the files that are known to have used it.
    pub fn entries(&self) -> Vec<(EntryName, Vec<PathBuf>)> {
        let (mut names, mut users) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for item in self.items() {
            match item.kind {
                Kind::Entry(name) => names.push(name),
                Kind::Record => {
                    let Record { script, entries, .. } = Record::read(&item.path).unwrap_or_default();
                    entries.into_iter().for_each(|name| users.entry(name).or_default().push(script.clone()));
                }
                Kind::Leftover => {}
            }
        }
        names.sort();
        let with_users = |name| {
            let mut scripts = users.remove(&name).unwrap_or_default();
            scripts.sort();
            (name, scripts)
        };
        names.into_iter().map(with_users).collect()
    }
}
