"""The programs of examples/, on large inputs."""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from harness.inputs import input_file
from harness.options import ROOT
from harness.results import Figure, Figures, milliseconds
from harness.session import Session


def log_arguments(session: Session, lines: int) -> list[str | Path]:
    return [input_file(session, "access_log", lines)]


def csv_arguments(session: Session, rows: int) -> list[str | Path]:
    """The second file is the start of the first, so a tenth of the keys agree."""
    books = [input_file(session, "sales_csv", size) for size in (rows, rows // 10)]
    return ["--key", "id", "--amount", "cents", *books]


def folder_arguments(session: Session, files: int) -> list[str | Path]:
    def write(root: Path) -> None:
        random = Random(1)
        for number in range(files):
            folder = root / f"project{number % 20}" / f"part{number // 1000}"
            folder.mkdir(parents=True, exist_ok=True)
            text = f"{random.randrange(50)}\n" * random.randrange(600)
            (folder / f"file{number}{random.choice(['.txt', '.csv', '.log'])}").write_text(text)

    return [session.generated(f"tree-{files}", write)]


EXAMPLES: dict[str, tuple[Callable[[Session, int], list[str | Path]], int, str]] = {
    "access-log": (log_arguments, 60_000, "line"),
    "reconcile": (csv_arguments, 15_000, "row"),
    "disk-audit": (folder_arguments, 3_000, "file"),
}


def examples(session: Session) -> Iterator[Figures]:
    table = Figures("Examples")
    for name, (arguments, small, item) in EXAMPLES.items():
        for size in session.options.sizes(small, small * 10) if session.options.selects(name) else []:
            with session.measuring(f"{name} {size}"):
                command = session.program(ROOT / "examples" / name / "main.hhy", *arguments(session, size))
                [cost] = session.race([command.without_jit() if session.options.no_jit else command])
                detail = f"{milliseconds(cost)}, {cost.peak_kib / 1024:.1f} MiB"
                table.rows.append(
                    Figure(f"{name} {size}", cost.seconds / size * 1e6, f"µs a {item}", detail=detail)
                )
    yield table
