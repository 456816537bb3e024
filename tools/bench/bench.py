#!/usr/bin/env python3
"""Measures muster beside spirv-opt on folders of SPIR-V modules, and prints Markdown tables.

All times are processor time on one thread. docs/benchmarks.md has the method.
"""

import argparse
import array
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Optional, Union

import libraries
import shapes

ROOT = Path(__file__).resolve().parents[2]
PEER_FLAGS = {
    "-O1": "--wrap-opkill --eliminate-dead-branches --merge-return --inline-entry-points-exhaustive"
    " --eliminate-dead-functions --private-to-local --scalar-replacement=100 --ssa-rewrite"
    " --eliminate-dead-code-aggressive".split(),
    "-O": ["-O"],
}
OP_LINE, OP_FUNCTION, OP_NO_LINE = 8, 54, 317

Argument = Union[str, Path]


def run(*command: Argument, text: Optional[str] = None) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command[0]} ended with {done.returncode}:\n{done.stderr}")
    return done


def opcodes_in_functions(path: Path) -> Counter[int]:
    words = array.array("I", path.read_bytes())
    counts: Counter[int] = Counter()
    at = 5
    while at < len(words):
        opcode = words[at] & 0xFFFF
        if (counts or opcode == OP_FUNCTION) and opcode not in (OP_LINE, OP_NO_LINE):
            counts[opcode] += 1
        at += words[at] >> 16
    return counts


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" + "|---:" * (len(columns) - 1) + "|")


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def milliseconds(seconds: Optional[float]) -> str:
    return "" if seconds is None else f"{seconds * 1000:,.1f}" if seconds < 0.1 else f"{seconds * 1000:,.0f}"


def ratio(numerator: Optional[float], denominator: float) -> str:
    return "" if numerator is None else f"{numerator / max(denominator, 1e-9):.1f}×"


def modules_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.spv"))


class Benchmark:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.folders: list[Path] = options.folders
        self.muster = options.build / "bin/muster"
        self.spirv_opt = options.sdk / "bin/spirv-opt"

    def in_memory(self, tool: str, *arguments: Argument) -> dict[str, float]:
        repeats = self.options.repeats if tool == "muster" else self.options.peer_repeats
        lines = run(self.options.build / "bin/muster_time", tool, str(repeats), *arguments).stdout.splitlines()
        return {name: float(seconds) for name, seconds in (line.split("\t") for line in lines)}

    def ours(self, *arguments: Argument) -> float:
        return self.in_memory("muster", *arguments)["total"]

    def peer(self, level: str, *paths: Path) -> Optional[float]:
        return None if self.options.no_peer else self.in_memory("spirv-opt", *PEER_FLAGS[level], *paths)["total"]

    def batch(self, folder: Path, *flags: str) -> list[Argument]:
        out = self.scratch / "muster" / folder.name
        return [self.muster, "compile", "--no-check", "-j1", *flags, *modules_in(folder), "--out-dir", out]

    def assemble(self, text: str, path: Path, version: str = shapes.TARGET_ENV) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        run(self.options.sdk / "bin/spirv-as", "--target-env", version, "-", "-o", path, text=text)
        return path

    def speed(self) -> None:
        table("In memory, without the validator", "modules", "spirv-opt, ms", "muster, ms", "ratio")
        for level in PEER_FLAGS:
            times = [(f"{f.name} `{level}`", self.peer(level, f), self.ours(level, f)) for f in self.folders]
            times.append((f"all `{level}`", sum(t[1] or 0 for t in times) or None, sum(t[2] for t in times)))
            for name, peer, ours in times:
                row(name, milliseconds(peer), milliseconds(ours), ratio(peer, ours))

    def peer_output(self, module: Path) -> Path:
        path: Path = (self.options.peer_outputs or self.scratch / "peer") / module.parent.name / module.name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            run(self.spirv_opt, "-O", "--skip-validation", module, "-o", path)
        return path

    def size(self) -> None:
        table("Instructions in functions", "collection", "modules", "input", "spirv-opt `-O`", "muster `-O`", "change")
        excess: dict[str, Counter[int]] = {}
        for folder in self.folders:
            run(*self.batch(folder, "-O", "--no-validate"))
            totals = [0, 0, 0]
            for module in modules_in(folder):
                paths = (module, self.peer_output(module), self.scratch / "muster" / folder.name / module.name)
                counts = [opcodes_in_functions(path) for path in paths]
                totals = [total + sum(count.values()) for total, count in zip(totals, counts)]
                counts[2].subtract(counts[1])
                excess[f"{folder.name}/{module.name}"] = counts[2]
            change = f"{totals[2] / totals[1] - 1:+.1%}"
            row(folder.name, str(len(modules_in(folder))), *(f"{total:,}" for total in totals), change)
        if self.options.largest:
            self.show_excess(excess)

    def show_excess(self, excess: dict[str, Counter[int]]) -> None:
        grammar = json.loads((self.options.sdk / "include/spirv/unified1/spirv.core.grammar.json").read_text("utf-8"))
        names = {instruction["opcode"]: instruction["opname"][2:] for instruction in grammar["instructions"]}

        def show(name: str, counts: Counter[int], limit: int) -> None:
            largest = sorted(counts.items(), key=lambda item: -abs(item[1]))[:limit]
            row(name, f"{sum(counts.values()):+}", ", ".join(f"{names[op]} {n:+}" for op, n in largest if n))

        table("Where muster's output is larger than spirv-opt's", "modules", "instructions", "by opcode")
        for folder in self.folders:
            own = {name: counts for name, counts in excess.items() if name.startswith(folder.name + "/")}
            total: Counter[int] = Counter()
            for counts in own.values():
                total.update(counts)
            show(f"**{folder.name}**", total, 20)
            for name in sorted(own, key=lambda name: -sum(excess[name].values()))[: self.options.largest]:
                show(name, own[name], 6)

    def memory(self) -> None:
        largest = max((m for folder in self.folders for m in modules_in(folder)), key=lambda m: m.stat().st_size)
        title = f"Peak memory of `-O` on the largest module ({largest.name}, {largest.stat().st_size / 1000:.0f} kB)"
        table(title, "", "spirv-opt, MB", "muster, MB")

        def peak(*command: Argument) -> str:
            # GNU time is small: a child of this script would start from this script's own peak.
            kibibytes = run("time", "-f", "%M", *command, "-O", largest, "-o", self.scratch / "out.spv").stderr
            return f"{int(kibibytes.split()[-1]) * 1024 / 1e6:.1f}"

        ours = (self.muster, "compile", "--no-check")
        row("no validator", peak(self.spirv_opt, "--skip-validation"), peak(*ours, "--no-validate"))
        row("validated", peak(self.spirv_opt, "--scalar-block-layout"), peak(*ours))

    def check(self) -> None:
        table("The barrier check, in memory", "collection", "`-O1`, ms", "with the check, ms", "the check adds")
        for folder in self.folders:
            without, checked = self.ours("-O1", folder), self.ours("-O1", "--check", folder)
            row(folder.name, milliseconds(without), milliseconds(checked), f"{checked / without - 1:.0%}")

    def passes(self) -> None:
        table("muster's passes at `-O`, with the check", "pass", "ms")
        times = self.in_memory("muster", "-O", "--check", "--time-passes", *self.folders)
        for name in sorted(times, key=lambda name: -times[name]):
            row(name, milliseconds(times[name]))

    def link(self) -> None:
        table("Linking a library, then `-O1`, in memory", "modules", "spirv-link, spirv-opt, ms", "muster, ms", "ratio")
        folder = self.scratch / "linked"
        for module in (module for collection in self.folders for module in modules_in(collection)):
            text = run(self.options.sdk / "bin/spirv-dis", "--raw-id", "--no-indent", "--no-header", module).stdout
            if halves := libraries.split(text):
                version = f"spv1.{module.read_bytes()[5]}"
                for half, suffix in zip(halves, ("", ".lib")):
                    self.assemble(half, folder / f"{module.parent.name}-{module.name}{suffix}", version)
        peer, ours = self.peer("-O1", folder), self.ours("-O1", folder)
        row(str(len(modules_in(folder))), milliseconds(peer), milliseconds(ours), ratio(peer, ours))

    def shape(self, shape: shapes.Shape, size: int) -> Path:
        return self.assemble(shapes.assembly(shape, size), self.scratch / f"{shape.__name__}-{size}.spv")

    def calls(self) -> None:
        table(f"`-O` on {shapes.calls.__doc__}, in memory", "calls", "spirv-opt, ms", "muster, ms", "ratio")
        for size in (100, 1_000, 10_000):
            module = self.shape(shapes.calls, size)
            peer, ours = self.peer("-O", module) if size <= 1_000 else None, self.ours("-O", module)
            row(f"{size:,}", milliseconds(peer), milliseconds(ours), ratio(peer, ours))

    def growth(self) -> None:
        table("Growth of `-O` with the check, in memory", "what grows", "n", "n / 10, ms", "n, ms", "ratio")
        for shape, size in shapes.SHAPES.items():
            small, large = (self.ours("-O", "--check", self.shape(shape, n)) for n in (size // 10, size))
            row(shape.__doc__ or "", f"{size:,}", milliseconds(small), milliseconds(large), ratio(large, small))


SECTIONS: dict[str, Callable[[Benchmark], None]] = {
    "speed": Benchmark.speed,
    "size": Benchmark.size,
    "memory": Benchmark.memory,
    "check": Benchmark.check,
    "passes": Benchmark.passes,
    "link": Benchmark.link,
    "calls": Benchmark.calls,
    "growth": Benchmark.growth,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="each holds one collection of .spv files")
    parser.add_argument("--only", action="append", choices=SECTIONS, help="print this table; repeatable")
    parser.add_argument("--no-peer", action="store_true", help="time muster alone")
    parser.add_argument("--repeats", type=int, default=5, help="of muster in memory; the least time counts")
    parser.add_argument("--peer-repeats", type=int, default=2, help="the same for spirv-opt")
    parser.add_argument("--largest", type=int, metavar="N", help="list the N modules that most exceed spirv-opt's size")
    parser.add_argument("--peer-outputs", type=Path, metavar="DIR", help="keep spirv-opt's output here between runs")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="muster's build folder")
    parser.add_argument("--sdk", type=Path, default=ROOT / ".deps", help="the folder that holds bin/spirv-opt")
    options = parser.parse_args()
    for folder in options.folders:
        if not modules_in(folder):
            parser.error(f"{folder} holds no .spv file")
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options, Path(scratch))
        for name in options.only or SECTIONS:
            SECTIONS[name](benchmark)


if __name__ == "__main__":
    main()
