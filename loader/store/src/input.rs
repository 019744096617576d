//! Opens the file that the user named, and tells by its content what it is.

use crate::read::{Buffer, read_range, read_regular, read_stream};
use crate::sources::Content;
use crate::standalone;
use hhy_format::artifact::{Envelope, FormatError, HEADER_BYTES, MAGIC, is_artifact};
use hhy_format::limits::{MAX_ARTIFACT_BYTES, MAX_SOURCE_BYTES};
use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

#[derive(Debug)]
pub enum Input {
    Script(Script),
    Artifact(ArtifactFile),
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

/// The bytes of an artifact, not yet checked.
#[derive(Debug)]
pub struct ArtifactFile {
    pub bytes: Buffer,
    /// In a standalone program, the length of the executable before them.
    pub runtime_bytes: Option<u64>,
}

#[derive(Debug)]
pub enum InputError {
    Unreadable(PathBuf, io::Error),
    /// The file is not of the kind that is needed. The text follows its path.
    WrongKind(PathBuf, &'static str),
    Malformed(PathBuf, FormatError),
}

impl InputError {
    /// The same error, with the name by which the user knows the file.
    pub fn about(mut self, name: &Path) -> InputError {
        let (Self::Unreadable(path, _) | Self::WrongKind(path, _) | Self::Malformed(path, _)) = &mut self;
        *path = name.into();
        self
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            InputError::Unreadable(path, error) => write!(out, "cannot open {}: {error}", path.display()),
            InputError::WrongKind(path, what) => write!(out, "{} {what}", path.display()),
            InputError::Malformed(path, error) => write!(out, "{}: {error}", path.display()),
        }
    }
}

/// A file of this size is judged by its ends before the rest is read. No standalone program is smaller.
const LARGE_BYTES: u64 = 256 << 10;

impl Input {
    pub fn open(path: &Path) -> Result<Input, InputError> {
        let unreadable = |error| InputError::Unreadable(path.into(), error);
        let file = File::open(path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        let len = metadata.len();
        let bytes = if !metadata.is_file() || len == 0 {
            read_stream(&file, MAX_SOURCE_BYTES).map(Buffer::Heap)
        } else if len < LARGE_BYTES {
            read_range(&file, 0, len, MAX_SOURCE_BYTES)
        } else {
            let head = read_range(&file, 0, HEADER_BYTES as u64, HEADER_BYTES).map_err(unreadable)?;
            if standalone::is_executable(&head) {
                let payload = standalone::read_payload(&file, len).map_err(unreadable)?;
                return payload
                    .map(Input::Artifact)
                    .ok_or_else(|| InputError::WrongKind(path.into(), NO_PAYLOAD));
            }
            if let (true, Err(error @ FormatError::Length { .. })) =
                (is_artifact(&head), Envelope::check_header(&head, len))
            {
                return Err(InputError::Malformed(path.into(), error));
            }
            read_range(&file, 0, len, if is_artifact(&head) { MAX_ARTIFACT_BYTES } else { MAX_SOURCE_BYTES })
        };
        let bytes = bytes.map_err(unreadable)?;
        if is_artifact(&bytes) || !bytes.is_empty() && MAGIC.starts_with(&bytes) {
            return Ok(Input::Artifact(ArtifactFile { bytes, runtime_bytes: None }));
        }
        match objection(path, &bytes) {
            Some(what) => Err(InputError::WrongKind(path.into(), what)),
            None => Script::locate(path, &metadata, bytes).map(Input::Script).map_err(unreadable),
        }
    }
}

const NO_PAYLOAD: &str = "is a native executable that holds no HHY program, or is cut short";

/// Why a file that is no artifact cannot be taken for a source either.
fn objection(path: &Path, bytes: &[u8]) -> Option<&'static str> {
    if standalone::is_executable(bytes) {
        Some(NO_PAYLOAD)
    } else if path.extension().is_none_or(|extension| extension != "hhyc") {
        None
    } else if bytes.is_empty() {
        Some("is empty, and so is not an artifact; build or copy it again")
    } else if str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0')) {
        Some("is text, not an artifact; if it is a source file, give it the extension .hhy")
    } else {
        Some("is not an artifact: it does not start like one; build or copy it again")
    }
}

impl ArtifactFile {
    /// Opens a file that has to be an artifact or a standalone program.
    pub fn open(path: &Path) -> Result<ArtifactFile, InputError> {
        match Input::open(path)? {
            Input::Artifact(file) => Ok(file),
            Input::Script(_) => Err(InputError::WrongKind(
                path.into(),
                "is not an artifact; `hhy build` makes one from a source file",
            )),
        }
    }
}

impl Script {
    /// Opens a file that has to be a source.
    pub fn open(path: &Path) -> Result<Script, InputError> {
        match Input::open(path)? {
            Input::Script(script) => Ok(script),
            Input::Artifact(_) => Err(InputError::WrongKind(
                path.into(),
                "is a compiled artifact, and this command needs its source file",
            )),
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

    /// The path that a literal in one of its modules names, before any link in it is followed.
    pub fn written_path(&self, module: &Content, literal: &str) -> PathBuf {
        module.location().and_then(Path::parent).unwrap_or(&self.folder).join(literal)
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
