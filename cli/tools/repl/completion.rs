//! Completes names, and the members of variables, at the REPL's prompt.

use hhy_format::{Builtin, CoreName};
use hhy_host::Session;
use hhy_syntax::lexer::is_name_part;
use hhy_syntax::token::Kind;
use rustyline::completion::Completer;
use rustyline::{Context, Helper, highlight::Highlighter, hint::Hinter, validate::Validator};
use std::cell::RefCell;

pub struct Names<'a>(pub &'a RefCell<Session>);

impl Names<'_> {
    fn in_scope(&self) -> Vec<String> {
        let builtins = Builtin::ALL.iter().map(|builtin| builtin.name()).filter(|name| !name.contains('.'));
        let keywords = Kind::keywords().iter().map(|keyword| keyword.name());
        let fixed = builtins.chain(keywords).chain(CoreName::ALL.map(CoreName::name));
        fixed.chain(self.0.borrow().variables()).map(String::from).collect()
    }
}

impl Completer for Names<'_> {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..cursor].trim_end_matches(is_name_part).len();
        let (before, typed) = line[..cursor].split_at(start);
        let mut names = match before.strip_suffix('.').filter(|owner| !owner.ends_with('.')) {
            Some(owner) => {
                let chain = &owner[owner.trim_end_matches(|it| is_name_part(it) || it == '.').len()..];
                self.0.borrow_mut().members(chain)
            }
            None => self.in_scope(),
        };
        names.retain(|name| name.starts_with(typed) && name.chars().all(is_name_part));
        names.sort_unstable();
        names.dedup();
        Ok((start, names))
    }
}

impl Hinter for Names<'_> {
    type Hint = String;
}

impl Highlighter for Names<'_> {}
impl Validator for Names<'_> {}
impl Helper for Names<'_> {}
