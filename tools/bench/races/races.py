#!/usr/bin/env python3
"""Measures the race check on folders of SPIR-V modules, and prints Markdown tables.

It reports how many of the modules with shared memory are proved, what becomes of them when one barrier is taken out,
and the check's processor time beside spirv-val's, each as a process.
"""

import argparse
import array
import json
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

ROOT = Path(__file__).resolve().parents[3]
OP_CONSTANT, OP_VARIABLE, OP_CONTROL_BARRIER = 43, 59, 224
SHARED_STORAGE_CLASSES = {4, 5402}  # Workgroup and TaskPayloadWorkgroupEXT
WORKGROUP_SCOPE = 2
VERDICTS = ("proved", "unproved", "findings")
RACE_RULES = {"data-race", "out-of-bounds", "uninitialized-read", "harmless-race", "subgroup-size"}


@dataclass
class Outcome:
    verdict: str  # The worst of the entry points', or "none", or "refused".
    errors: list[str]
    warnings: list[str]
    seconds: float


@dataclass
class Kernel:
    path: Path
    flags: list[str]
    outcome: Outcome


def instructions(module: bytes) -> Iterator[tuple[int, int, Sequence[int]]]:
    """Each one's offset in bytes, opcode and operands, as far as the module is whole."""
    words = array.array("I", module[: len(module) // 4 * 4])
    at = 5
    while at < len(words) and 0 < (length := words[at] >> 16) <= len(words) - at:
        yield 4 * at, words[at] & 0xFFFF, words[at + 1 : at + length]
        at += length


def declares_shared_memory(module: bytes) -> bool:
    return any(op == OP_VARIABLE and operands[2] in SHARED_STORAGE_CLASSES for _, op, operands in instructions(module))


def without_a_barrier(module: bytes, seed: int) -> Optional[tuple[bytes, int]]:
    """The module less one workgroup barrier, and that barrier's number."""
    scopes, barriers = set(), []
    for offset, op, operands in instructions(module):
        if op == OP_CONSTANT and operands[2] == WORKGROUP_SCOPE:
            scopes.add(operands[1])
        if op == OP_CONTROL_BARRIER and operands[0] in scopes:
            barriers.append(offset)
    if not barriers:
        return None
    number = zlib.crc32(module, seed) % len(barriers)
    return module[: barriers[number]] + module[barriers[number] + 16 :], number + 1


def timed(*command: str | Path) -> tuple[subprocess.CompletedProcess[str], float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def check(muster: Path, path: Path, flags: list[str]) -> Outcome:
    done, seconds = timed(muster, "check", "--format", "json", *flags, path)
    if done.returncode not in (0, 1):
        print(f"{path}: muster ended with {done.returncode}", file=sys.stderr)
        return Outcome("refused", [], [], seconds)
    report = json.loads(done.stdout)
    verdicts = {entry["sharedMemory"] for entry in report["entryPoints"]}
    found: dict[str, list[str]] = {"error": [], "warning": [], "note": []}
    for each in report["diagnostics"]:
        if each["rule"] in RACE_RULES:
            place = each.get("location", {})
            found[each["severity"]].append(f"{each['rule']} at {place.get('file')}:{place.get('line', 0)}")
    worst = next((verdict for verdict in reversed(VERDICTS) if verdict in verdicts), "none")
    return Outcome(worst, found["error"], found["warning"], seconds)


def read_flags(file: Optional[Path]) -> dict[Path, list[str]]:
    if file is None:
        return {}
    lines = [shlex.split(line, comments=True) for line in file.read_text("utf-8-sig").splitlines()]
    return {(file.parent / words[0]).resolve(): words[1:] for words in lines if words}


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" + "|---:" * (len(columns) - 1) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def share(part: int, whole: int) -> str:
    return f"{part} ({100 * part / whole:.0f}%)" if whole else "0"


def verdict_row(name: str, kernels: list[Kernel]) -> None:
    counts = Counter(kernel.outcome.verdict for kernel in kernels)
    row(name, len(kernels), *(share(counts[verdict], len(kernels)) for verdict in (*VERDICTS, "refused")))


def measure_mutants(arguments: argparse.Namespace, kernels: list[Kernel], details: list[str]) -> None:
    """An error counts only if the mutation causes it, so kernels that have one already are left out."""
    candidates = [
        (kernel, mutant)
        for kernel in kernels
        if kernel.outcome.verdict != "refused" and not kernel.outcome.errors
        if (mutant := without_a_barrier(kernel.path.read_bytes(), arguments.seed))
    ]
    count = min(arguments.mutants, len(candidates))
    results: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for i in range(count):
            kernel, (module, number) = candidates[i * len(candidates) // count]
            path = folder / f"{kernel.path.parent.name}.{kernel.path.stem}.without_{number}.spv"
            path.write_bytes(module)
            outcome = check(arguments.muster, path, kernel.flags)
            result = "error" if outcome.errors else "proved" if outcome.verdict == "proved" else "neither"
            results[result] += 1
            if result != "error":
                details.append(f"mutant {shlex.join([path.name, *kernel.flags])}: {outcome.verdict}")
    table("With one barrier taken out", "mutants", "proved", "not proved", "of those, with an error")
    not_proved = count - results["proved"]
    row(count, results["proved"], not_proved, share(results["error"], not_proved))


def measure_times(validator: Path, kernels: list[Kernel]) -> None:
    ratios = []
    for kernel in kernels:
        done, seconds = timed(validator, "--target-env", "vulkan1.3", "--scalar-block-layout", kernel.path)
        if done.returncode == 0:  # It stops early at a fault.
            ratios.append((kernel.outcome.seconds / seconds, kernel.path.name))
    table("The check's time over spirv-val's", "modules", "median", "worst", "the worst module")
    if ratios:
        worst, name = max(ratios)
        row(len(ratios), f"{statistics.median(ratio for ratio, _ in ratios):.1f}", f"{worst:.1f}", name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="each is searched for .spv files")
    parser.add_argument("--flags", type=Path, help="lines of a module's path, from this file's folder, and its flags")
    parser.add_argument("--muster", type=Path, default=ROOT / "build/bin/muster")
    parser.add_argument("--spirv-val", type=Path, default=ROOT / ".deps/bin/spirv-val")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth module")
    parser.add_argument("--mutants", type=int, default=200, metavar="N", help="at most this many (default: 200)")
    parser.add_argument("--seed", type=int, default=0, help="chooses the barriers to take out")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the mutants there")
    parser.add_argument("--list", action="store_true", help="name each finding, unproved module and missed mutant")
    arguments = parser.parse_args()

    flags = read_flags(arguments.flags)
    everything: list[Kernel] = []
    table("Modules with shared memory", "folder", "modules", *VERDICTS, "refused")
    for folder in arguments.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
        kernels = []
        paths = [path for path in sorted(folder.rglob("*.spv")) if declares_shared_memory(path.read_bytes())]
        for path in paths[:: arguments.every]:
            stated = flags.get(path.resolve(), [])
            outcome = check(arguments.muster, path, stated)
            if outcome.verdict != "none":
                kernels.append(Kernel(path, stated, outcome))
        verdict_row(folder.name, kernels)
        everything += kernels
    verdict_row("all", everything)

    details = [
        "; ".join([f"{kernel.path}: {kernel.outcome.verdict}", *kernel.outcome.errors, *kernel.outcome.warnings])
        for kernel in everything
        if kernel.outcome.verdict != "proved" or kernel.outcome.errors or kernel.outcome.warnings
    ]
    measure_mutants(arguments, everything, details)
    measure_times(arguments.spirv_val, everything)
    if arguments.list:
        print("\n### In detail\n", *(f"- {line}" for line in details), sep="\n")


if __name__ == "__main__":
    main()
