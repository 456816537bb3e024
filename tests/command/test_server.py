"""Each promise of docs/server.md."""

import ctypes
import os
import platform
import re
import shutil
import socket
import stat
import struct
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from harness import BINARY_DIR, DEPENDENCY_DIR, MUSTER, SLANGC_FAILURE, WINDOWS, CommandTest, kernel, needs_posix, slang_kernel
from processes import children_of, is_gone, kill, processor_count, resume, suspend

if sys.platform != "win32":
    import resource

NOBODY = 65534
STATUS = re.compile(r"(.*): process (\d+), (\d+) of at most (\d+) workers, (\d+) busy, (\d+) compiled")


class Server(NamedTuple):
    socket: Path
    process: int
    workers: int
    capacity: int
    busy: int
    compiled: int


def forbid_sockets() -> None:
    """A seccomp filter under which socket and socketpair fail."""
    first, second = {"x86_64": (41, 53), "aarch64": (198, 199)}[platform.machine()]
    load, jump_if_equal, give = 0x20, 0x15, 0x06
    rules = [(load, 0, 0, 0), (jump_if_equal, 2, 0, first), (jump_if_equal, 1, 0, second), (give, 0, 0, 0x7FFF0000), (give, 0, 0, 0x50001)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
    no_new_privileges, set_seccomp = 38, 22
    libc = ctypes.CDLL(None)
    assert libc.prctl(no_new_privileges, 1, 0, 0, 0) == 0
    assert libc.prctl(set_seccomp, 2, struct.pack("HP", len(rules), ctypes.addressof(code))) == 0


class ServerTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.sockets = Path(tempfile.mkdtemp(prefix="muster-"))
        self.addCleanup(shutil.rmtree, self.sockets, ignore_errors=True)
        os.environ["MUSTER_SERVER_FOLDER"] = str(self.sockets)
        self.addCleanup(self.muster, "server", "stop")
        self.write("a.comp", kernel())

    def servers(self) -> list[Server]:
        found = STATUS.findall(self.muster("server", "status"))
        return [Server(Path(path), *map(int, numbers)) for path, *numbers in found]

    def served(self, *command: str | Path, **options: Any) -> str:
        """Runs it through a server. A machine that stalls for seconds rightly has a command do without, so it retries."""
        for _ in range(5):
            before = sum(server.compiled for server in self.servers())
            text = self.execute(*command, **options)
            if sum(server.compiled for server in self.servers()) > before:
                return text
        self.fail(f"no server compiled {command}")

    def start(self, **variables: str) -> Server:
        self.served(MUSTER, "a.comp", "-o", "a.spv", env={**os.environ, **variables})
        (server,) = self.servers()
        return server

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def suspend_worker(self, server: Server) -> int:
        (worker,) = children_of(server.process)
        suspend(worker)
        return worker

    def start_hanging_client(self) -> tuple[Server, int, subprocess.Popen[bytes]]:
        server = self.start()
        worker = self.suspend_worker(server)
        client = subprocess.Popen([MUSTER, "a.comp", "-o", "b.spv"], cwd=self.folder)
        self.addCleanup(client.wait)
        self.addCleanup(client.kill)
        self.wait_until(lambda: self.servers()[0].busy == 1)
        return server, worker, client

    def compiles_as_usual(self, **options: Any) -> None:
        self.muster("a.comp", "-o", "alone.spv", env={"MUSTER_SERVER": "0"})
        self.assertEqual(self.muster("a.comp", "-o", "b.spv", **options), "")
        self.assertEqual(self.read("b.spv"), self.read("alone.spv"))


class Results(ServerTest):
    def test_every_dialect_gives_the_same_files_messages_and_exit_code(self) -> None:
        self.write("lib/value.glsl", "\ufeffconst uint value = N;\r\n")
        self.write("b.comp", kernel("data[0] = value;", '#extension GL_EXT_unheard_of : warn\n#include "lib/value.glsl"'))
        self.write("lib/value.slang", "public uint value() { return N; }\n")
        self.write("b.slang", slang_kernel("data[0] = value() + 1.5;", "import value;"))
        self.write("b.hlsl", '#pragma pack_matrix(row_major)\nRWStructuredBuffer<float2x2> m;\n[numthreads(1,1,1)] void main() { m[0] = m[1]; }')
        self.write("lib/twice.glsl", "#version 450\nuint twice(uint x) { return 2 * x; }")
        self.write("shared.txt", "#version 450\nvoid main() {}")
        for status, line in (
            (0, "compile -O -g b.comp -DN=1 -o out/b.spv --depfile out/b.d"),
            (2, "compile b.comp -o out/b.spv"),
            (2, "compile shared.txt -o out/b.spv"),
            (0, "compile -g b.slang -Ilib -DN=2 -o out/b.spv --depfile out/b.d"),
            (0, "compile b.hlsl --stage comp -o out/b.spv"),
            (0, "compile --library lib/twice.glsl -g -o out/b.spv"),
            (0, "compile b.slang -Ilib --link lib/value.slang -g -DN=2 -o out/b.spv"),
            (0, "check a.comp b.comp -DN=1 --format json"),
            (0, "glslc -O b.comp -DN=3 -MD -o out/b.spv"),
            (0, "glslc -E b.comp -DN=3"),
            (2, "glslang -V b.comp -o out/b.spv"),
            (0, "glslang -V -q a.comp -o out/b.spv"),
            (0, "slangc b.slang -Ilib -DN=4 -g -target spirv -o out/b.spv -depfile out/b.d -reflection-json out/b.json"),
            (SLANGC_FAILURE, "slangc b.slang -target spirv -o out/b.spv"),
        ):
            with self.subTest(line):
                outcomes = []
                for run, setting in ((self.execute, "0"), (self.served, "1")):
                    shutil.rmtree(self.folder / "out", ignore_errors=True)
                    text = run(MUSTER, *line.split(), status=status, env={**os.environ, "MUSTER_SERVER": setting})
                    outcomes.append((text, {name: self.read(f"out/{name}") for name in self.files("out")}))
                self.assertEqual(outcomes[1], outcomes[0])
                self.assertNotEqual(outcomes[0], ("", {}))

    def test_an_edited_include_or_module_is_seen_though_its_size_and_time_are_not_new(self) -> None:
        self.write("b.comp", kernel("data[0] = value();", '#include "value.glsl"'))
        self.write("b.slang", slang_kernel("data[0] = value();", "import value;"))
        for source, included in (("b.comp", "value.glsl"), ("b.slang", "value.slang")):
            for number in (41, 42):
                os.utime(self.write(included, f"uint value() {{ return {number}; }}"), (0, 0))
                self.assertIn(f"OpConstant %uint {number}", self.served(MUSTER, source, "-S", "-o", "-"))
            (self.folder / included).unlink()
            self.assertIn("value", self.served(MUSTER, source, "-o", "b.spv", status=2))

    def test_a_macro_does_not_outlive_its_compile(self) -> None:
        for source in (self.write("b.comp", kernel("data[0] = N;")), self.write("b.slang", slang_kernel("data[0] = N;"))):
            self.served(MUSTER, source, "-DN=1", "-o", "b.spv")
            self.assertIn("'N'", self.served(MUSTER, source, "-o", "b.spv", status=2))

    @needs_posix("LD_DEBUG")
    def test_what_a_front_end_prints_reaches_the_commands_streams(self) -> None:
        self.assertIn("libglslang", self.muster("a.comp", "-o", "a.spv", env={"LD_DEBUG": "files"}))


class Privacy(ServerTest):
    @needs_posix("/proc")
    def test_it_holds_nothing_of_its_starters(self) -> None:
        reading, writing = os.pipe()
        self.served(MUSTER, "a.comp", "-o", "a.spv", pass_fds=[writing], env={**os.environ, "SECRET": "1"})
        os.close(writing)
        os.set_blocking(reading, False)
        self.assertEqual(os.read(reading, 1), b"")
        os.close(reading)
        (server,) = self.servers()
        local_sockets = {f"socket:[{line.split()[6]}]" for line in Path("/proc/net/unix").read_text().splitlines()[1:]}
        for process in (server.process, *children_of(server.process)):
            self.assertEqual(os.getsid(process), server.process)
            self.assertEqual(os.readlink(f"/proc/{process}/cwd"), "/")
            self.assertNotIn(b"SECRET", Path(f"/proc/{process}/environ").read_bytes())
        for descriptor in range(3):
            self.assertEqual(os.readlink(f"/proc/{server.process}/fd/{descriptor}"), "/dev/null")
        self.assertIn(os.readlink(f"/proc/{server.process}/fd/3"), local_sockets)

    def test_it_holds_neither_its_starters_streams_nor_its_folder(self) -> None:
        (self.folder / "start").mkdir()
        self.served(MUSTER, "../a.comp", "-o", "../a.spv", cwd=self.folder / "start", timeout=120)
        (self.folder / "start").rmdir()
        self.assertGreater(self.start().compiled, 1)

    @needs_posix("Unix permissions")
    def test_only_its_user_can_open_the_socket(self) -> None:
        self.muster("a.comp", "-o", "a.spv", env={"MUSTER_SERVER_FOLDER": "", "TMPDIR": str(self.sockets)}, umask=0)
        folder = self.sockets / f"muster-{os.geteuid()}"
        os.environ["MUSTER_SERVER_FOLDER"] = str(folder)
        self.assertEqual(stat.S_IMODE(folder.stat().st_mode), 0o700)
        self.assertEqual(stat.S_IMODE(self.servers()[0].socket.stat().st_mode), 0o600)

    @needs_posix("Unix permissions")
    def test_a_folder_that_others_can_enter_is_not_used(self) -> None:
        self.sockets.chmod(0o755)
        self.compiles_as_usual()
        self.assertEqual(os.listdir(self.sockets), [])

    if not WINDOWS and os.geteuid() == 0:  # Nobody else can be two users.

        def as_another_user(self, action: Callable[[], None]) -> None:
            os.seteuid(NOBODY)
            try:
                action()
            finally:
                os.seteuid(0)

        def test_the_server_hangs_up_on_another_user(self) -> None:
            server = self.start()
            self.addCleanup(self.sockets.chmod, 0o700)
            for path in (self.sockets, server.socket):
                path.chmod(0o777)
            with socket.socket(socket.AF_UNIX) as stranger, self.assertRaises((ConnectionError, EOFError)):
                self.as_another_user(lambda: stranger.connect(str(server.socket)))
                stranger.sendall(struct.pack("Qc", 1, b"D"))
                if not stranger.recv(1):
                    raise EOFError

        def test_the_client_says_nothing_to_another_user(self) -> None:
            path = self.start().socket
            self.muster("server", "stop")
            with socket.socket(socket.AF_UNIX) as impostor:
                impostor.bind(str(path))
                self.as_another_user(impostor.listen)
                self.compiles_as_usual()
                with impostor.accept()[0] as connection:
                    self.assertEqual(connection.recv(1), b"")

    def test_another_build_or_another_slang_gets_its_own(self) -> None:
        self.write("b.slang", slang_kernel())
        if WINDOWS:
            shutil.copytree(MUSTER.parent, self.folder / "bin", ignore=shutil.ignore_patterns("*.exe"))
            shutil.copytree(BINARY_DIR / "lib", self.folder / "lib")
            shutil.copy(DEPENDENCY_DIR / "bin/slang-compiler.dll", self.folder / "other.so")
        else:
            (self.folder / "bin").mkdir()
            (self.folder / "lib").symlink_to(BINARY_DIR / "lib")
            (self.folder / "other.so").symlink_to(DEPENDENCY_DIR / "lib/libslang-compiler.so")
        self.start()
        self.served(shutil.copy(MUSTER, self.folder / "bin"), "a.comp", "-o", "a.spv")
        self.served(MUSTER, "b.slang", "-o", "b.spv")
        self.served(MUSTER, "b.slang", "-o", "b.spv", env={**os.environ, "MUSTER_SLANG_LIBRARY": "./other.so"})
        self.assertEqual(len({server.process for server in self.servers()}), 4)


class Lifetime(ServerTest):
    def test_stop_returns_when_the_workers_have_ended(self) -> None:
        server = self.start()
        (worker,) = children_of(server.process)
        self.muster("server", "stop")
        self.assertTrue(is_gone(worker))
        self.wait_until(lambda: is_gone(server.process))
        self.assertEqual(os.listdir(self.sockets), [])
        self.assertEqual(self.muster("server", "status"), "No server is running.\n")
        self.refused("usage", "restart", "server", "restart")

    def test_it_ends_when_it_is_idle(self) -> None:
        os.utime(self.sockets, (0, 0))
        self.muster("a.comp", "-o", "a.spv", env={"MUSTER_SERVER_IDLE": "0.1"})
        self.wait_until(lambda: not os.listdir(self.sockets))
        self.assertGreater(self.sockets.stat().st_mtime_ns, 0, "there never was a socket")

    def test_it_ends_when_its_folder_is_removed(self) -> None:
        server = self.start(MUSTER_SERVER_IDLE="1000")
        shutil.rmtree(self.sockets)
        self.wait_until(lambda: is_gone(server.process))

    def test_a_worker_that_has_grown_too_large_is_not_kept(self) -> None:
        self.start(MUSTER_SERVER_MEMORY="1")
        self.wait_until(lambda: self.servers()[0].workers == 0)

    def test_sixty_four_at_once_share_one_new_server(self) -> None:
        self.write("b.comp", kernel("data[0] = N;"))
        commands: list[list[str | Path]] = [[MUSTER, "b.comp", f"-DN={100 + n}", "-S", "-o", f"{n}.txt"] for n in range(64)]
        clients = [subprocess.Popen(command, cwd=self.folder) for command in commands]
        self.assertEqual([client.wait() for client in clients], [0] * 64)
        for number in range(64):
            self.assertIn(f"OpConstant %uint {100 + number}\n", self.read(f"{number}.txt").decode())
        (server,) = self.servers()
        self.assertGreater(server.compiled, 0)
        self.assertLessEqual(server.workers, server.capacity)
        self.assertLessEqual(server.capacity, processor_count())

    def test_none_starts_for_spirv_or_when_it_is_turned_off(self) -> None:
        self.muster("a.comp", "-o", "a.spv", env={"MUSTER_SERVER": "0"})
        self.muster("a.spv", "-o", "b.spv")
        self.assertEqual(os.listdir(self.sockets), [])

    def test_ninjas_commands_use_one_only_on_request(self) -> None:
        self.write("muster.toml", 'version = 1\n[[shader]]\nsources = ["a.comp"]\n')
        self.muster("build", "--emit-ninja")
        self.tool("ninja", env={**os.environ, "MUSTER_SERVER": "1"})
        self.assertEqual(os.listdir(self.sockets), [])
        self.muster("build", "--emit-ninja", env={**os.environ, "MUSTER_SERVER": "1"})
        self.tool("ninja")
        self.assertEqual(len(self.servers()), 1)


class Mishaps(ServerTest):
    def test_a_crash_costs_one_file(self) -> None:
        # glslang recurses on the depth of an expression.
        if not WINDOWS:  # There the stack's size is fixed in the program.
            limits = resource.getrlimit(resource.RLIMIT_STACK)
            self.addCleanup(resource.setrlimit, resource.RLIMIT_STACK, limits)
            resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, limits[1]))
        server = self.start()
        self.write("deep.comp", kernel("uint x = data[0]; data[0] = x" + "+x" * (300_000 if WINDOWS else 30_000) + ";"))
        self.refused("front-end-crash", "deep.comp", "deep.comp", "-o", "deep.spv")
        self.assertEqual(self.start().process, server.process)

    def test_a_hang_costs_one_file(self) -> None:
        worker = self.suspend_worker(self.start())
        self.assertIn("no result after 2 s", self.muster("glslc", "--timeout", "2", "a.comp", status=1))
        self.wait_until(lambda: is_gone(worker))
        self.start()

    def test_a_killed_worker_costs_only_time(self) -> None:
        _, worker, client = self.start_hanging_client()
        kill(worker)
        self.assertEqual(client.wait(), 0)
        self.assertEqual(self.read("b.spv"), self.read("a.spv"))

    def test_a_killed_server_costs_only_time(self) -> None:
        server, worker, client = self.start_hanging_client()
        kill(server.process)
        self.assertEqual(client.wait(), 0)
        self.assertEqual(self.read("b.spv"), self.read("a.spv"))
        self.wait_until(lambda: is_gone(worker))
        self.assertNotEqual(self.start().process, server.process)

    def test_a_suspended_server_costs_only_time(self) -> None:
        server = self.start()
        suspend(server.process)
        self.addCleanup(resume, server.process)
        self.compiles_as_usual()

    def test_a_killed_client_frees_its_worker(self) -> None:
        server, worker, client = self.start_hanging_client()
        client.kill()
        self.wait_until(lambda: is_gone(worker))
        self.assertEqual(self.start().process, server.process)

    def test_nobody_waits_for_good_behind_a_hang(self) -> None:
        os.environ["MUSTER_SERVER_MEMORY"] = "1000000000"  # So there is room for one worker.
        self.addCleanup(os.environ.pop, "MUSTER_SERVER_MEMORY")
        self.assertEqual(self.start_hanging_client()[0].capacity, 1)
        self.compiles_as_usual()

    def test_nowhere_to_write_costs_only_time(self) -> None:
        self.compiles_as_usual(env={"MUSTER_SERVER_FOLDER": "", "HOME": "/proc", "XDG_RUNTIME_DIR": "/proc"})
        self.compiles_as_usual(env={"MUSTER_SERVER_FOLDER": str(self.folder / ("long" * 40))})

    @needs_posix("seccomp")
    def test_a_sandbox_without_sockets_costs_only_time(self) -> None:
        self.compiles_as_usual(preexec_fn=forbid_sockets)
        self.assertEqual(os.listdir(self.sockets), [])


if __name__ == "__main__":
    unittest.main()
