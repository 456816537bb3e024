#!/usr/bin/env python3
"""Measures `muster check --fix` on folders of shader sources, which it copies first.

A mutant is a clean source less one line that holds a barrier, so a barrier can always mend it. It counts as mended if
the check then passes, and as damaged if the file changed in any way other than by gaining barriers and braces.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from races import ROOT, row, share, table

BARRIER = rb"(?:[bB]arrier|[mM]emoryBarrier\w*|\w+BarrierWithGroupSync)\s*\(\s*\)\s*;"
BARRIER_LINE = re.compile(rb"^[ \t]*" + BARRIER + rb"[ \t]*\r?\n", re.MULTILINE)
SUFFIXES = {".comp", ".task", ".mesh", ".hlsl", ".slang"}


def errors(muster: Path, source: Path, *flags: str) -> set[str]:
    command: list[str | Path] = [muster, "check", "--format", "json", "--target-env", "vulkan1.3", *flags, source]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    return {each["rule"] for each in report["diagnostics"] if each["severity"] == "error"}


def essence(text: bytes) -> bytes:
    return re.sub(BARRIER + rb"|[{}\s]", b"", text)


def fate_of(muster: Path, source: Path, mutant: bytes) -> str:
    source.write_bytes(mutant)
    if "data-race" not in errors(muster, source):
        return "no race found"
    errors(muster, source, "--fix")
    if essence(source.read_bytes()) != essence(mutant):
        return "damaged"
    return "not mended" if errors(muster, source) else "mended"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--muster", type=Path, default=ROOT / "build/bin/muster")
    parser.add_argument("--each", type=int, default=2, metavar="N", help="mutants of each source (default: 2)")
    arguments = parser.parse_args()

    details = []
    table("With one barrier taken out", "folder", "mutants with a race", "mended", "damaged")
    for folder in arguments.folders:
        fates: Counter[str] = Counter()
        with tempfile.TemporaryDirectory() as temporary:
            copy = Path(shutil.copytree(folder, Path(temporary, "shaders"), copy_function=shutil.copyfile))
            for source in sorted(path for path in copy.rglob("*") if path.suffix in SUFFIXES):
                text = source.read_bytes()
                lines = list(BARRIER_LINE.finditer(text))
                if not lines or errors(arguments.muster, source):
                    continue
                for line in lines[:: -max(len(lines) // arguments.each, 1)][: arguments.each]:
                    fate = fate_of(arguments.muster, source, text[: line.start()] + text[line.end() :])
                    fates[fate] += 1
                    if fate in ("damaged", "not mended"):
                        number = text.count(b"\n", 0, line.start()) + 1
                        details.append(f"- {folder / source.relative_to(copy)} without line {number}: {fate}")
                source.write_bytes(text)
        racing = fates.total() - fates["no race found"]
        row(folder.name, racing, share(fates["mended"], racing), fates["damaged"])
    print("", *details, sep="\n")


if __name__ == "__main__":
    main()
