"""For tests that use muster as a user does: as a program, in a folder of their own. ctest sets the environment."""

import atexit
import os
import struct
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

WINDOWS = sys.platform == "win32"
PROGRAM_SUFFIX = ".exe" if WINDOWS else ""
SOURCE_DIR = Path(__file__).resolve().parents[2]
BINARY_DIR = Path(os.environ["MUSTER_BINARY_DIR"])
DEPENDENCY_DIR = Path(os.environ["MUSTER_DEPENDENCY_DIR"]).resolve()
MUSTER = BINARY_DIR / f"bin/muster{PROGRAM_SUFFIX}"
SLANGC_FAILURE = 0xFFFFFFFF if WINDOWS else 255  # It exits with -1.
EXAMPLES = SOURCE_DIR / "shaders/examples"

Argument = str | Path
Test = TypeVar("Test", bound=Callable[..., None])

# Each test program has front-end servers of its own, as a user has by default, and ends them when it ends.
SERVERS = tempfile.TemporaryDirectory(prefix="muster-")
os.environ.pop("MUSTER_SERVER", None)
os.environ["MUSTER_SERVER_FOLDER"] = SERVERS.name
atexit.register(lambda: subprocess.run([MUSTER, "server", "stop"], check=True))


def needs_posix(reason: str) -> Callable[[Test], Test]:
    """For a test that needs what Windows doesn't have. It is skipped there, and nowhere else."""
    return unittest.skipIf(WINDOWS, reason)


def tool_path(name: str) -> Path:
    return DEPENDENCY_DIR / f"bin/{name}{PROGRAM_SUFFIX}"


def kernel(body: str = "data[0] = 7;", header: str = "") -> str:
    return f"""#version 450
{header}
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data {{ uint data[]; }};
void main() {{ {body} }}
"""


def slang_kernel(body: str = "data[0] = 7;", header: str = "") -> str:
    return f"""{header}
RWStructuredBuffer<uint> data;
[shader("compute")] [numthreads(8, 1, 1)]
void main(uint id : SV_DispatchThreadID) {{ {body} }}
"""


def words(module: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(module) // 4}I", module)


class CommandTest(unittest.TestCase):
    """Each test runs in a new folder, whose name has a space and an accent."""

    def setUp(self) -> None:
        temporary = tempfile.TemporaryDirectory(prefix="muster tést ")
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name).resolve()

    def write(self, name: str, contents: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def files(self, name: str = ".") -> list[str]:
        root = self.folder / name
        return sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())

    def stamps(self, name: str) -> dict[str, tuple[int, int]]:
        """Changes for a file whenever it is written."""
        found = {file: (self.folder / name / file).stat() for file in self.files(name)}
        return {file: (stat.st_ino, stat.st_mtime_ns) for file, stat in found.items()}

    def rewritten(self, name: str, before: dict[str, tuple[int, int]]) -> list[str]:
        return [file for file, stamp in self.stamps(name).items() if before.get(file) != stamp]

    def execute(self, *command: Argument, status: int = 0, **options: Any) -> str:
        """Checks the exit code, and returns standard output followed by standard error."""
        if "env" in options:
            kept = ("MUSTER_SERVER_FOLDER", *(("SYSTEMROOT", "TEMP") if WINDOWS else ()))
            options["env"] = {name: os.environ[name] for name in kept} | options["env"]
        result = subprocess.run(command, capture_output=True, **{"cwd": self.folder, **options})
        text: str = (result.stdout + result.stderr).decode(errors="replace")
        self.assertEqual(result.returncode, status, f"{command}\n{text[-4000:]}")
        return text

    def muster(self, *arguments: Argument, **options: Any) -> str:
        return self.execute(MUSTER, *arguments, **options)

    def tool(self, name: str, *arguments: Argument, **options: Any) -> str:
        return self.execute(tool_path(name), *arguments, **options).replace(os.linesep, "\n")

    def refused(self, rule: str, cause: str, *arguments: Argument, **options: Any) -> str:
        text = self.muster(*arguments, status=2, **options)
        self.assertIn(f"[{rule}]", text)
        self.assertIn(cause, text)
        self.assertIn("\nfix: ", text)
        return text

    def assembly(self, name: Argument) -> str:
        module = (self.folder / name).read_bytes()  # On Windows, these tools take no Unicode names.
        self.tool("spirv-val", "--target-env", "vulkan1.3", "--scalar-block-layout", "-", input=module)
        return self.tool("spirv-dis", "-", input=module)
