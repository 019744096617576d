"""Files, `parallel`, HTTP, and how quickly a run stops."""

import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from harness.inputs import input_file
from harness.measure import BenchError, Command
from harness.options import ROOT
from harness.results import Figure, Figures, milliseconds, time_ratio
from harness.session import Session, tool

PROGRAMS = ROOT / "benches/programs/system"
ENDLESS_WORK = ["loop", "pipeline", "sleep", "command", "jobs", "watch"]


def scale(session: Session, large: int) -> int:
    return session.options.sizes(large // 10, large)[-1]


def from_source(session: Session, limit: str, name: str, *arguments: str | Path) -> Command:
    return session.hhy("hhy", "run", "--cache", "off", "--limit", limit, PROGRAMS / name, *arguments)


def shell(label: str, text: str) -> Command:
    return Command(label, [tool("sh"), "-c", text])


def streaming(session: Session) -> Iterator[Figure]:
    size, block = scale(session, 10**9), input_file(session, "access_log", 100_000).read_bytes()
    log, saved = session.scratch / "big.log", session.scratch / "saved.log"
    with log.open("wb") as file:
        while file.tell() < size:
            file.write(block)
    cost = session.race([session.program(PROGRAMS / "filter_log.hhy", log, saved)])[0]
    expected = sum(len(line) for line in block.splitlines(keepends=True) if b"/api/" in line)
    if saved.stat().st_size * len(block) != expected * log.stat().st_size:
        raise BenchError("the saved file has the wrong size")
    name = f"{log.stat().st_size / 1e9:.1f} GB through read_lines, where, map, save_lines"
    log.unlink()
    saved.unlink()
    yield Figure(name, cost.peak_kib / 1024, "MiB", at_most=20, detail=milliseconds(cost))


def busy_jobs(session: Session) -> Iterator[Figure]:
    jobs = session.program(PROGRAMS / "busy_jobs.hhy", "2", str(scale(session, 50_000_000)))
    one = replace(jobs, argv=[*jobs.argv[:-2], "1", jobs.argv[-1]])
    ours, processes = session.race([jobs, shell("two processes", f"{one} & {one}; wait $!")])
    yield time_ratio("parallel(2) on CPU-bound jobs, against two processes", ours, processes, at_most=1.15)


def tiny_jobs(session: Session) -> Iterator[Figure]:
    count, widths = 100_000, [2, 16]
    plain = session.program(PROGRAMS / "tiny_jobs.hhy", str(count), "0")
    commands = [replace(plain, label=str(width), argv=[*plain.argv[:-1], str(width)]) for width in widths]
    mapped, *costs = session.race([plain, *commands])
    for width, cost in zip(widths, costs):
        overhead = (cost.seconds - mapped.seconds) / count * 1e6
        yield Figure(f"each of {count:,} tiny jobs in parallel({width}), beyond its work", overhead, "µs", at_most=10)


def requests(session: Session) -> Iterator[Figure]:
    count, clients = 1000, []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self) -> None:
            clients.append(self.client_address)
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = session.program(PROGRAMS / "requests.hhy", f"http://127.0.0.1:{server.server_port}/", str(count))
        cost = session.meter.once(replace(command, env={**command.env, "no_proxy": "*"}))
        server.shutdown()
    if len(clients) != count:
        raise BenchError(f"the server saw {len(clients)} requests")
    yield Figure(f"{count:,} requests to one host", len(set(clients)), "connections", at_most=1, detail=milliseconds(cost))


def listing(session: Session) -> Iterator[Figure]:
    count = scale(session, 100_000)

    def plant(root: Path) -> None:
        for number in range(count):
            file = root / f"group{number // 5000}" / f"day{number // 100}" / f"report-{number}.txt"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()

    root = session.generated(f"tree-{count}", plant)
    fields = r"%p %s %TY-%Tm-%TdT%TT\n"
    find = Command("find", [tool("find"), root, "-mindepth", "1", "-printf", fields], {"TZ": "UTC0"})
    commands = [session.program(PROGRAMS / "list_files.hhy", root), find]
    listings = []
    for command in commands:
        session.meter.once(command)
        # The two differ in the digits that they give to fractions of a second.
        lines = session.meter.output.read_bytes().splitlines()
        listings.append(sorted(line[: line.rindex(b":") + 3] for line in lines))
    if listings[0] != listings[1]:
        raise BenchError("files and find list different entries")
    ours, theirs = session.race(commands, agree=False)
    yield time_ratio(f"files over {count:,} entries, against find", ours, theirs, at_most=1)


def milliseconds_to_stop(command: Command, limit: float | None) -> float:
    """From Ctrl-C, or from the moment that a `max_runtime` of `limit` seconds runs out, to the exit."""
    with subprocess.Popen(command.argv, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        process.stderr.readline()
        due = time.perf_counter() + (limit or 0.05)
        if limit is None:
            time.sleep(0.05)
            due = time.perf_counter()
            process.send_signal(signal.SIGINT)
        process.stderr.read()
        elapsed = time.perf_counter() - due
    if process.returncode != 5:
        raise BenchError(f"`{command}` ended with status {process.returncode}")
    return elapsed * 1000


def stopping(session: Session) -> Iterator[Figure]:
    for cause, limit in [("Ctrl-C", None), ("max_runtime", 0.1)]:
        times = {}
        for work in ENDLESS_WORK:
            command = from_source(session, f"max_runtime={int((limit or 10) * 1000)}ms", "endless.hhy", work, PROGRAMS)
            times[work] = median(milliseconds_to_stop(command, limit) for _ in range(session.options.runs))
        slowest = max(times, key=times.__getitem__)
        yield Figure(f"stopping on {cause}", times[slowest], "ms", at_most=100, detail=f"the slowest: {slowest}")


def runaway(session: Session) -> Iterator[Figure]:
    limit_mib, peaks = 64, {}
    for kind in ["text", "list", "maps"]:
        command = from_source(session, f"max_memory={limit_mib}mib", "runaway.hhy", kind)
        text = f"{shlex.join(map(str, command.argv))} 2>&1 | grep -q max_memory"
        peaks[kind] = session.meter.once(shell(kind, text)).peak_kib / 1024 / limit_mib
    worst = max(peaks, key=peaks.__getitem__)
    yield Figure("peak of a runaway allocation, against max_memory", peaks[worst], "x", at_most=2, detail=f"the worst: {worst}")


def system(session: Session) -> list[Figures]:
    figures = Figures("Files, jobs, HTTP and limits")
    for measure in [streaming, busy_jobs, tiny_jobs, requests, listing, stopping, runaway]:
        if session.options.selects(measure.__name__):
            with session.measuring(f"system/{measure.__name__}"):
                figures.rows.extend(measure(session))
    return [figures]
