"""When the machine or a front end fails, the message names the cause and nothing is lost."""

import ctypes
import os
import subprocess
import sys
import time
import unittest

import processes
from harness import MUSTER, WINDOWS, CommandTest, kernel, needs_posix, slang_kernel

if sys.platform != "win32":
    import resource
    import signal


def obey_permissions() -> None:
    """Gives up the right to override file modes, which root has."""
    drop_from_bounding_set, dac_override, dac_read_search = 24, 1, 2
    for capability in (dac_override, dac_read_search):
        ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0)


class Faults(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("a.comp", kernel())
        self.write("out/a.spv", "the old output")

    def assert_nothing_lost(self) -> None:
        self.assertEqual(self.files("out"), ["a.spv"])
        self.assertEqual(self.read("out/a.spv"), b"the old output")

    def test_failed_compile(self) -> None:
        self.write("bad.comp", kernel("oops"))
        self.refused("source-error", "oops", "compile", "bad.comp", "-o", "out/a.spv")
        self.assert_nothing_lost()

    @needs_posix("a limit on the size of files, and /dev/full")
    def test_full_disk(self) -> None:
        def leave_little_room() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.refused("io", "free some space", "compile", "a.comp", "-o", "out/a.spv", preexec_fn=leave_little_room)
        self.assert_nothing_lost()
        self.refused("io", "No space left", "compile", "a.comp", "-o", "/dev/full")
        self.assertIn("No space left", self.execute("sh", "-c", '"$0" explain racy-exit > /dev/full', MUSTER, status=2))

    @needs_posix("Unix permissions")
    def test_a_folder_that_cannot_be_listed_is_not_passed_over(self) -> None:
        self.write("muster.toml", 'version = 1\n[[shader]]\nsources = ["**/*.comp"]')
        (self.folder / "out").chmod(0o300)
        self.addCleanup((self.folder / "out").chmod, 0o700)
        self.refused("io", "Permission denied", "build", preexec_fn=obey_permissions)

    @needs_posix("Unix permissions")
    def test_read_only_folder(self) -> None:
        (self.folder / "out").chmod(0o555)
        self.refused("io", "Permission denied", "compile", "a.comp", "-o", "out/a.spv", preexec_fn=obey_permissions)
        self.assert_nothing_lost()

    def test_two_inputs_with_one_output(self) -> None:
        self.write("other/a.comp", kernel("data[0] = 8;"))
        self.write("b.comp", kernel())
        self.refused("usage", "would both be written", "compile", "a.comp", "other/a.comp", "b.comp", "--out-dir", "new")
        self.assertEqual(self.files("new"), ["b.comp.spv"])

    def test_output_that_is_an_input(self) -> None:
        self.write("b.comp", kernel("", '#include "b.glsl"'))
        self.write("b.glsl", "// mine\n")
        self.write("flags", "a.comp -O")
        self.muster("a.comp", "-o", "a.spv")
        before = self.stamps(".")
        for arguments in ("a.comp -o ./a.comp", "a.spv --out-dir .", "b.comp -o b.glsl", "b.comp -o b.spv -MF b.comp", "@flags -o flags"):
            self.refused("usage", "also an input", "compile", *arguments.split())
        self.assertEqual(self.stamps("."), before)

    @needs_posix("symbolic links")
    def test_output_that_is_a_link_to_an_input(self) -> None:
        (self.folder / "link.spv").symlink_to("a.comp")
        self.refused("usage", "also an input", "compile", "a.comp", "-o", "link.spv")
        self.assertEqual(self.read("a.comp").decode(), kernel())

    @needs_posix("symbolic links")
    def test_an_output_that_is_a_link_stays_one(self) -> None:
        for link, target in (("old.spv", "out/a.spv"), ("new.spv", "out/next.spv"), ("out/next.spv", "b.spv"), ("loop.spv", "loop.spv")):
            (self.folder / link).symlink_to(target)
        for link, target in (("old.spv", "out/a.spv"), ("new.spv", "out/b.spv")):
            self.muster("a.comp", "-o", link)
            self.assertTrue((self.folder / link).is_symlink())
            self.assertIn("OpEntryPoint", self.assembly(target))
        self.refused("io", "symbolic links", "a.comp", "-o", "loop.spv")
        self.assertTrue((self.folder / "loop.spv").is_symlink())

    def test_missing_slang_costs_only_slang_files(self) -> None:
        self.write("b.slang", slang_kernel())
        environment = {**os.environ, "MUSTER_SLANG_LIBRARY": "/nowhere/libslang.so"}
        self.refused("missing-library", "/nowhere/libslang.so", "compile", "b.slang", "a.comp", "--out-dir", "new", env=environment)
        self.assertEqual(self.files("new"), ["a.comp.spv"])

    @needs_posix("LD_DEBUG")
    def test_spirv_input_loads_no_front_end_and_no_vulkan(self) -> None:
        self.muster("a.comp", "-o", "a.spv")
        loaded = self.muster("compile", "a.spv", "-o", "b.spv", env={"LD_DEBUG": "files"})
        self.assertIn("libc.so", loaded)
        self.assertNotRegex(loaded, "file=[^ ]*lib(slang|glslang|vulkan)")

    def test_no_library_is_loaded_from_the_current_folder(self) -> None:
        for name in ("libc.so.6", "libm.so.6", "muster_glsl.dll"):
            self.write(name, "not a library")
        self.muster("a.comp", "-o", "a.spv")

    def test_front_end_crash_costs_one_file(self) -> None:
        def shrink_stack() -> None:
            resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))

        # glslang recurses on the depth of an expression. On Windows the stack's size is fixed in the program.
        self.write("deep.comp", kernel("uint x = data[0]; data[0] = x" + "+x" * (300_000 if WINDOWS else 30_000) + ";"))
        self.write("z.comp", kernel())
        self.refused("front-end-crash", "deep.comp: error", "compile", "a.comp", "deep.comp", "z.comp", "--out-dir", "new", "-j1", preexec_fn=None if WINDOWS else shrink_stack)
        self.assertEqual(self.files("new"), ["a.comp.spv", "z.comp.spv"])

    def test_a_front_end_that_never_ends_is_stopped(self) -> None:
        doubling = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(60))
        self.write("endless.comp", kernel("M60", f"#define M0\n{doubling}"))
        self.refused("limit", "no result after 0.5 s", "compile", "endless.comp", "-o", "out/a.spv", "--timeout", "0.5")
        self.assert_nothing_lost()

    @needs_posix("a FIFO")
    def test_hang_costs_one_file(self) -> None:
        os.mkfifo(self.folder / "stuck.spv")
        self.refused("limit", "stuck.spv: error: no result after", "compile", "stuck.spv", "a.comp", "--out-dir", "new", "--timeout", "3")
        self.assertEqual(self.files("new"), ["a.comp.spv"])

    @needs_posix("a FIFO")
    def test_own_crash_says_how_to_report_it(self) -> None:
        pipe = self.folder / "slow.spv"
        os.mkfifo(pipe)
        command = subprocess.Popen([MUSTER, "compile", pipe, "-o", self.folder / "out/a.spv"], stderr=subprocess.PIPE)
        with pipe.open("wb"):  # Opens once the worker has begun to read.
            [worker] = processes.children_of(command.pid)
            pipe.unlink()
            processes.kill(worker)
        report = command.communicate()[1].decode()
        self.assertEqual(command.returncode, 3)
        self.assertRegex(report, r"muster crashed .*\[internal-error\]\nfix: report")
        self.assert_nothing_lost()


class InterruptedBuilds(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("a.comp", kernel("data[0] = N;"))
        self.write("muster.toml", f'version = 1\n[[shader]]\nsources = ["a.comp"]\npermutations = {{ N = {list(range(60))} }}')
        self.muster("build", "--out-dir", "whole", "--cache-dir", "other cache")

    def start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen([MUSTER, "build", "-q", "-j2"], cwd=self.folder, start_new_session=True)

    def assert_all_whole(self) -> None:
        for name in self.files("spv"):
            self.assertEqual(self.read(f"spv/{name}"), self.read(f"whole/{name}"))

    def test_killed_builds_leave_no_partial_file_and_the_next_finishes(self) -> None:
        for outputs in range(1, 50, 12):
            build = self.start()
            while len(self.files("spv")) < outputs and build.poll() is None:
                time.sleep(0.002)
            if WINDOWS:
                build.kill()  # Its workers end with it.
            elif build.poll() is None:
                os.killpg(build.pid, signal.SIGKILL)
            build.wait()
            self.assert_all_whole()
        self.muster("build")
        self.assertEqual(self.files("spv"), self.files("whole"))
        self.assert_all_whole()

    def test_two_builds_into_one_folder(self) -> None:
        builds = [self.start(), self.start()]
        self.assertEqual([build.wait() for build in builds], [0, 0])
        self.assertEqual(self.files("spv"), self.files("whole"))
        self.assert_all_whole()


unittest.main()
