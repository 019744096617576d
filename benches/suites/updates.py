"""Update in place: ten times the items should take about ten times as long, never a hundred."""

from collections.abc import Iterator
from dataclasses import replace
from string import Template

from harness.results import Figures, time_ratio
from harness.session import Session

SMALL = 100_000
LINEAR = 25
"""Above ten, since the larger value no longer fits the processor's caches."""
GIVE_UP_SECONDS = 10

# The empty value, and the value `$old` with `$i` added to it.
UPDATES = {
    "append": ("[]", "append($old, $i)"),
    "put": ("{}", "put($old, to_string($i), $i)"),
    "String +": ('""', '$old + "-" + to_string($i)'),
    "set_at": ("0..size |> stream |> collect", "set_at($old, $i, 0)"),
    "nested append": ("{ items: [] }", 'put($old, "items", append($old["items"], $i))'),
    "new record": ("{ items: [], n: 0 }", "{ items: append($old.items, $i), n: $old.n + 1 }"),
    "swap": ("0..size |> stream |> collect", "set_at(set_at($old, $i, $old[0]), 0, $old[$i])"),
    "nested put": ("{ items: {} }", 'put($old, "items", put($old.items, to_string($i), $i))'),
}

PLACES = {
    "top level": "let mut value = $empty\nfor i in 0..size { value = $update }",
    "local": "fn fill() {\nlet mut value = $empty\nfor i in 0..size { value = $update }\nreturn value\n}\n"
    "let value = fill()",
    "top level, from a function": "let mut value = $empty\nfn add(i) { value = $update }\n"
    "for i in 0..size { add(i) }",
    "captured": "fn fill() {\nlet mut value = $empty\n0..size |> stream |> for_each { i -> value = $update }\n"
    "return value\n}\nlet value = fill()",
    "helper": "fn added(value, i) { return $update }\nlet mut value = $empty\n"
    "for i in 0..size { value = added(value, i) }",
    "try": "let mut value = $empty\nfor i in 0..size {\ntry { value = $update } catch problem { print(value) }\n}",
    "reduce": "let empty = $empty\nlet value = 0..size |> stream |> reduce(empty) { step -> $step }",
}


def source_of(place: str, empty: str, update: str) -> str:
    body = Template(place).substitute(
        empty=empty,
        update=Template(update).substitute(old="value", i="i"),
        step=Template(update).substitute(old="step.acc", i="step.item"),
    )
    return f'let size = to_int(args[0])\n{body}\nprint(length(get(value, "items") ?? value))\n'


def updates(session: Session) -> Iterator[Figures]:
    table = Figures(f"Update in place: {SMALL * 10:,} items against {SMALL:,}")
    source = session.scratch / "update.hhy"
    for update_name, (empty, update) in UPDATES.items():
        for place_name, place in PLACES.items():
            name = f"{update_name}, {place_name}"
            if not session.options.selects(name):
                continue
            with session.measuring(name):
                source.write_text(source_of(place, empty, update), encoding="utf-8")
                program = session.program(source)
                program = program.without_jit() if session.options.no_jit else program
                commands = [
                    replace(program, label=str(size), argv=[*program.argv, str(size)])
                    for size in (SMALL * 10, SMALL)
                ]
                session.meter.once(commands[0], GIVE_UP_SECONDS)
                many, few = session.race(commands, agree=False)
                table.rows.append(time_ratio(name, many, few, LINEAR))
    yield table
