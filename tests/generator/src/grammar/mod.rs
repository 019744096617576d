//! The templates that programs are made of: HHY text with holes.
//!
//! | Notation | Stands for |
//! |---|---|
//! | `$int`, `$str`, ... | an expression of that `Type` |
//! | `#int`, `@int` | a variable of that type, and a mutable one: the same one throughout the template |
//! | `$A` to `$Z` | a new name, the same throughout the template |
//! | `$n`, `$at` | a loop count that the budget allows, the same throughout; a number up to it |
//! | `$body`, `$jump`, `$dump` | statements; `break`, `continue` or `return`; a `print` of variables |
//! | `$flow` | a Stream of Ints, whose length becomes `$n` |
//! | `$fold`, `$gather`, `$result` | a pipeline that gives an Int, a List, anything |
//! | `$step` | the name of a function from Int to Int |
//! | `$digit`, `$small`, and the names in `words` | a literal or a fragment |
//!
//! A directive writes nothing, and holds until the enclosing brace closes:
//!
//! | Directive | Tells the generator |
//! |---|---|
//! | `$let<A int>`, `$mut<A int>`, `$callable<A int>` | that `$A` is a variable, or a function of one Int |
//! | `$loop<n>`, `$times<n>` | that the code runs `$n` times (or a given number), as a loop's body or not |
//! | `$returns<int>`, `$pure<>` | that it is in a function; that only arithmetic is wanted |

pub mod expressions;
pub mod pipelines;
pub mod scenarios;
pub mod statements;
pub mod totals;

pub fn words(name: &str) -> &'static [&'static str] {
    match name {
        "cmp" => &["<", "<=", ">", ">=", "==", "!="],
        "op" => &["+", "-", "*"],
        "sign" => &["+", "-"],
        "modulus" => &["2", "3", "7", "8", "10", "64", "97", "1000", "1009", "65536", "1000003", "(-7)", "1"],
        "bound" => &["101", "1009", "4096", "65537"],
        "key" => &[r#""a""#, r#""b""#, r#""c""#, r#""n""#, r#""a key that is too long to lie inline""#],
        "order" => &["{}", r#"{ order: "asc" }"#, r#"{ order: "desc" }"#],
        "seldom" => &["$int % 5 == 1", "$int % 31 == $digit", "$bool and $bool", "$int == $small"],
        "edge" => &[
            "9223372036854775807",
            "(-9223372036854775808)",
            "(9223372036854775807 - $small)",
            "(-9223372036854775807 + $small)",
            "4611686018427387904",
            "9007199254740993",
            "3037000500",
            "4294967296",
            "2147483647",
            "(-2147483648)",
        ],
        "odd_float" => &[
            "0.0",
            "(-0.0)",
            "(1e308 * 10.0)",
            "(-1e308 * 10.0)",
            "$nan",
            "5e-324",
            "1e308",
            "9007199254740992.0",
        ],
        "start" => &["0", "0", "0", "$small", "0.0", "0.25", "$edge", "$odd_float", "null"],
        "scale" => &["1", "1", "1", "0.1", "1000000000007"],
        "total" => &["sum", "min", "max", "count", "first", "collect |> slice(-9)"],
        "odd_row" => &[
            r#"{ n: 1, x: 2.5, kind: "a" }"#,
            r#"{ kind: "b", x: 0.5, n: 2 }"#,
            r#"put({ n: 1, x: 2.5 }, "kind", [1])"#,
            "{ n: 1.5, x: 2 }",
            "$wrong",
        ],
        "nan" => &["(1e308 * 10.0 - 1e308 * 10.0)"],
        // Never a String, which `+` could double without end.
        "wrong" => &["null", "true", "1.5", "2.0", "[1]", "({ a: 1 })", "5s", "(1..3)", "abs"],
        "depth" => &["3", "40", "126", "129", "250", "252", "253", "254", "255", "256", "257", "300"],
        "caught" => &[
            "catch problem { report(problem) }",
            "catch problem { report(problem) }",
            "catch $E { report($E)$body}",
        ],
        _ => panic!("unknown hole ${name}"),
    }
}
