"""Every suite, by name. A suite takes the session and yields its sections."""

from collections.abc import Callable, Iterable

from harness.results import Section
from harness.session import Session

from . import cache, examples, library, profiling, programs, shipping, system, toolchain, updates

SUITES: dict[str, Callable[[Session], Iterable[Section]]] = {
    "core": programs.core,
    "pipelines": programs.pipelines,
    "general": programs.general,
    "data": programs.data,
    "examples": examples.examples,
    "library": library.library,
    "system": system.system,
    "updates": updates.updates,
    "startup": toolchain.startup,
    "load": toolchain.load,
    "build": toolchain.build,
    "check": toolchain.check,
    "flatness": toolchain.flatness,
    "cache": cache.cache,
    "shipping": shipping.shipping,
    "profiling": profiling.profiling,
}
DEFAULT_SUITES = ["core", "pipelines", "general", "data"]
