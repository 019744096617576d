//! The parts of pipelines. `EACH` starts a closure over the item `$P`, whose type is `ITEM`.

use crate::state::Type;

pub const RANGES: &[&str] = &[
    "0..LENGTH |> stream",
    "0..LENGTH |> stream",
    "range(1, LENGTH) |> stream",
    "(-$digit)..LENGTH |> stream",
    "stream(0..LENGTH)",
    "0..LENGTH |> stream |> map { it * $digit - $small } |> collect |> stream",
];

pub const EDGE_RANGES: &[&str] = &[
    "(9223372036854775807 - LENGTH)..9223372036854775807 |> stream",
    "(-9223372036854775808)..(-9223372036854775808 + LENGTH) |> stream",
    "(9007199254740990)..(9007199254740990 + LENGTH) |> stream",
    "(3037000400)..(3037000400 + LENGTH) |> stream",
    "0..9223372036854775807 |> stream |> take(LENGTH)",
    "append(0..LENGTH |> stream |> collect, $wrong) |> stream",
    "LENGTH..0 |> stream",
    "0..LENGTH",
];

pub const COLLECTIONS: &[(&str, Type)] = &[
    ("$ints |> stream", Type::Int),
    ("$ints |> stream", Type::Int),
    ("[$float, $float, 0.0, (-0.0), 2.5] |> stream", Type::Float),
    ("[1, 1.0, $num, 2.0, 2, $num] |> stream", Type::Num),
    ("split($str, \"a\") |> stream |> map { it + \".\" }", Type::Str),
    ("[$rec, $rec, $rec] |> stream", Type::Rec),
    ("$table |> stream |> map { it.value }", Type::Int),
    ("$grid |> stream |> flat_map { it |> stream }", Type::Int),
];

/// The first is the one for pure pipelines.
pub const MAPPINGS: &[&str] = &[
    "map { EACH$RESULT }",
    "map { EACH$RESULT }",
    "map { EACH$returns<RESULT>$body$RESULT }",
    "map { EACH$returns<RESULT>if $bool { return $RESULT }; $RESULT }",
    "map { { item: it, twice: [it, it] } } |> map { $Q -> let $P = $Q.item; $let<P ITEM>$returns<RESULT>$RESULT }",
];

const FOR_ANY_ITEM: [&str; 12] = [
    "where { EACH$returns<bool>$bool }",
    "where { EACH$returns<bool>$bool }",
    "where { EACH$returns<bool>$body$bool }",
    "take($small)",
    "take($int % 20)",
    "skip($int % 5)",
    "inspect { EACH$body}",
    "sort_by($order) { EACH$returns<int>$int }",
    "sort_by($order) { EACH$returns<str>$str }",
    "group_by { EACH$returns<int>$int % 5 } |> map { it.values[length(it.values) - 1] }",
    "group_by { EACH$returns<num>$num } |> flat_map { it.values |> stream }",
    "on_error { $E -> $returns<any>report($E); [] |> stream }",
];

const FOR_INTS: &[&str] = &[
    "where { EACH$returns<bool>$bool }",
    "where { it % $digit != 0 }",
    "where { EACH$returns<bool>$body$bool }",
    "map { it * $digit }",
    "map { it % $modulus }",
    "map($step)",
    "distinct",
    "map { it * 1000003 % 999983 } |> distinct",
    "take($small)",
    "skip($digit)",
    "inspect { EACH$body}",
    "sort_by($order) { it % $digit }",
    "group_by { it % $digit } |> map { it.key + length(it.values) }",
    "map { 1000 % (it - $small) } |> on_error { $E -> report($E); [$digit, $digit] |> stream }",
    "map { it + (9223372036854775807 - $small) } |> map { it % 1000 } |> on_error { [length(it.stack)] |> stream }",
    "map { $P -> attempt { div(100, $P % 4) } } |> where { it.ok } |> map { it.value }",
    "collect |> stream",
];

const FOR_OTHER_KEYS: &[&str] =
    &["distinct", FOR_ANY_ITEM[0], FOR_ANY_ITEM[3], FOR_ANY_ITEM[6], FOR_ANY_ITEM[10]];

pub fn operators(item: Type) -> &'static [&'static str] {
    match item {
        Type::Int => FOR_INTS,
        Type::Num | Type::Str => FOR_OTHER_KEYS,
        _ => &FOR_ANY_ITEM,
    }
}

/// Each item becomes several.
pub const WIDENING: &[&str] = &[
    "flat_map { [it, it] |> stream }",
    "flat_map { EACH$returns<any>0..(abs($int) % 5) |> stream |> map { $Q -> $let<Q int>$returns<ITEM>$ITEM } }",
    "flat_map { EACH$returns<any>[$ITEM, $P, $ITEM] |> stream |> skip($int % 3) }",
];

pub const RISKY_OPERATORS: &[&str] = &[
    "where { it }",
    "flat_map { [it] }",
    "take(2.0)",
    "map($wrong)",
    "map(apply)",
    "distinct",
    "stream",
    "sort_by({ order: \"up\" }) { 1 }",
    "sort_by({}) { EACH$any }",
    "group_by { [it] }",
    "on_error { 1 }",
    "inspect { EACHif $seldom { throw($P) } }",
    "map { it * $edge }",
];

pub fn terminals(result: Type) -> &'static [&'static str] {
    match result {
        Type::Int => &[
            "sum",
            "sum",
            "count",
            "map { it % 1000 } |> sum",
            "reduce($digit) { (it.acc * 31 + it.item + it.index) % $bound }",
            "reduce(0) { $S -> let $A = $S.acc; let $P = $S.item; $let<A int>$let<P int>$returns<int>$int % $bound }",
            "reduce({ n: 0, top: 0 }) { { n: it.acc.n + 1, top: it.item } } |> get(\"top\")",
            "reduce([]) { append(it.acc, it.item) } |> length",
            "collect |> length",
        ],
        Type::Ints => &["collect", "collect", "reduce([]) { append(it.acc, it.item) }"],
        _ => &[
            "first",
            "last",
            "count",
            "take(12) |> collect",
            "collect |> slice(-6)",
            "map { EACH$returns<num>$num } |> sum",
            "map { EACH$returns<float>$float } |> sum",
            "map { EACH$returns<num>$num } |> min",
            "map { EACH$returns<num>$num } |> max",
            "map { EACH$returns<int>$int } |> max",
            "any { EACH$returns<bool>$seldom }",
            "all { EACH$returns<bool>$bool }",
            "for_each { EACH$body}",
            "take(4) |> reduce(null) { it }",
            "take(5) |> reduce([]) { append(it.acc, pick(it, [\"index\", \"item\"])) }",
            "take(3) |> print",
            "take(9) |> group_by { type(it) } |> collect",
            "count |> on_error { it }",
        ],
    }
}
