"""Seeded input files. A program names one in its `# input:` line, and its size counts records."""

import csv
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import TextIO

from .session import Session

METHODS = ["GET"] * 7 + ["POST", "POST", "PUT"]
STATUSES = [200] * 40 + [301, 304, 304, 304, 403, 404, 404, 404, 500, 500]
RESOURCES = ["users", "orders", "products", "invoices", "sessions"]
PAGES = ["/", "/index.html", "/pricing", "/static/app.js", "/static/site.css", "/docs/getting-started"]
AGENTS = ["Mozilla/5.0 (X11; Linux x86_64) Firefox/128.0", "curl/8.5.0", "Mozilla/5.0 (iPhone) Safari/604.1"]
WORDS = "cache disk queue request retry timeout upstream worker café closed opened slow".split()


def access_log(file: TextIO, size: int, random: Random) -> None:
    pick, below = random.choice, random.randrange
    for line in range(size):
        second = line * 86400 // size
        clock = f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"
        target = pick(PAGES) if below(3) == 0 else f"/api/{pick(RESOURCES)}/{below(5000)}"
        file.write(
            f'10.0.{below(40)}.{below(256)} - - [14/Mar/2026:{clock} +0000] "{pick(METHODS)} {target} HTTP/1.1" '
            f'{pick(STATUSES)} {below(600, 50000)} "-" "{pick(AGENTS)}"\n'
        )


def events(size: int, random: Random) -> Iterator[str]:
    pick, below = random.choice, random.randrange
    for number in range(size):
        event = {
            "id": number,
            "level": pick(["debug", "info", "info", "warn", "error"]),
            "message": " ".join(random.choices(WORDS, k=5)) + pick(["", "", "", ' "again"\n']),
            "millis": below(1000),
            "load": below(10000) / 100,
            "cached": below(2) == 0,
            "user": {"id": below(10000), "plan": pick(["free", "team", "business"]), "team": None},
            "tags": random.sample(WORDS, below(4)),
        }
        yield json.dumps(event, ensure_ascii=False, separators=(",", ":"))


def events_jsonl(file: TextIO, size: int, random: Random) -> None:
    file.writelines(f"{event}\n" for event in events(size, random))


def events_json(file: TextIO, size: int, random: Random) -> None:
    file.write('{"version":1,"events":[' + ",".join(events(size, random)) + "]}\n")


def sales_csv(file: TextIO, size: int, random: Random) -> None:
    pick, below = random.choice, random.randrange
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["id", "date", "region", "product", "quantity", "cents", "state"])
    for number in range(size):
        date = f"2026-{below(1, 13):02}-{below(1, 29):02}"
        region = pick(["north", "south", "east", "west", "central"])
        product = pick(["bolt", "washer", "rivet", "hinge", "bracket", "anchor", "nut, hex", '3" nail'])
        state = pick(["paid", "paid", "shipped", "returned"])
        writer.writerow([number, date, region, product, below(1, 20), below(5, 9000), state])


WRITERS: dict[str, Callable[[TextIO, int, Random], None]] = {
    writer.__name__: writer for writer in (access_log, events_jsonl, events_json, sales_csv)
}


def input_file(session: Session, kind: str, size: int) -> Path:
    def write(target: Path) -> None:
        with target.open("w", encoding="utf-8", newline="") as file:
            WRITERS[kind](file, size, Random(1))

    return session.generated(f"{kind}-{size}", write)
