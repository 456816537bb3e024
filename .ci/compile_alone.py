"""Compiles every source and header by itself, for syntax only. Unity builds hide a missing include; this finds it.

Usage: compile_alone.py BUILD_FOLDER, for a folder that was configured without unity files.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def first_include(source: Path) -> set[Path]:
    """Where the header that comes first in a source may lie. Compiling the source compiles that one by itself."""
    match = re.search(r'^#include [<"](.+)[>"]', source.read_text(encoding="utf-8"), re.MULTILINE)
    return {root / match[1] for root in (source.parent, ROOT, ROOT / "source", ROOT / "source/include") if match}


def shared_depth(a: Path, b: Path) -> int:
    return len(Path(os.path.commonpath([a, b])).parts)


def main(build: Path) -> int:
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, check=True, capture_output=True, text=True).stdout
    tracked = {ROOT / name for name in listed.split("\0")}
    commands: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        # The example engine includes its compiled shaders. CI builds it by itself, without unity files.
        if Path(entry["file"]) in tracked and not Path(entry["file"]).is_relative_to(ROOT / "examples/engine"):
            commands[Path(entry["file"])] = words[: words.index("-o")]

    sources = sorted(source for source in commands if source.suffix == ".cpp")
    covered = {header for source in sources for header in first_include(source)}
    jobs = [[*command, str(source)] for source, command in commands.items()]
    for header in sorted(path for path in tracked - covered if path.suffix == ".hpp" and "examples" not in path.parts[len(ROOT.parts) :]):
        neighbour = max(sources, key=lambda source: shared_depth(source, header))
        jobs.append([*commands[neighbour], "-include", str(header), "-x", "c++", os.devnull])

    def passes(job: list[str]) -> bool:
        return subprocess.run([*job, "-fsyntax-only"], cwd=build).returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(passes, jobs)).count(False)
    print(f"{len(jobs) - failures} of {len(jobs)} files compile by themselves")
    return 1 if failures else 0


sys.exit(main(Path(sys.argv[1]).resolve()))
