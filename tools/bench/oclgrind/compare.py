#!/usr/bin/env python3
"""Times the reference device beside Oclgrind, both with race detection, and checks the device's memory.

    tools/bench/oclgrind/compare.py build/bin/muster

It needs `oclgrind-kernel`, from Debian's package `oclgrind`. Each kernel in this folder is written for both. A figure is
the least processor time of a whole process, with start-up and compiling. Both run on one thread, and both must give the
right sums. It fails if the device is less than 20 times as fast, or takes more memory than it promises.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
LEAST_SPEEDUP = 20
MEGABYTE = 1_000_000


@dataclass
class Kernel:
    """Its buffers hold floats. All but the last are filled with ones, and the last ends in `result`."""

    name: str
    workgroups: tuple[int, int]
    workgroup_size: tuple[int, int]
    lengths: list[int]
    result: int


@dataclass
class Usage:
    seconds: float
    peak_bytes: int
    output: str


def kernels(side: int, rows: int) -> list[Kernel]:
    return [
        Kernel("matrix_product", (side // 16, side // 16), (16, 16), [side * side] * 3, side),
        Kernel("reduction", (2 * rows, 1), (256, 1), [512 * rows, 2 * rows], 256),
        Kernel("scan", (rows, 1), (256, 1), [256 * rows] * 2, 256),
    ]


def measure(command: list[str]) -> Usage:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{output}")
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, output)


def run_muster(muster: str, kernel: Kernel, folder: Path) -> Usage:
    last = len(kernel.lengths) - 1
    lines = ["#!amber", "SHADER compute kernel GLSL", (HERE / f"{kernel.name}.comp").read_text("utf-8"), "END"]
    lines += [f"BUFFER b{i} DATA_TYPE float SIZE {n} FILL {int(i < last)}" for i, n in enumerate(kernel.lengths)]
    lines += ["PIPELINE compute pipeline", "ATTACH kernel"]
    lines += [f"BIND BUFFER b{i} AS storage DESCRIPTOR_SET 0 BINDING {i}" for i in range(last + 1)]
    lines += ["END", "RUN pipeline {} {} 1".format(*kernel.workgroups)]
    lines += [f"EXPECT b{last} IDX {4 * (kernel.lengths[last] - 1)} EQ {kernel.result}"]
    script = folder / f"{kernel.name}.amber"
    script.write_text("\n".join(lines) + "\n", "utf-8")
    return measure([muster, "test", "--device", "reference", str(script)])


def run_oclgrind(kernel: Kernel, folder: Path) -> Usage:
    width, height = kernel.workgroup_size
    lines = [str(HERE / f"{kernel.name}.cl"), kernel.name]
    lines += [f"{kernel.workgroups[0] * width} {kernel.workgroups[1] * height} 1", f"{width} {height} 1"]
    lines += [f"<size={4 * n} float fill=1>" for n in kernel.lengths[:-1]]
    lines += [f"<size={4 * kernel.lengths[-1]} float fill=0 dump>"]
    simulation = folder / f"{kernel.name}.sim"
    simulation.write_text("\n".join(lines) + "\n", "utf-8")
    usage = measure(["oclgrind-kernel", "--data-races", "--num-threads", "1", str(simulation)])
    if re.findall(r"\] = (\S+)", usage.output)[-1:] != [str(kernel.result)]:
        sys.exit(f"Oclgrind's result for {kernel.name} is wrong:\n{usage.output[-1000:]}")
    return usage


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("muster")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    holds = True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print("kernel          Oclgrind    muster  ratio")
        for kernel in kernels(side=160, rows=1024):
            theirs = min(run_oclgrind(kernel, folder).seconds for _ in range(arguments.repeats))
            ours = min(run_muster(arguments.muster, kernel, folder).seconds for _ in range(arguments.repeats))
            print(f"{kernel.name:14} {theirs:7.2f} s {ours:7.3f} s {theirs / ours:6.0f}", flush=True)
            holds &= theirs / ours >= LEAST_SPEEDUP
        print("\nkernel             bound      peak   allowed")
        for kernel in kernels(side=512, rows=16384):
            bound = 4 * sum(kernel.lengths)
            allowed = 20 * bound + 50 * MEGABYTE
            peak = run_muster(arguments.muster, kernel, folder).peak_bytes
            print(f"{kernel.name:14}", *(f"{size / MEGABYTE:6.0f} MB" for size in (bound, peak, allowed)), flush=True)
            holds &= peak <= allowed
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
