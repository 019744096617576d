"""The computing callables at two sizes, beside Python's counterparts. Each program times its own calls."""

from collections.abc import Iterator

from harness import peers
from harness.measure import Command
from harness.results import Figure, Figures
from harness.session import Session


SMALL = 10_000
LINEAR = 40
"""Quadratic work gives 100. Leaving the processor's caches alone can give 25."""
FAR_BEHIND = 0.5

HHY_SETUP = r"""let size = to_int(args[0])
fn each(items, action) { return items |> stream |> map(action) |> collect }
let ints = 0..size |> each { it * 7919 % 1000003 }
let floats = ints |> each { it / 7 }
let digits = each(ints, to_string)
let decimals = each(floats, to_string)
let words = digits |> each { "wörd" + it }
let text = join(words, " ")
let padded = pad_start("x", size) + pad_start("", size)
let table = words |> stream |> reduce({}) { put(it.acc, it.item, it.index) }
let rows = 0..size |> each { { id: it, word: words[it], share: floats[it] } }
let json_text = encode_json(rows)
let csv_lines = rows |> stream |> encode_csv |> collect
let dates = ints |> each { "2026-03-" + to_string(10 + it % 19) }
let moments = dates |> each { datetime.parse(it, "%F", "UTC") }
let mut result = null
fn measure(call) {
    let mut times = []
    for turn in 0..to_int(args[1]) {
        result = null
        let start = now()
        result = call()
        times = append(times, amount(now() - start))
    }
    print(times |> stream |> min)
}
"""

PYTHON_SETUP = """import csv, functools, hashlib, io, json, re, sys, timeit
from datetime import datetime
from urllib.parse import urljoin
size = int(sys.argv[1])
ints = [n * 7919 % 1000003 for n in range(size)]
floats = [n / 7 for n in ints]
digits = list(map(str, ints))
decimals = [f"{x:.15g}" for x in floats]
words = ["wörd" + each for each in digits]
text = " ".join(words)
padded = "x".rjust(size) + " " * size
table = {word: n for n, word in enumerate(words)}
rows = [{"id": n, "word": words[n], "share": floats[n]} for n in range(size)]
json_text = json.dumps(rows, ensure_ascii=False)
csv_lines = ["id,word,share", *(",".join(map(str, row.values())) for row in rows)]
dates = [f"2026-03-{10 + n % 19}" for n in ints]
moments = list(map(datetime.fromisoformat, dates))
def measure(call):
    print(min(timeit.repeat(call, number=1, repeat=int(sys.argv[2]))) * 1e9)
"""

CALLS = {
    "contains, String": ('contains(text, "wörd-")', '"wörd-" in text'),
    "contains, List": ('contains(words, "absent")', '"absent" in words'),
    "index_of, String": ("index_of(text, words[size - 1])", "text.find(words[-1])"),
    "index_of, List": ("index_of(ints, ints[size - 1])", "ints.index(ints[-1])"),
    "String index": ("0..size |> each { text[it] }", "[text[n] for n in range(size)]"),
    "slice, String": (
        "0..size |> each { slice(text, it, it + 5) }",
        "[text[n : n + 5] for n in range(size)]",
    ),
    "length": ("each(words, length)", "list(map(len, words))"),
    "starts_with": ('words |> each { starts_with(it, "wörd1") }', '[w.startswith("wörd1") for w in words]'),
    "split": ('split(text, " ")', 'text.split(" ")'),
    "join": ('join(words, ", ")', '", ".join(words)'),
    "trim": ("trim(padded)", "padded.strip()"),
    "replace": ('replace(text, "rd", "rds")', 'text.replace("rd", "rds")'),
    "upper": ("upper(text)", "text.upper()"),
    "lower": ("lower(text)", "text.lower()"),
    "pad_start": ("words |> each { pad_start(it, 16) }", "[w.rjust(16) for w in words]"),
    "sha256": ("sha256(text)", "hashlib.sha256(text.encode()).hexdigest()"),
    "regex_match": (r"regex_match(text, /d\d+-/)", r're.search(r"d\d+-", text)'),
    "regex_captures": (
        r"words |> each { regex_captures(it, /(\d+)/) }",
        r'list(map(re.compile(r"(\d+)").search, words))',
    ),
    "regex_find_all": (r"regex_find_all(text, /\d+/)", r'list(re.finditer(r"\d+", text))'),
    "regex_replace": (r'regex_replace(text, /(\d+)/, "<$1>")', r're.sub(r"(\d+)", r"<\1>", text)'),
    "url_resolve": (
        'digits |> each { url_resolve(it, "https://example.com/a/") }',
        '[urljoin("https://example.com/a/", each) for each in digits]',
    ),
    "parse_json": ("parse_json(json_text)", "json.loads(json_text)"),
    "encode_json": ("encode_json(rows)", "json.dumps(rows, ensure_ascii=False)"),
    "parse_csv": ("csv_lines |> stream |> parse_csv |> collect", "list(csv.DictReader(csv_lines))"),
    "encode_csv": (
        "rows |> stream |> encode_csv |> collect",
        "csv.writer(io.StringIO()).writerows(row.values() for row in rows)",
    ),
    "datetime.parse": (
        'dates |> each { datetime.parse(it, "%F", "UTC") }',
        '[datetime.strptime(date, "%Y-%m-%d") for date in dates]',
    ),
    "datetime.format": (
        'moments |> each { datetime.format(it, "%F") }',
        '[t.strftime("%F") for t in moments]',
    ),
    "to_int": ("each(digits, to_int)", "list(map(int, digits))"),
    "to_float": ("each(decimals, to_float)", "list(map(float, decimals))"),
    "to_string, Float": ("each(floats, to_string)", '[f"{x:.15g}" for x in floats]'),
    "to_string, Map": ("to_string(table)", "str(table)"),
    "format_number": ("floats |> each { format_number(it, 2) }", '[f"{x:.2f}" for x in floats]'),
    "round": ("each(floats, round)", "list(map(round, floats))"),
    "pow": ("floats |> each { pow(it, 1.5) }", "[x**1.5 for x in floats]"),
    "concat": ("concat(words, words)", "words + words"),
    "reverse": ("reverse(words)", "words[::-1]"),
    "slice, List": ("slice(words, 1)", "words[1:]"),
    "remove_at": ("remove_at(words, 5)", "words.copy().pop(5)"),
    "keys": ("keys(table)", "list(table)"),
    "values": ("values(table)", "list(table.values())"),
    "has_key": ("words |> each { has_key(table, it) }", "[w in table for w in words]"),
    "merge": ("merge(table, table)", "table | table"),
    "pick": ("pick(table, words)", "{w: table[w] for w in words}"),
    "put": (
        "words |> stream |> reduce({}) { put(it.acc, it.item, it.index) }",
        "{w: n for n, w in enumerate(words)}",
    ),
    "remove_key": (
        "words |> stream |> reduce(table) { remove_key(it.acc, it.item) }",
        "list(map(table.copy().pop, words))",
    ),
    "sum": ("floats |> stream |> sum", "sum(floats)"),
    "max": ("ints |> stream |> max", "max(ints)"),
    "distinct": ("words |> stream |> distinct |> collect", "list(dict.fromkeys(words))"),
    "sort_by": ("words |> stream |> sort_by({}) { it } |> collect", "sorted(words)"),
    "group_by": (
        "ints |> stream |> group_by { it % 100 } |> collect",
        "functools.reduce(lambda groups, n: groups.setdefault(n % 100, []).append(n) or groups, ints, {})",
    ),
}


def nanoseconds(session: Session, command: Command) -> list[float]:
    session.meter.once(command)
    return [max(float(line), 1) for line in session.meter.output.read_text().split()]


def library(session: Session) -> Iterator[Figures]:
    speeds = Figures(f"Callables on {SMALL * 10:,} items: speed relative to Python")
    growth = Figures(f"Callables: {SMALL * 10:,} items against {SMALL:,}")
    calls = {name: pair for name, pair in CALLS.items() if session.options.selects(name)}
    source = session.scratch / "callables.hhy"
    ours = (
        f"fn call{n}() {{ return {call} }}\nmeasure(call{n})\n" for n, (call, _) in enumerate(calls.values())
    )
    source.write_text(HHY_SETUP + "".join(ours), encoding="utf-8")
    twin = source.with_suffix(".py")
    twin.write_text(
        PYTHON_SETUP + "".join(f"measure(lambda: {call})\n" for _, call in calls.values()), "utf-8"
    )
    runs = str(session.options.runs)
    with session.measuring("library"):
        few, many = (nanoseconds(session, session.program(source, str(n), runs)) for n in (SMALL, SMALL * 10))
        python = Command(peers.PYTHON, [*peers.invocation(peers.PYTHON, twin), str(SMALL * 10), runs])
        for name, small, large, theirs in zip(calls, few, many, nanoseconds(session, python), strict=True):
            detail = f"{large / 1e6:.2f} ms against {theirs / 1e6:.2f} ms"
            speeds.rows.append(Figure(name, theirs / large, "x", at_least=FAR_BEHIND, detail=detail))
            growth.rows.append(Figure(name, large / small, "x", at_most=LINEAR))
    yield from (speeds, growth)
