//! Help for misspellings, and for mistakes that come from the habits of other languages.

use crate::ast::{Ast, BinaryOp, Node, NodeId, UnaryOp};
use crate::lexer::is_name_part;
use crate::token::Kind;
use hhy_format::{Builtin, CoreName, Pos, Unit};

const CLOSURE_PLACE: &str =
    "a closure is written only after a pipe stage: `xs |> map { x -> x + 1 }`; elsewhere, name a `fn`";
const COMMENT: &str = "a comment starts with `#` and runs to the end of the line";

const REMAINDER: &str = "a `%` that touches a number makes a Percent; for a remainder, put a space before it";

/// Names from other languages, and ours for the same thing.
const FOREIGN_NAMES: &[(&[&str], &str)] = &[
    (&["nil", "None", "none", "undefined", "NULL"], "null"),
    (&["True", "TRUE"], "true"),
    (&["False", "FALSE"], "false"),
    (&["len", "size"], "length"),
    (&["println", "printf", "puts", "echo", "console"], "print"),
    (&["str", "String", "tostring"], "to_string"),
    (&["int", "parseInt", "tonumber"], "to_int"),
    (&["float", "parseFloat"], "to_float"),
    (&["typeof"], "type"),
    (&["filter", "select"], "where"),
    (&["fold"], "reduce"),
    (&["each", "forEach", "foreach"], "for_each"),
    (&["sort", "sorted"], "sort_by"),
    (&["unique", "uniq"], "distinct"),
    (&["push"], "append"),
    (&["strip"], "trim"),
    (&["substr", "substring"], "slice"),
    (&["raise"], "throw"),
    (&["argv"], "args"),
    (&["open", "read_file"], "read_text"),
    (&["json", "JSON"], "parse_json"),
];

/// "did you mean ...?", with the first of the `candidates` that are closest to `name`, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    const LONGEST_COMPARED: usize = 64;
    let (allowed, name_in_lower) =
        (name.len().div_ceil(4).min(name.len().saturating_sub(1)), name.to_ascii_lowercase());
    let similar = candidates.filter(|it| *it != name && it.len().abs_diff(name.len()) <= allowed);
    let distances = similar
        .filter(|it| it.len() <= LONGEST_COMPARED)
        .map(|it| (strsim::osa_distance(&it.to_ascii_lowercase(), &name_in_lower), it));
    let (distance, best) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance <= allowed).then(|| format!("did you mean `{best}`?"))
}

fn our_name(foreign: &str) -> Option<&'static str> {
    FOREIGN_NAMES.iter().find(|(theirs, _)| theirs.contains(&foreign)).map(|(_, ours)| *ours)
}

/// Help for `value.name`, if it reads like a method that here is a built-in.
pub(crate) fn for_method(name: &str, is_called: bool) -> Option<String> {
    let builtin = Builtin::from_name(our_name(name).unwrap_or(name))?;
    let name = builtin.name();
    (is_called || builtin == Builtin::Length)
        .then(|| format!("there are no methods; pass the value to `{name}`, or pipe it: `value |> {name}`"))
}

/// Help for a run-time error at `pos`, if an operator there is sure not to mean what it seems to.
pub(crate) fn for_operator(ast: &Ast, pos: Pos) -> Option<&'static str> {
    use BinaryOp::*;

    (0..).map(NodeId).zip(ast.nodes()).find_map(|(id, node)| match *node {
        Node::Binary(Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual, left, _)
            if matches!(ast.node(left), Node::Unary(UnaryOp::Not, _)) && ast.pos(left) == pos =>
        {
            Some("`not` takes only the operand after it; write `not (a == b)`")
        }
        _ if ast.pos(id) != pos => None,
        Node::Call { callee, .. } if matches!(ast.node(callee), Node::Unit(Unit::Percent, _)) => {
            Some(REMAINDER)
        }
        _ => None,
    })
}

pub(crate) fn for_undefined_name<'a>(name: &str, visible: impl Iterator<Item = &'a str>) -> Option<String> {
    if name == "it" {
        return Some("`it` exists only inside a closure that names no parameter".into());
    }
    if let Some(ours) = our_name(name) {
        return Some(format!("in HHY this is `{ours}`"));
    }
    let builtins = Builtin::ALL.iter().map(|builtin| builtin.name());
    let others =
        CoreName::ALL.map(CoreName::name).into_iter().chain(Kind::keywords().iter().map(|it| it.name()));
    nearest(name, visible.chain(builtins.chain(others).map(|name| -> &'a str { name })))
}

pub(crate) fn for_missing_export(name: &str, exports: &[&str]) -> String {
    const MOST_LISTED: usize = 8;
    nearest(name, exports.iter().copied()).unwrap_or_else(|| match exports.len() {
        1..=MOST_LISTED => format!("it exports `{}`", exports.join("`, `")),
        _ => "put `export` before its declaration".into(),
    })
}

/// The end of the last line of `text` that is not blank. The bound keeps many errors on one long line linear.
fn last_line(text: &str) -> &str {
    let text = text[text.floor_char_boundary(text.len().saturating_sub(200))..].trim_end();
    text.rsplit(['\n', '\r']).next().unwrap_or(text)
}

/// Help where the parser `expected` something else than the token that starts `rest`, or the break before it.
pub(crate) fn for_syntax_error(
    expected: &str,
    before: &str,
    rest: &str,
    found: Kind,
) -> Option<&'static str> {
    use Kind::*;
    let line = last_line(before);
    let last_word = line.rsplit(|character| !is_name_part(character)).next().unwrap_or_default();
    let after = |ending: &str| line.ends_with(ending);
    let ends_statement = expected == "expected end of statement";
    Some(match (found, last_word) {
        (Assign, _) if after("==") || after("!=") => {
            "`==` and `!=` never convert types, so there is no `===`"
        }
        (Assign, _) if line.ends_with(['+', '-', '*', '/', '%']) || after("??") => {
            "there is no compound assignment; write `x = x + 1`"
        }
        (Int | Float | Name, _)
            if line.strip_suffix('%').is_some_and(|it| it.ends_with(|last: char| last.is_ascii_digit())) =>
        {
            REMAINDER
        }
        _ if after("++") || after("--") => "there is no `++` or `--`; write `x = x + 1`",
        (Star, _) if after("*") => "for a power, write `pow(a, b)`",
        (Greater, _) if after("=") => {
            "a closure follows a pipe stage and has `->`: `xs |> map { x -> x + 1 }`"
        }
        (Greater, _) if after("<") => "write `!=`",
        (Less | Greater, _) if after("<") || after(">") => "there are no bit operators",
        (Arrow | Fn, _) | (_, "lambda") if found != Fn || !ends_statement => CLOSURE_PLACE,
        _ if after("//") => COMMENT,
        (_, "elif" | "elsif" | "elseif") => "write `else if`",
        (Name, "var" | "const" | "local" | "val") => "declare with `let`, or with `let mut` to assign later",
        (Name, "def" | "function" | "func" | "fun") => "a function is declared with `fn`",
        (_, "throw" | "raise") if ends_statement => "`throw` is a function: `throw(value)`",
        (_, "print" | "echo" | "puts") if ends_statement => "a call needs parentheses: `print(value)`",
        (_, "finally") => "there is no `finally`; put the code after the `catch` block",
        (_, "switch" | "match") => "there is no `switch` or `match`; use `if` and `else if`",
        (OpenBrace, "loop") => "write `while true`",
        (OpenParen, "for") => {
            "write `for item in items { ... }` or `for i in 0..n { ... }`, without parentheses"
        }
        (OpenParen | OpenBrace, "catch") => "write `catch e { ... }`, with a name and no parentheses",
        (Str, "f") => {
            "there is no interpolation; join with `+` and `to_string`, or give `print` several values"
        }
        (Name, _)
            if before.ends_with(is_name_part) && last_word.starts_with(|it: char| it.is_ascii_digit()) =>
        {
            "the units are b kb mb gb tb kib mib gib tib, ns us ms s min h d, and %"
        }
        (Name, _) if rest.starts_with("then") || rest.starts_with("do") && expected == "expected `{`" => {
            "a block is written in braces"
        }
        (Pipe, _) if line.is_empty() => "nothing comes before it; in the REPL, end the line before with `|>`",
        (In, _) => "to test membership, write `contains(list, item)` or `has_key(map, key)`",
        (If, _) if expected == "expected expression" => {
            "`if` is a statement; assign in its branches, or make it the last item of a `fn`"
        }
        (OpenBrace, _) if ends_statement => CLOSURE_PLACE,
        (From, _) if expected == "expected expression" => "write `import { name } from \"file.hhy\"`",
        _ => return for_expectation(expected, found, line.contains("|>")),
    })
}

fn for_expectation(expected: &str, found: Kind, in_pipe: bool) -> Option<&'static str> {
    use Kind::*;
    Some(match (expected, found) {
        ("expected `{`", Colon) => "a block is written in braces",
        ("expected `=` after variable name" | "expected `)` after parameters", Colon) => {
            "there are no type annotations"
        }
        ("expected `=` after variable name", Newline | Semicolon | Eof) => {
            "`let` needs a value, if only `null`"
        }
        ("expected `)` after parameters", Assign) => {
            "a parameter cannot have a default; pass null and use `??`"
        }
        ("expected `]` after index", Colon) => "for a part, write `slice(value, start, end)`",
        ("expected `:` after map key", Assign) => "a Map is written `{ key: value }`",
        ("expected `in` after loop variable", Comma) => {
            "a loop has one variable; over a Map it has the members `key` and `value`"
        }
        ("expected variable name" | "expected parameter name" | "expected function name", _)
            if found.is_keyword() =>
        {
            "this word is a keyword; choose another name"
        }
        ("expected end of statement", Colon) if in_pipe => {
            "these braces are the closure; a Map inside needs its own: `map { { id: it } }`"
        }
        ("expected end of statement" | "expected `)` after arguments" | "expected `{`", _)
            if in_pipe && (Dot as u8..=GreaterEqual as u8).contains(&(found as u8)) =>
        {
            "to use a pipeline's result as an operand, put the whole pipeline in parentheses"
        }
        _ => return None,
    })
}

/// Help for a regex that is not closed. `rest` follows its `/`.
pub(crate) fn for_open_regex(before: &str, rest: &str) -> &'static str {
    if rest.starts_with('*') {
        COMMENT
    } else if before.ends_with('/') {
        "a comment starts with `#`; Int division is `div(a, b)`"
    } else {
        "a `/` here opens a regex, which must close on the same line; to divide, end the line before with `/`"
    }
}

/// Help for a character that starts no token. `rest` starts with it.
pub(crate) fn for_stray_character(rest: &str) -> Option<String> {
    let character = rest.chars().next()?;
    let advice = match character {
        '&' => "write `and`",
        '|' if rest.starts_with("||") => "write `or`",
        '|' => "the pipe is written `|>`",
        '!' => "write `not`, as in `not done` or `not (a == b)`",
        '?' if rest.starts_with("?.") => {
            "there is no `?.`; `get(map, \"key\")` yields null for a missing key"
        }
        '?' => "there is no `a ? b : c`; use `if`, or `a ?? b` for a default",
        '\'' | '`' => "a string is written in double quotes",
        '“' | '”' | '‘' | '’' => {
            "this is a typographic quote; a string is written in plain `\"` quotes"
        }
        '$' => "a variable is written without `$`; an environment variable is `env.NAME`",
        '^' => "there are no bit operators; for a power, write `pow(a, b)`",
        '\\' => "to continue a line, end it with an operator or start the next with `|>`",
        '\0' => "this looks like a binary or UTF-16 file; source must be UTF-8 text",
        _ if character.is_ascii() => return None,
        _ => {
            let code = u32::from(character);
            return Some(format!(
                "U+{code:04X} is not ASCII, so it may stand only in a string, regex or comment"
            ));
        }
    };
    Some(advice.into())
}
