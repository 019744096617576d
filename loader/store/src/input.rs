//! Opens the file that the user named, and tells by its content what it is.

use crate::read::{Buffer, read_range, read_regular, read_stream};
use crate::sources::Content;
use hhy_format::limits::MAX_SOURCE_BYTES;
use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

#[derive(Debug)]
pub enum Input {
    Script(Script),
}

/// An entry script.
#[derive(Clone, Debug)]
pub struct Script {
    /// Its bare file name.
    pub name: String,
    /// Its folder as typed, with the final `/`. Errors show it before each module's path.
    pub prefix: String,
    /// The canonical folder that its imports start from.
    pub folder: PathBuf,
    pub content: Arc<Content>,
}

#[derive(Debug)]
pub enum InputError {
    Unreadable(PathBuf, io::Error),
    /// The file is not of the kind that is needed. The text follows its path.
    WrongKind(PathBuf, &'static str),
}

impl fmt::Display for InputError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            InputError::Unreadable(path, error) => write!(out, "cannot open {}: {error}", path.display()),
            InputError::WrongKind(path, what) => write!(out, "{} {what}", path.display()),
        }
    }
}

impl Input {
    pub fn open(path: &Path) -> Result<Input, InputError> {
        Self::read(path).map_err(|error| InputError::Unreadable(path.into(), error))
    }

    fn read(path: &Path) -> io::Result<Input> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let bytes = match metadata.is_file() && metadata.len() > 0 {
            true => read_range(&file, 0, metadata.len(), MAX_SOURCE_BYTES)?,
            false => Buffer::Heap(read_stream(&file, MAX_SOURCE_BYTES)?),
        };
        Script::locate(path, &metadata, bytes).map(Input::Script)
    }
}

impl Script {
    /// Opens a file that has to be a source.
    pub fn open(path: &Path) -> Result<Script, InputError> {
        match Input::open(path)? {
            Input::Script(script) => Ok(script),
        }
    }

    /// A script that is in no file. Its imports start from the working directory.
    pub fn from_text(name: &str, text: Vec<u8>) -> Script {
        Script {
            name: name.into(),
            prefix: String::new(),
            folder: std::env::current_dir().unwrap_or_else(|_| ".".into()),
            content: Content::new(Buffer::Heap(text), None),
        }
    }

    fn locate(path: &Path, opened: &Metadata, mut bytes: Buffer) -> io::Result<Script> {
        let typed = path.to_string_lossy();
        let (prefix, name) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
        let Some(location) = path.canonicalize().ok().filter(|_| opened.is_file()) else {
            return Ok(Script { prefix: prefix.into(), ..Script::from_text(name, bytes.to_vec()) });
        };
        // A link on the way may have been switched since the file was opened. The folder found now holds for
        // the whole run, so the script has to be the one in it.
        if location.metadata().is_ok_and(|found| (found.dev(), found.ino()) != (opened.dev(), opened.ino())) {
            bytes = read_regular(&location, MAX_SOURCE_BYTES)?;
        }
        Ok(Script {
            name: name.into(),
            prefix: prefix.into(),
            folder: location.parent().unwrap_or(&location).into(),
            content: Content::new(bytes, Some(location)),
        })
    }
}
