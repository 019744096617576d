//! `hhy tokens` and `hhy ast`.

use crate::commands::one_file;
use crate::diagnostics::render_all;
use crate::failure::{Failure, REFUSED, Status};
use crate::with_compiler_stack;
use clap::ArgMatches;
use hhy_store::Script;
use hhy_syntax::{Diagnostic, lexer, outline};
use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};

type Out = BufWriter<StdoutLock<'static>>;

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
    write: fn(&mut Out, &str) -> io::Result<Vec<Diagnostic>>,
) -> Status {
    let path = one_file(matches, command)?;
    let content = Script::open(path)?.content;
    let mut out = BufWriter::new(io::stdout().lock());
    let written = match lexer::decode(content.bytes()) {
        Ok(text) => write(&mut out, text),
        Err(error) => Ok(vec![error]),
    };
    match written.and_then(|errors| out.flush().map(|()| errors)) {
        Ok(errors) if errors.is_empty() => Ok(0),
        Ok(errors) => Err(Failure {
            status: REFUSED,
            text: render_all(&path.to_string_lossy(), Some(content.bytes()), &errors),
        }),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(0),
        Err(error) => Err(Failure::io(format!("cannot write output: {error}"))),
    }
}
