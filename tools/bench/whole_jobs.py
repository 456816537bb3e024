#!/usr/bin/env python3
"""Times whole jobs with default settings, in wall time, beside the tools that muster stands in for.

Each table needs its own shaders, and is left out without them. docs/benchmarks.md has the method.
"""

import argparse
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Optional

import chart
import shapes
from bench import ROOT, Argument, milliseconds, modules_in, ratio, row, run, table

Command = list[Argument]
GGML_FEATURES = [f"-DGGML_VULKAN_{name}_GLSLC_SUPPORT" for name in ("COOPMAT", "COOPMAT2", "INTEGER_DOT", "BFLOAT16")]


def timed(command: Command, environment: Optional[dict[str, str]] = None) -> Optional[float]:
    """None if it fails."""
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment, check=False)
    return None if done.returncode else time.perf_counter() - start


def seconds_of(command: Command, environment: Optional[dict[str, str]] = None) -> float:
    return timed(command, environment) or sys.exit(f"this failed: {shlex.join(map(str, command))}")


def evenly(commands: Sequence[Command], count: int) -> list[Command]:
    return [commands[index * len(commands) // count] for index in range(count)] if count < len(commands) else list(commands)


def inlined_branches(levels: int) -> str:
    functions = ["float f0(float a) { if (a > limit) a = a * 1.5 + d[gl_GlobalInvocationID.x]; return a; }"]
    functions += [f"float f{i + 1}(float a) {{ {f'a = f{i}(a); ' * 10}return a; }}" for i in range(levels)]
    return "\n".join([
        "#version 460\nlayout(local_size_x = 64) in;\nlayout(push_constant) uniform P { float limit; };",
        "layout(binding = 0) buffer B { float d[]; };",
        *functions,
        f"void main() {{ d[gl_GlobalInvocationID.x] = f{levels}(d[0]); barrier(); }}",
    ])


class WholeJobs:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.bin: Path = options.build.resolve() / "bin"
        self.output = scratch / "out.spv"
        self.chart_rows: list[chart.Row] = []

    def stop_servers(self) -> None:
        run(self.bin / "muster", "server", "stop")

    def report(self, job: str, peer_name: str, count: str, peer: float, ours: float) -> None:
        row(job, f"`{peer_name}`", count, milliseconds(peer), milliseconds(ours), ratio(peer, ours))
        self.chart_rows.append((job, peer_name, peer, ours))

    def one_by_one(self, job: str, peer: Path, level: str, lines: Sequence[Command]) -> tuple[list[Command], float]:
        """The server starts within the time. Gives the lines that both tools compile, and the peer's time for them."""
        self.stop_servers()
        kept: list[Command] = []
        peer_seconds = our_seconds = 0.0
        for line in lines:
            theirs = timed([peer, level, *line, "-o", self.output])
            ours = timed([self.bin / f"muster-{peer.name}", level, *line, "-o", self.output])
            if theirs and ours:
                kept.append(line)
                peer_seconds += theirs
                our_seconds += ours
        self.report(job, f"{peer.name} {level}", f"{len(kept)} of {len(lines)}", peer_seconds, our_seconds)
        return kept, peer_seconds

    def modules(self) -> None:
        peer = self.options.sdk / "bin/spirv-opt"
        lines: list[Command] = [["--scalar-block-layout", m] for folder in self.options.modules for m in modules_in(folder)]
        kept, peer_seconds = self.one_by_one("SPIR-V, a process each", peer, "-O", lines)
        batch: Command = [self.bin / "muster", "compile", "-O", "-j1", "--out-dir", self.scratch / "batch"]
        ours = seconds_of(batch + [line[-1] for line in kept])
        self.report("SPIR-V, one batch on one core", "spirv-opt -O", str(len(kept)), peer_seconds, ours)

    def slang(self) -> None:
        """The flags are those of SaschaWillems's own script."""
        flags = "-profile spirv_1_4 -matrix-layout-column-major -target spirv -warnings-disable 39001".split()
        lines: list[Command] = [
            [source, *flags, "-entry", f"{stage}Main", "-stage", stage]
            for source in sorted(self.options.slang.rglob("*.slang"))
            for stage in sorted(set(re.findall(r'\[shader\("(\w+)"\)\]', source.read_text("utf-8", "replace"))))
        ]
        self.one_by_one("Slang, a process each", self.options.sdk / "bin/slangc", "-O2", evenly(lines, self.options.sample))

    def generate(self, compiler: Path, flags: str = "") -> float:
        """As ggml's build does it: its generator runs once for each source, and starts the compiler for each permutation."""
        self.stop_servers()
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        commands: list[Command] = [
            [self.scratch / "generator", "--glslc", compiler, "--source", source, "--output-dir", folder,
             "--target-hpp", folder / "shaders.hpp", "--target-cpp", folder / f"{source.name}.cpp"]
            for source in sorted(self.options.ggml.resolve().glob("*.comp"))
        ]
        start = time.perf_counter()
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            times = list(pool.map(lambda command: timed(command, {**os.environ, "MUSTER_FLAGS": flags}), commands))
        for command, seconds in zip(commands, times):
            if seconds is None:  # The generator has still tried every permutation.
                print(f"{compiler.name} fails on a permutation of {Path(command[4]).name}", file=sys.stderr)
        return time.perf_counter() - start

    def ggml(self) -> None:
        glslc = self.options.sdk / "glslc/bin/glslc"
        source = self.options.ggml / "vulkan-shaders-gen.cpp"
        run("c++", "-O2", "-std=c++17", "-pthread", *GGML_FEATURES, source, "-o", self.scratch / "generator")
        # A first run notes the commands, and accepts muster's findings, at which the generator would stop.
        log, recorder = self.scratch / "commands", self.scratch / "recorder"
        recorder.write_text(f"#!/bin/sh\n(IFS='\t'; printf '%s\\n' \"$*\") >> {shlex.quote(str(log))}\n"
                            f"exec {shlex.quote(str(self.bin / 'muster-glslc'))} \"$@\"\n")
        recorder.chmod(0o755)
        baseline = f"--baseline {shlex.quote(str(self.scratch / 'baseline.json'))}"
        self.generate(recorder, f"{baseline} --write-baseline")
        lines = [line.split("\t") for line in log.read_text().splitlines()]
        optimized: list[Command] = []
        for words in sorted(lines, key=lambda words: Path(words[words.index("-o") + 1]).name):
            if "-O" in words:
                optimized.append([*words[: words.index("-o")], *(word for word in words if word.startswith("-D"))])
        self.one_by_one("GLSL, a process each", glslc, "-O", evenly(optimized, self.options.sample))
        ours = self.generate(self.bin / "muster-glslc", baseline)
        self.report("ggml's generator, on all cores", "glslc", f"{len(lines):,}", self.generate(glslc), ours)

    def growth(self) -> None:
        table("Ten times the size, at `-O`", "what grows", "1,000, ms", "10,000, ms", "ratio")
        for size, levels in ((1_000, 3), (10_000, 4)):
            run(self.options.sdk / "bin/spirv-as", "--target-env", shapes.TARGET_ENV, "-", "-o",
                self.scratch / f"calls-{size}", text=shapes.assembly(shapes.calls, size))
            run(self.options.sdk / "bin/glslang", "-V", "--stdin", "-S", "comp", "-o",
                self.scratch / f"inlined branches-{size}", text=inlined_branches(levels))
        for name in ("calls", "inlined branches"):
            commands: list[Command] = [
                [self.bin / "muster", "compile", "-O", self.scratch / f"{name}-{size}", "-o", self.output] for size in (1_000, 10_000)
            ]
            small, large = (statistics.median(seconds_of(command) for _ in range(7)) for command in commands)
            row(name, milliseconds(small), milliseconds(large), ratio(large, small))

    def start_up(self) -> None:
        table("Start-up", "command", "ms")
        empty = self.scratch / "empty.spv"
        run(self.options.sdk / "bin/glslang", "-V", "--stdin", "-S", "comp", "-o", empty, text="#version 450\nvoid main() {}")
        commands: dict[str, Command] = {
            "`true`": ["true"],
            "muster, on an empty kernel": [self.bin / "muster", "compile", "-O", empty, "-o", self.output],
            "spirv-opt, on the same": [self.options.sdk / "bin/spirv-opt", "-O", empty, "-o", self.output],
        }
        for name, command in commands.items():
            row(name, milliseconds(statistics.median(seconds_of(command) for _ in range(101))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ggml", type=Path, metavar="DIR", help="ggml's folder vulkan-shaders")
    parser.add_argument("--slang", type=Path, metavar="DIR", help="the folder shaders/slang of SaschaWillems/Vulkan")
    parser.add_argument("--modules", type=Path, nargs="+", metavar="DIR", help="folders of unoptimized .spv files")
    parser.add_argument("--sample", type=int, default=128, help="how many commands of each source to run, evenly spaced")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the first table")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="muster's build folder")
    parser.add_argument("--sdk", type=Path, default=ROOT / ".deps", help="after 'tools/setup glslc'")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MUSTER_SERVER_FOLDER"] = scratch
        jobs = WholeJobs(options, Path(scratch))
        table("Whole jobs", "job", "peer", "shaders", "peer, ms", "muster, ms", "ratio")
        for shaders, measure in ((options.ggml, jobs.ggml), (options.slang, jobs.slang), (options.modules, jobs.modules)):
            if shaders:
                measure()
        jobs.stop_servers()
        jobs.growth()
        jobs.start_up()
    if options.chart:
        options.chart.write_text(chart.draw("Wall time of whole jobs, with default settings", jobs.chart_rows), "utf-8")


if __name__ == "__main__":
    main()
