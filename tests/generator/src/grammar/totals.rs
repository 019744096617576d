//! Loops that only keep totals, which kernels take over. They use `$A` and `$B`, and the Lists that `SETUP` makes.

pub const SETUP: &str = "let mut $A = $start\nlet mut $B = $start\nlet mut $C = []\n\
    let $L = 0..$n |> stream |> map { (it * $digit - $small) % $modulus * $scale } |> collect\n\
    let $G = $L |> stream |> map { [it, it + 1] } |> collect\n\
    let mut $R = $L |> stream |> map { { n: it, x: it * 0.5, kind: [\"a\", \"b\", true][abs(floor(it)) % 3] } } |> collect\n\
    $R = append($R, $odd_row)\ntry {$pure<>\n";

pub const REPORT: &str =
    "\n} catch $E { report($E) }\nprint($A, type($A), $B, type($B), length($C), slice($C, -5))\n";

/// Each opens a block in which `$I` is a number.
pub const HEADS: &[&str] = &[
    "for $I in 0..$n {$let<I int>$times<n>\n",
    "for $I in (-$digit)..$n {$let<I int>$times<n>\n",
    "for $I in $L {$let<I num>$times<n>\n",
    "for $I in (0..$n |> stream |> where { it % $digit != 1 } |> map { it - $digit }) {$let<I int>$times<n>\n",
    "for $I in (0..$n |> stream |> flat_map { $P -> ($P % 3)..($P % 7 + $digit) |> stream |> map { it + $P } }) {$let<I int>$times<n>\n",
    "for $P in $R {\nlet $I = $P.n$let<I num>$times<n>\nif $P.kind == \"b\" { continue }\n",
    "for $P in $G {\nlet $I = $P[$digit % 2]$let<I num>$times<n>\n",
];

pub const STATEMENTS: &[&str] = &[
    "$A = $A + $num",
    "$A = $num + $A",
    "$B = $B - $int + $int",
    "$B = $B $sign $float",
    "$B = $B + $A",
    "$A = $A + $L[$I]",
    "$A = $A + $L[$I - $digit % 2] * $G[$I][1] + $G[$at % 3][$I % 2]",
    "$B = $B + $R[$I].x",
    "if $R[$I].kind != true { $B = $B + 1 }",
    "if $bool { $A = $A + $int }",
    "if $bool { $A = $A + $num } else if $bool { $B = $B - $num } else { $A = $A - 1 }",
    "if $bool { if $bool { $B = $B + $I } else { continue } }",
    "if $bool { continue }",
    "if $I > $A { $A = $I }",
    "if $B > $L[$I] { $B = $L[$I] }",
    "if $I $cmp $B { $B = $I }",
    "$C = append($C, $num)",
    "if $bool { $C = append($C, $I) }",
    "for $J in $digit % 2..$I % 5 + $digit { $B = $B + $J * $I }",
];

pub const PIPELINES: &[&str] = &[
    "$A = $L |> stream |> reduce($A) { let $I = it.item$let<I num>$times<n>$returns<num>; it.acc $sign $num $sign $I }",
    "$B = 0..$n |> stream |> reduce({ n: $A, x: $B }) { $S -> let $P = $S.acc; let $I = $S.item$let<I int>$times<n>$returns<any>\n\
     if $bool { return $P }\n{ n: $P.n + $int, x: $num + $S.acc.x } }",
    "$B = $R |> stream |> reduce({ n: 0, x: $B }) { if it.item.kind == \"a\" { { n: it.acc.n + 1, x: it.acc.x } } \
     else { { n: it.acc.n, x: it.acc.x - it.item.x } } }",
    "$A = $R |> stream |> where { it.kind != \"a\" and it.n $cmp $small } |> map { { row: it, y: it.x * 2 } } |> map { it.y + it.row.n } |> $total",
    "$A = $G |> stream |> where { it[0] $cmp $digit } |> map { it[1] } |> $total",
    "$A = 0..$n |> stream |> flat_map { $I -> $let<I int>$times<n>$returns<any>let $J = $int % 9; 0..($I % $digit * $digit) |> stream \
     |> where { it != $J } |> map { it * $J + $I } } |> $total",
    "$A = 0..$n |> stream |> flat_map { $I -> range($I % 2, $I % 4 + $digit - 1) |> stream |> flat_map { 0..it |> stream } } |> $total",
];
