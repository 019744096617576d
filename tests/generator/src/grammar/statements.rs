//! Statements. One that lets a value grow cuts it back on the same line.

pub const PRELUDE: &str = r#"let mut reports = 0
fn report(problem) {
reports = reports + 1
if reports > 60 and reports % 64 != 0 { return }
if type(problem) != "Error" { return print("thrown", problem) }
print(problem.kind, problem.code, problem.message, problem.source, problem.stage, problem.stack)
}
fn apply(value, action) { return action(value) }
"#;

pub const FUNCTION_BODIES: &[&str] = &[
    " $pure<>return $RESULT ",
    " $RESULT ",
    " return $RESULT ",
    "\nif $bool { return $RESULT }\nreturn $RESULT\n",
    "\nif $bool { $RESULT } else { $RESULT }\n",
    "$body return $RESULT\n",
    "$body $RESULT\n",
    "\ntry {$body return $RESULT\n} catch $E { report($E) }\nreturn $RESULT\n",
];

pub const PRINTING: &[&str] = &[
    "print($any)",
    "print($int, $float)",
    "print($int, $bool, $str)",
    "print($num, type($num))",
    "print(#float, attempt { 1 / #float }.value, attempt { format_number(#float, 25) }.value)",
    "print($result)",
    "print($result)",
    "print($fold, $gather |> slice(0, 20))",
    "print(@int, (@int = $int % $bound), @int)",
    "print(@ints, (@ints = set_at(@ints, 0, $int % $bound)))",
    "$dump",
];

pub const ARITHMETIC: &[&str] = &[
    "@int = $int % $bound",
    "@int = (@int + $int) % $bound",
    "@int = (@int * 31 + $int) % 1000003",
    "@int = @int + 1",
    "@int = @int - $int % 10",
    "@float = $float",
    "@float = @float + $float",
    "@float = @float * 0.5 + $int",
    "@num = $num % $bound",
    "@num = @num + $num % 7",
    "@bool = $bool",
    "if $bool { @int = (@int + $int) % $bound } else { @int = @int - 1 }",
    "let $A = @int; $let<A int>@int = #int; @int = (@int + $A) % $bound",
];

pub const UPDATES: &[&str] = &[
    "@any = $any",
    "@any = $int",
    "@any = $str",
    "@str = @str + $key; if byte_length(@str) > 200 { @str = \"s\" }",
    "@str = @str + to_string($int) + \",\"; if byte_length(@str) > 200 { @str = slice(@str, -3) }",
    "@str = $str; if byte_length(@str) > 200 { @str = \"s\" }",
    "@str = @str + @str; if byte_length(@str) > 100 { @str = @str[0] }",
    "@ints = append(@ints, $int % $bound); if length(@ints) > 40 { @ints = [1] }",
    "@ints = append(@ints, @ints[0] + length(@ints)); if length(@ints) > 40 { @ints = slice(@ints, -2) }",
    "@ints = $ints; if length(@ints) > 40 { @ints = [2, 3] }",
    "@ints = set_at(@ints, abs($int) % length(@ints), $int % $bound)",
    "@ints = @ints |> set_at(0, $int % $bound) |> reverse",
    "@ints = concat(@ints, @ints); if length(@ints) > 30 { @ints = [@ints[0]] }",
    "if length(@ints) > 1 { @ints = remove_at(@ints, 0) }",
    "let $A = @ints; $let<A ints>@ints = set_at(@ints, 0, $int % $bound)",
    "let $A = @table; $let<A table>@table = put(@table, $key, $int % $bound)",
    "let $A = @rec.items; $let<A ints>@rec = put(@rec, \"items\", set_at(@rec.items, 0, $int % $bound))",
    "@table = put(@table, $key, $int % $bound)",
    "let $K = \"k\" + to_string($int % 40); @table = put(@table, $K, (@table[$K] ?? 0) + 1)",
    "@table = remove_key(@table, $key)",
    "@table = $table",
    "@rec = put(@rec, \"n\", (@rec.n + $int) % $bound)",
    "@rec = put(@rec, \"items\", append(@rec.items, $int % $bound)); \
     if length(@rec.items) > 30 { @rec = put(@rec, \"items\", [1]) }",
    "@rec = put(@rec, \"name\", @rec[\"name\"] + \"+\"); if length(@rec.name) > 50 { @rec = put(@rec, \"name\", \"r\") }",
    "@rec = { n: $int % $bound, x: @rec.x + 0.5, name: @rec.name, items: @rec.items }",
    "@grid = set_at(@grid, 0, set_at(@grid[0], 0, $int % $bound))",
    "for $I in ($flow |> take(4) |> inspect { print(it) } |> collect) { print(\"after\", $I) }",
    "let mut $A = @grid[0]; $A = set_at($A, 0, $int % $bound); @grid = set_at(@grid, 0, $A)",
    "let $A = set_at(@rec.items, 0, $int % $bound); @rec = put(@rec, \"items\", $A)",
    "let $I = abs($int) % length(@ints); @ints = set_at(set_at(@ints, $I, @ints[0]), 0, @ints[$I])",
    "try { @ints = set_at(set_at(@ints, $int % 6, 1), $int % 6, $int % $bound) } catch $E { report($E) }",
    "@rec = put(put(@rec, \"items\", set_at(@rec.items, 0, $int % $bound)), \"n\", @rec.items[0])",
    "@grid = [set_at(@grid[0], 0, $int % $bound), @grid[0], append([1], $int % $bound)]",
    "if length(@ints) > 2 { @ints = slice(@ints, $digit % 2, length(@ints) - 1) }",
    "print($flow |> reduce({ a: 1, b: [] }) { $S -> if $S.item % 3 == 0 { return $S.acc }\n\
     { a: length($S.acc.b) + $S.acc.a % 7, b: [$S.acc.a, $S.item] } })",
    "let $I = abs($int) % length(@grid); @grid = set_at(@grid, $I, append(@grid[$I], $int % $bound)); \
     if length(@grid[$I]) > 20 { @grid = set_at(@grid, $I, [0]) }",
    "@grid = append(@grid, #ints); if length(@grid) > 6 { @grid = [@grid[1]] }",
    "try { @ints = set_at(@ints, $int % 6, $int % $bound) } catch $E { report($E) }",
    "try { @rec = put(@rec, \"items\", set_at(@rec.items, $int % 3, 7)) } catch $E { report($E) }",
    "try { @str = @str + \"x\" + [\"y\", 0][abs($int) % 2] } catch $E { report($E) }; @str = slice(@str, 0, 60)",
];

pub const RISKY: &[&str] = &[
    "throw($any)",
    "if $seldom { throw(error(\"Custom\", $str)) }",
    "@int = @int * $edge",
    "@int = @int * 1000003 + $int",
    "if $seldom { @int = $wrong }",
    "if $seldom { @int = $float }",
    "if $seldom { @float = $int }",
    "if $seldom { @ints = set_at(@ints, 0, $wrong) }",
    "if $int { print(1) }",
    "while $wrong { break }",
    "for $I in $int { print($I) }",
    "let $A = #int; $A = $int",
    "undeclared = $int",
    "#ints[0] = $int",
    "let $A = 1; let $A = $int",
    "$int $op $edge",
    "let $A = $int % ($int % 2)",
    "$ints[$small]",
];

pub const COMPOUND: &[&str] = &[
    "if $bool {$body}",
    "if $bool {$body} else {$body}",
    "if $bool {$body} else if $bool {$body} else {$body}",
    "for $I in 0..$n {$let<I int>$loop<n>$body}",
    "for $I in 0..$n {$let<I int>$loop<n>$body}",
    "for $I in range(-$digit, $n) {$let<I int>$loop<n>$body}",
    "for $I in 0..$n {$let<I int>$loop<n>\nif $I == $at { @num = [$int, $float][abs($int) % 2] }$body}",
    "for $I in 0..$n {$let<I int>$loop<n>\ntry {$body} $caught\n}",
    "for $I in slice($ints, 0, 6) {$let<I int>$loop<6>$body}",
    "for $I in @ints {$let<I int>$loop<12>\n@ints = set_at(@ints, length(@ints) - 1, ($I + 1) % $bound)$body}",
    "for $E in $table {$loop<6>\nlet $I = $E.value$let<I int>$body}",
    "for $I in ($flow) {$let<I int>$loop<n>$body}",
    "let mut $W = 0; while $W < $n { $W = $W + 1$let<W int>$loop<n>$body}",
    "let mut $W = $n; while ($W = $W - 1) >= 0 {$let<W int>$loop<n>$body}",
    "let mut $W = 0; while true { $W = $W + 1; if $W > $n { break }$let<W int>$loop<n>$body}",
    "$flow |> for_each { $P -> $let<P int>$times<n>$returns<any>$body}",
    "try {$body} $caught",
    "try {$body if $bool { throw($any) }$body} $caught",
    "try {\ntry {$body} catch $E {$body throw($E)\n}\n} $caught",
    "try {\ntry { throw($int) } catch $E {$body if $bool { $jump }\n}$body} $caught",
    "let $R = attempt {$body $int\n}\nif not $R.ok { report($R.error) }",
];
