//! Longer templates, each aimed at one thing that an optimizer gets wrong. Each runs once.

/// These leave names behind for later code, and raise nothing.
pub const DECLARING: &[&str] = &[
    // A counter that shares its variable with the function that made it.
    "fn $M(start) {\nlet mut held = start\nfn next(by) { held = (held + by) % $bound; return held }\nreturn next\n}\n\
     let $A = $M($digit)\nlet $B = $M($small)$callable<A int>$callable<B int>",
    "fn $A(by) { @int = (@int + by) % $bound; return by }$callable<A int>",
    "fn $A(item) { @ints = append(slice(@ints, 0, 20), item % $bound); return length(@ints) }$callable<A int>",
    "fn $A(item) { @ints = set_at(@ints, 0, item % $bound); return @ints }$callable<A ints>",
    "fn $A(item) { @table = put(@table, $key, item % $bound); return item }$callable<A int>",
    "fn $A(item) { @str = to_string(item); return item }$callable<A int>",
    // A callee that changes.
    "fn $F(x) { x % 1000 + 1 }\nfn $G(x) { x % 1000 * 2 }\nlet mut $H = $F\n\
     fn $A(x) { if x % 7 == 0 { $H = $G } else if x % 11 == 0 { $H = $F }; return $H(x) }\
     $callable<A int>$callable<H int>",
    // Forward references.
    "fn $A(x) { return $B(x) + $L }\nprint(attempt { $A(1) })\nfn $B(x) { return x % $modulus }\n\
     print(attempt { $A(2) })\nlet mut $L = $small\nprint($A(3))$callable<A int>$mut<L int>",
];

/// A built-in, and what replaces it after code that uses it may have run. `$O` is the original.
pub const REBINDINGS: &[(&str, &str)] = &[
    ("abs", "fn abs(x) { return $O(x) + 1 }"),
    ("length", "fn length(x) { reports = reports + 1; return $O(x) }"),
    ("append", "fn append(list, item) { return $O($O(list, item), item) }"),
    ("put", "fn put(old, key, item) { return $O($O(old, \"z\", 0), key, item) }"),
    ("map", "fn map(items, action) { return $O(skip(items, 1), action) }"),
    ("where", "let where = inspect"),
    ("sum", "let sum = count"),
    ("stream", "fn stream(items) { return take($O(items), 50) }"),
    ("sqrt", "fn sqrt(x) { return x * 0.5 }"),
    ("div", "let mut div = $O; fn $F(a, b) { a - b }; div = $F"),
];

pub const SELF_CONTAINED: &[&str] = &[
    // Types that change inside a hot loop.
    "let mut $A = 0\nlet mut $B = 1\nfor $I in 0..$n {$let<I int>$times<n>$pure<>\n\
     if $I == $at { $A = $A + 0.5 }\nif $I == $at { $B = [$wrong, $edge, 2.5][abs($int) % 3] }\n\
     try { $A = $A + $B * ($I % 3) } catch $E { report($E); $B = 2 }\n}\nprint($A, type($A), $B)",
    "fn $F(a, b) { return a + b }\nlet mut $T = 0\nfor $I in 0..$n { $T = $F($T, $I) }\n\
     print($T, $F(0.5, $T), $F(\"a\", \"b\"), $F(1s, 2s), attempt { $F($edge, $edge) }, attempt { $F($T, $wrong) })",
    "let mut $L = []\nfor $I in 0..$n { $L = append($L, $I) }\n$L = append($L, 0)\n\
     $L = set_at($L, $at, [$wrong, $float][abs($int) % 2])\nlet mut $T = 0\n\
     try { for $I in $L { $T = $T + $I } } catch $E { report($E) }\nprint($T, type($T))\n\
     print(attempt { $L |> stream |> map { it * $digit } |> where { it % 2 == 0 } |> sum })",
    "let $L = [{ n: 1, x: 2 }, { x: 3, n: 4 }, { n: 5.5 }, { x: 1 }, attempt { 1 }, null]\nlet mut $T = 0\n\
     for $I in 0..$n {\nlet mut $K = 0\nif $I > $at { $K = $I % 6 }\n\
     try { $T = $T + $L[$K].n } catch $E { report($E) }\n}\nprint($T)",
    // Overflow in the middle of hot code, with the state that the handler sees.
    "let mut $A = $edge\nlet mut $B = 0\n\
     try { for $I in 0..$n { $B = $B + 1; $A = $A $sign $I; $B = $B + 1 } } catch $E { report($E) }\nprint($A, $B)",
    "fn $F(x) { x * $digit + 1 }\nfn $G(x) { $F(x) - 1 }\nlet mut $A = 1\nlet mut $B = 0.0\n\
     for $I in 0..$n {\n$B = $B + 0.25\ntry { $A = $G($A) + $I } catch $E { report($E); print($A, $B); $A = 1 }\n}\nprint($A)",
    "let mut $A = 0\nprint(attempt { 0..$n |> stream |> map { it + (9223372036854775807 - $at) } |> where { it % 2 == 0 } \
     |> map { $A = $A + 1; it % 10 } |> take($at) |> sum }, $A)",
    "print(attempt { 0..$n |> stream |> map { 100 % (it - $at) } |> map { 100 / (it - $digit) } |> take($at) |> sum })",
    "print(attempt { 0..$n |> stream |> where { it != $at and 7 % (it - $at) != 9 } |> map { it * $edge } |> count })",
    "print(attempt { [9223372036854775807, $digit, -$small, $float] |> stream |> sum })",
    // Recursion near the limit, through calls that could be inlined or fused.
    "fn $F(left) { if left == 0 { return 0 }; return $F(left - 1) + 1 }\nprint(attempt { $F($depth) }, attempt { $F($depth) }.ok)",
    "fn $F(left, total) { if left == 0 { return total }; return $F(left - 1, total + left) }\nprint(attempt { $F($depth, 0) })",
    "fn $L(x) { x + 1 }\nfn $M(x) { $L(x) * 2 }\nfn $F(left) { if left == 0 { return $M($digit) }; return $F(left - 1) }\n\
     for $I in 250..258 { try { print($F($I)) } catch $E { report($E) } }",
    "fn $F(left) { if left == 0 { $returns<int>$times<8>return $fold }; return $F(left - 1) }\n\
     for $I in 250..258 { try { print($F($I)) } catch $E { report($E) } }",
    "fn $F(left) { if left == 0 { return 1 }; return [left - 1] |> stream |> map { $F(it) } |> sum }\n\
     for $I in 125..130 { try { print($F($I)) } catch $E { report($E) } }",
    "fn $F(left) { if left == 0 { return true }; return $G(left - 1) }\n\
     fn $G(left) { if left == 0 { return false }; return $F(left - 1) }\nprint(attempt { $F($depth) })",
    "fn $F(level) { try { return $F(level + 1) } catch $E { return [level, $E.code, length($E.stack)] } }\nprint($F(0))",
    "fn $F($P) {$let<P int>$returns<int>$times<180>$pure<>\nif $P < 2 { return $int % 100 }\n\
     return ($F($P - 1) + $F($P - 2) + $int) % $bound\n}\nprint($F($digit + 1))",
    // Values that something else still holds.
    "let mut $L = []\nlet mut $K = []\nfor $I in 0..$n {\n$L = append($L, $I)\n\
     if $I % 97 == $digit { $K = append($K, $L) }\n$L = set_at($L, 0, $I)\n}\n\
     print($K |> stream |> map { [length(it), it[0]] } |> collect, length($L))",
    "fn $H(list, item) { return append(list, item) }\nlet mut $L = $ints\nlet $A = $L\n$L = $H($L, 1)\nlet $B = $H($L, 2)\n\
     $L = $H($H($L, 3), length($L))\nprint($A, $B, $L)",
    "fn $H(list, item) { let longer = append(list, item); if item % 3 == 0 { throw(item) }; return longer }\n\
     let mut $L = [0]\nfor $I in 0..$digit { try { $L = $H($L, $I) } catch $E { print($E, $L) } }\nprint($L)",
    "let mut $L = $ints\nfn $H(list) { let longer = append(list, 1); print($L); return append(longer, length($L)) }\n\
     $L = $H($L)\n$L = append($L, length($H($L)))\nprint($L)",
    "let mut $M = { a: [], b: [] }\nlet mut $K = $M\nfor $I in 0..$n {\nlet $Y = [\"a\", \"b\"][$I % 2]\n\
     if $I == $at { $K = $M }\nif $I == $at { $M = put($M, \"b\", $M.a) }\n$M = put($M, $Y, append($M[$Y], $I))\n}\n\
     print(length($M.a), length($M.b), length($K.a), length($K.b), slice($M.b, -3))",
    "let mut $M = { a: [1] }\nfn $F(i) { if i % 2 == 0 { throw($M) }; return length($M.a) }\n\
     for $I in 0..$digit { try { $M = put($M, \"a\", append($M.a, $F($I))) } catch $E { print($E, $M) } }\nprint($M)",
    "let $S = $ints\nlet mut $K = []\nprint(0..$digit |> stream |> reduce($S) { if it.index % 3 == 1 { $K = append($K, it) }; \
     append(it.acc, length(it.acc)) }, $S, $K)",
    "print(0..$n |> stream |> reduce({}) { $S -> let $Y = to_string($S.item % $digit); \
     put($S.acc, $Y, ($S.acc[$Y] ?? 0) + length($S.acc)) })",
    "let mut $S = $str\nlet mut $K = []\nfor $I in 0..($digit * 3) { $S = $S + to_string($I); \
     if $I % 4 == 0 { $K = append($K, $S); $K = append($K, slice($S, 1)) } }\nprint($S, $K)",
    "fn $F() { let mut made = [1, 2]; made = append(made, 3); return set_at(made, 0, made[0] + 1) }\n\
     fn $G() { let mut made = { a: 1 }; made = put(made, \"a\", made.a + 1); made }\nprint($F(), $F(), $G(), $G())",
    "fn $T(tree, key) {\nif tree == null { return { key: key, low: null, high: null } }\n\
     if key < tree.key { return put(tree, \"low\", $T(tree.low, key)) }\nreturn put(tree, \"high\", $T(tree.high, key))\n}\n\
     let mut $R = null\nlet mut $K = null\nfor $I in 0..12 {$let<I int>$times<12>\n\
     try { $R = $T($R, $int) } catch $E { report($E) }\nif $I == $digit { $K = $R }\n}\nprint($R, $K)",
    // Captured variables.
    "let mut $L = []\nfor $I in 0..$digit {\nlet mut $C = $I * 10\nfn $F() { $C = $C + $I; return $C }\n\
     $L = append($L, $F)\n$C = $C + 1\nif $I % 2 == 0 { continue }\n$F()\n}\nfor $F in $L { print($F(), $F()) }",
    "let mut $L = []\nlet mut $W = 0\nwhile $W < 4 { $W = $W + 1\nlet $C = $W\n\
     $L = append($L, 0 |> apply { $P -> fn $F() { [$C, $W] }; $F })\n}\nfor $F in $L { print($F()) }",
    "let mut $K = 1\nfor $I in (0..$n |> stream |> map { it * $K } |> where { it % 3 != $K % 3 }) { $K = ($K + $I) % 17 }\nprint($K)",
    "let mut $K = 1\nprint(0..$n |> stream |> map { it + $K } |> inspect { $K = it % 13 } |> map { it * $K } |> sum, $K)",
    "let $X = $int\nif true {\nfn $F() { return $X }\nprint($F())\nlet $X = [$X, $float]\nprint($F())\n}",
    "let $X = 1\nfor $I in 0..3 {\nfn $F() { $X }\nprint($X, $F())\nif $I == 1 { continue }\nlet $X = $X + $I\nprint($X, $F())\n}",
    "fn $F(length, map) { return length([map]) }\nprint($F(type, 1), attempt { $F(1, 2) })",
    // Streams that are stored, half consumed, or never pulled.
    "let $S = $flow\nprint(type($S), $S |> first)\nprint(attempt { $S |> count })",
    "let $S = $flow\nfor $I in $S { print($I); if $I % 3 != 0 { break } }\nprint(attempt { for $I in $S { print($I) } })",
    "let mut $K = $digit\nlet $S = 0..$digit |> stream |> map { it * $K } |> take($K)\n$K = 100\nprint($S |> collect)",
    "let mut $S = $flow\nfor $I in 1..4 { $S = $S |> map { it % 1000 + $I } }\nprint($S |> take(9) |> collect)",
    "let $S = 0..5 |> stream |> map { print(\"pulled\", it); 10 / it }\nprint(attempt { $S |> take(\"2\") }.ok)\n\
     print($S |> skip($digit % 3) |> on_error { [it.kind, it.stack] |> stream } |> collect)",
    "fn $F(items) { return items |> where { it % 2 == 0 } }\nprint($F($flow) |> map($step) |> take(20) |> collect)",
    "let mut $L = $ints\nlet $S = $L |> stream\n$L = set_at($L, 0, -1)\nprint($S |> inspect { $L = append($L, it) } |> collect, $L)",
    "0..3 |> stream |> map { print(\"never\"); 1 % 0 }\nprint(0..3 |> stream |> inspect { print(it) } |> take($digit % 3) |> collect)",
    // Jumps through handlers.
    "fn $F(x) {\nfor $I in 0..6 {\ntry {\nlet $R = attempt { if $I == x { return $I }; if $I % 2 == 0 { continue }; 6 % ($I - 3) }\n\
     if not $R.ok { throw($R.error) }\n} catch $E { report($E); if x > 4 { break } }\n}\n}\n\
     for $I in 0..7 { print($F($I)) }\nprint(attempt { 1 % 0 }.error.stack)",
    "for $I in 0..2 { print(attempt { [1] |> stream |> for_each { break } }) }",
    "print(attempt { import \"absent.hhy\" as $M; $M }.error.code, attempt { import \"main.hhy\" }.error.code)",
];

/// Ways for a program to end other than by running out.
pub const ENDINGS: &[&str] = &[
    "throw($any)",
    "fn $F(x) { 1 % x }\nfn $G(x) { $F(x - $n) }\nfor $I in 0..2000 { $G($I) }",
    "print(0..$n |> stream |> map { it * $edge } |> sum)",
    "for $I in 0..$n { try { if $I == $at { exit(1$digit) } } catch $E { print($E) } }",
    "print(0..$n |> stream |> map { if it == $at { exit(7) }; it } |> sum)",
    "fn $F(x) { $F(x + 1) }\n$F(0)",
    "if $bool { return }\nprint(\"went on\")",
];
