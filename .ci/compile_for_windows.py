"""Compiles every source of the product for Windows with MinGW, for syntax only. No registry has the libraries to link.

Usage: compile_for_windows.py BUILD_FOLDER, for a finished build with unity files. Its commands are borrowed, and each
NAME_posix.cpp gives way to its NAME_windows.cpp.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MINGW = ROOT / ".deps/windows"
PRODUCT = ("source", "passes", "tools/muster", "tools/plugin", "tools/layer")


def main(build: Path) -> int:
    jobs: dict[str, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        if any((build / words[words.index("-o") + 1]).is_relative_to(build / folder) for folder in PRODUCT):
            source = entry["file"].replace("_posix.cpp", "_windows.cpp")
            flags = [word for word in words[1 : words.index("-o")] if not word.startswith(("-O", "-f", "-m", "-Werror"))]
            windows = ["-DNOMINMAX", "-DWIN32_LEAN_AND_MEAN", "-isystem", str(MINGW / "headers")]
            jobs[source] = [str(MINGW / "bin/x86_64-w64-mingw32-g++"), *flags, *windows, "-fsyntax-only", source]

    def passes(job: list[str]) -> bool:
        return subprocess.run(job, cwd=build).returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(passes, jobs.values())).count(False)
    print(f"{len(jobs) - failures} of {len(jobs)} files compile for Windows")
    return 1 if failures or not any(source.endswith("os_windows.cpp") for source in jobs) else 0


sys.exit(main(Path(sys.argv[1]).resolve()))
