"""Every suite, by name. A suite takes the session and yields its sections."""

from collections.abc import Callable, Iterable

from harness.results import Section
from harness.session import Session

from . import programs

SUITES: dict[str, Callable[[Session], Iterable[Section]]] = {
    "core": programs.core,
    "pipelines": programs.pipelines,
    "general": programs.general,
    "data": programs.data,
}
DEFAULT_SUITES = ["core", "pipelines", "general", "data"]
