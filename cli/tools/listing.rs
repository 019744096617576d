//! `hhy tokens` and `hhy ast`.

use crate::commands::one_file;
use crate::diagnostics::render_all;
use crate::failure::{Failure, REFUSED, Status};
use crate::{report, with_compiler_stack};
use clap::ArgMatches;
use hhy_store::Script;
use hhy_syntax::{Diagnostic, lexer, outline};
use std::io::{self, Write};

pub fn tokens(matches: &ArgMatches) -> Status {
    list(matches, "tokens", |out, text| {
        let (tokens, errors) = outline::tokens(text);
        outline::write_tokens(out, text, &tokens).map(|()| errors)
    })
}

pub fn ast(matches: &ArgMatches) -> Status {
    list(matches, "ast", |out, text| {
        with_compiler_stack(|| match hhy_syntax::parse(text.as_bytes()) {
            Ok(ast) => outline::write_tree(out, text, &ast).map(|()| Vec::new()),
            Err(errors) => Ok(errors),
        })
    })
}

/// `write` lists a source, and gives the errors in it. The listing is streamed: it can be far larger.
fn list(
    matches: &ArgMatches,
    command: &str,
    write: fn(&mut &mut dyn Write, &str) -> io::Result<Vec<Diagnostic>>,
) -> Status {
    let path = one_file(matches, command)?;
    let content = Script::open(path)?.content;
    let mut errors = Vec::new();
    match lexer::decode(content.bytes()) {
        Ok(text) => report::stream(|mut out| write(&mut out, text).map(|found| errors = found))?,
        Err(error) => errors.push(error),
    }
    if errors.is_empty() {
        return Ok(0);
    }
    Err(Failure {
        status: REFUSED,
        text: render_all(&path.to_string_lossy(), Some(content.bytes()), &errors),
    })
}
