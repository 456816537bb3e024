#!/usr/bin/env python3
"""Measures `muster build` beside glslang and `spirv-opt -O` per file, on the 1,000 permutations in permutations/."""

import argparse
import itertools
import os
import resource
import shutil
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import ROOT, row, run, table


def measure(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of the processors in child processes."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    work()
    elapsed, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return elapsed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def permutations(project: Path) -> Iterator[list[str]]:
    """glslang's arguments for each."""
    manifest = tomllib.loads((project / "muster.toml").read_text())
    for shader in manifest["shader"]:
        axes = [[f"-D{name}={value}" for value in values] for name, values in shader["permutations"].items()]
        for source, *defines in itertools.product(shader["sources"], *axes):
            yield [str(project / source), "--target-env", manifest["target_env"], *defines]


def build_with_peers(project: Path, tools: Path, jobs: int, stride: int) -> None:
    def build(index: int, arguments: list[str]) -> None:
        output = project / f"{index}.spv"
        run(tools / "glslang", *arguments, "-o", output)
        run(tools / "spirv-opt", "-O", output, "-o", output)

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(build, itertools.count(), itertools.islice(permutations(project), 0, None, stride)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="an optimized build of muster")
    parser.add_argument("--sdk", type=Path, default=ROOT / ".deps", help="a folder with bin/glslang and bin/spirv-opt")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--peer-stride", type=int, default=1, metavar="N", help="time the peers on every Nth, and scale")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        project = Path(shutil.copytree(Path(__file__).with_name("permutations"), Path(scratch, "project")))

        def build() -> None:
            run(options.build / "bin/muster", "build", project, "-j", str(options.jobs))

        count = len(list(permutations(project)))
        clock, processor = measure(lambda: build_with_peers(project, options.sdk / "bin", options.jobs, options.peer_stride))
        scale = count / len(list(project.glob("*.spv")))
        peer = clock * scale, processor * scale
        times = {"glslang and `spirv-opt -O` per file": peer, "`muster build`, cold": measure(build)}
        times["`muster build`, nothing changed"] = measure(build)
        assert count == len(list(project.glob("spv/*.spv")))

    table(f"{count:,} permutations, {options.jobs} jobs", "", "clock, s", "processor, s", "processor, against the peers")
    for name, (clock, processor) in times.items():
        row(name, f"{clock:.2f}", f"{processor:.2f}", f"{peer[1] / processor:,.1f}× faster" if processor != peer[1] else "")


if __name__ == "__main__":
    main()
