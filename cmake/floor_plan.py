"""Fails the build for an include that goes against the floor plan, or for folders that include each other.

Usage: floor_plan.py ROOT
"""

from __future__ import annotations

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# A room may include only those that come before it. docs/architecture.md says what each holds.
ROOMS = [
    "source/include",
    "source/support",
    "source/diagnostics",
    "source/ir",
    "passes/analysis",
    "passes/execute",
    "passes/check",
    "passes/plan",
    "passes/transform",
    "source/frontend",
    "source/pipeline",
    "source/inspect",
    "source/reflect",
    "source/c_api",
    "source/device",
    "source/driver",
    "source/live",
    "tools",
]
INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]+)"')


def room_of(path: PurePosixPath) -> str | None:
    return next((room for room in ROOMS if path.is_relative_to(room)), None)


def includes(root: Path, source: PurePosixPath) -> Iterator[tuple[int, PurePosixPath]]:
    """The line and the path from the root, for each of the project's own headers."""
    for number, line in enumerate((root / source).read_text(encoding="utf-8").splitlines(), 1):
        if match := INCLUDE.match(line):
            candidates = ((root / folder / match[1]).resolve() for folder in (source.parent, "source", "."))
            if header := next((path for path in candidates if path.is_file() and path.is_relative_to(root)), None):
                yield number, PurePosixPath(header.relative_to(root).as_posix())


def faults(root: Path) -> Iterator[str]:
    uses: dict[PurePosixPath, dict[PurePosixPath, str]] = {}
    for file in sorted(file for top in ("source", "passes", "tools") for file in (root / top).rglob("*.[ch]pp")):
        source = PurePosixPath(file.relative_to(root).as_posix())
        room = room_of(source)
        if room is None:
            yield f"{source}: error: this file is in no room; move it, or add its folder to cmake/floor_plan.py"
            continue
        for number, header in includes(root, source):
            other = room_of(header)
            if other is None or ROOMS.index(other) > ROOMS.index(room):
                yield f"{source}:{number}: error: {room} may not include {header}"
            elif not (header.is_relative_to(source.parent) or source.is_relative_to(header.parent)):
                uses.setdefault(source.parent, {}).setdefault(header.parent, f"{source}:{number}")
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        for folder, used in zip(cycle, cycle[1:]):
            yield f"{uses[folder][used]}: error: {folder} includes {used}, and these folders form a cycle"


found = list(faults(Path(sys.argv[1]).resolve()))
sys.exit("\n".join(found) if found else 0)
