//! The files of one program.

use std::fmt;
use std::io;
use std::path::Path;

use crate::state::Generator;

pub const ENTRY: &str = "main.hhy";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// Each file's name and lines. The lines are not indented.
    pub files: Vec<(String, Vec<String>)>,
}

/// Short programs suit the modes that compile everything, which take time in proportion to the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Short,
    Long,
}

impl Program {
    pub fn generate(seed: u64) -> Program {
        Program::of_size(seed, Size::Long)
    }

    pub fn of_size(seed: u64, size: Size) -> Program {
        let lines =
            |text: String| text.lines().map(str::trim).filter(|l| !l.is_empty()).map(String::from).collect();
        Program {
            files: Generator::new(seed)
                .files(size)
                .into_iter()
                .map(|(name, text)| (name, lines(text)))
                .collect(),
        }
    }

    pub fn write_to(&self, folder: &Path) -> io::Result<()> {
        fs_err::create_dir_all(folder)?;
        self.files.iter().try_for_each(|(name, lines)| fs_err::write(folder.join(name), indented(lines)))
    }
}

impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.files.iter().try_for_each(|(name, lines)| write!(out, "# {name}\n{}", indented(lines)))
    }
}

/// How many more braces a line opens than it closes. No generated String holds a brace.
pub fn opened_by(line: &str) -> isize {
    line.matches('{').count() as isize - line.matches('}').count() as isize
}

fn indented(lines: &[String]) -> String {
    let (mut text, mut depth) = (String::new(), 0);
    for line in lines {
        let level = depth - isize::from(line.starts_with('}'));
        text += &format!("{}{line}\n", "    ".repeat(level.max(0) as usize));
        depth += opened_by(line);
    }
    text
}
