"""The CPack archive, unpacked somewhere else, and the projects that use it."""

import os
import shlex
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from harness import BINARY_DIR, DEPENDENCY_DIR, EXAMPLES, SOURCE_DIR, CommandTest, kernel, slang_kernel

CMAKE = Path(os.environ["CMAKE"])
NINJA = ("-GNinja", f"-DCMAKE_MAKE_PROGRAM={DEPENDENCY_DIR}/bin/ninja")
MAKE = ("-GUnix Makefiles",)

PROJECT = """cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES NONE)
find_package(muster REQUIRED)
muster_add_shaders(game SOURCES "shaders/blür one.comp" shaders/plain.comp shaders/other.slang OUTPUT_DIRECTORY spv
                   INCLUDE_DIRECTORIES "my includes" DEFINES "SUM=(40 + 1)" "$<$<BOOL:>:UNUSED>" TARGET_ENV vulkan1.1)
"""

LINKING_PROJECT = """cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES NONE)
find_package(muster 0.1 REQUIRED)
file(COPY "${muster_SHADER_INCLUDE_DIR}/muster.glsl" DESTINATION api)
add_library(headers INTERFACE)
target_include_directories(headers INTERFACE first second)
muster_add_shaders(game SOURCES a.comp LIBRARIES f.glsl OUTPUTS_VARIABLE outputs
                   INCLUDE_DIRECTORIES "$<TARGET_PROPERTY:headers,INTERFACE_INCLUDE_DIRECTORIES>")
file(WRITE "${PROJECT_BINARY_DIR}/outputs" "${outputs}")
"""


class Archive(CommandTest):
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        folder = Path(temporary.name).resolve()
        subprocess.run([CMAKE.with_name("cpack"), "-B", folder], cwd=BINARY_DIR, check=True, stdout=subprocess.DEVNULL)
        [archive] = folder.glob("*.tar.gz")
        shutil.rmtree(folder / "_CPack_Packages")
        cls.prefix = folder / "moved"
        cls.prefix.mkdir()
        subprocess.run(["tar", "xf", archive, "--strip-components=1", "-C", cls.prefix], check=True)

    def configure(self, source: Path, *flags: str) -> None:
        self.execute(CMAKE, "-S", source, "-B", "build", f"-Dmuster_ROOT={self.prefix}", *flags)

    def test_runs_with_no_environment_and_only_its_own_libraries(self) -> None:
        loaded = self.execute(self.prefix / "bin/muster", "compile", EXAMPLES / "grid.slang", self.write("a.comp", kernel()), "--out-dir", "out", env={"LD_DEBUG": "libs"})
        self.assertEqual(self.files("out"), ["a.comp.spv", "grid.slang.spv"])
        started = [line.split("calling init: ")[1] for line in loaded.splitlines() if "calling init: " in line]
        self.assertTrue(any("libslang-compiler" in path for path in started))
        self.assertEqual([path for path in started if not path.startswith((str(self.prefix), "/lib", "/usr/lib"))], [])

    def test_plugin_and_shader_files_serve_plain_slangc(self) -> None:
        plugin = self.execute(self.prefix / "bin/muster", "plugin-dir", env={}).strip()
        self.tool("slangc", EXAMPLES / "grid.slang", "-I", self.prefix / "share/muster", "-target", "spirv", "-spirv-opt-path", plugin, "-o", "grid.spv", env={})
        self.assertNotIn("SpecId", self.assembly("grid.spv"))

    def test_broken_vulkan_loader_is_named(self) -> None:
        loader = (self.prefix / "lib/muster/vulkan/libvulkan.so.1").resolve()
        self.addCleanup(loader.write_bytes, loader.read_bytes())
        loader.write_bytes(b"")
        report = self.execute(self.prefix / "bin/muster", "test", EXAMPLES / "bake_grid.amber", status=2, env={})
        self.assertRegex(report, r"(?s)libvulkan.so.1.*\[missing-library\].*fix: ")

    def test_example_engine(self) -> None:
        shutil.copytree(SOURCE_DIR / "examples/engine", self.folder / "engine")
        self.configure(self.folder / "engine", *NINJA, f"-DCMAKE_PREFIX_PATH={DEPENDENCY_DIR}")
        self.execute(CMAKE, "--build", "build")
        report = self.execute("build/engine", env={"VK_ADD_DRIVER_FILES": f"{DEPENDENCY_DIR}/share/vulkan/icd.d"})
        self.assertRegex(report, r"centre 255 153 0\n.*add up to 55\n.*is 42\n")
        for flags in [], ["--optimize"]:
            report = self.execute(self.prefix / "bin/muster", "run", *flags, "--", "build/engine", "again.ppm", env={"VK_ADD_DRIVER_FILES": f"{DEPENDENCY_DIR}/share/vulkan/icd.d"})
            self.assertRegex(report, r"(?s)add up to 55.*made 4 shaders.*: 0 with findings")
            self.assertEqual(self.read("again.ppm"), self.read("rings.ppm"))
        self.assertIn("4 shaders optimized", report)

    def test_c_program_through_pkg_config(self) -> None:
        flags = self.execute("pkg-config", "--cflags", "--libs", "muster", env={**os.environ, "PKG_CONFIG_PATH": f"{self.prefix}/lib/pkgconfig"})
        self.execute("cc", "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", SOURCE_DIR / "examples/check.c", "-o", "check", *shlex.split(flags))
        self.assertRegex(self.execute("./check", EXAMPLES / "difference_with_bug.comp", status=1, env={}), r"comp:15: .*\[divergent-barrier\]")

    def test_it_is_stripped_and_keeps_its_runtime_to_itself(self) -> None:
        binaries = [path for folder in ("bin", "lib") for path in (self.prefix / folder).rglob("*") if path.is_file() and not path.is_symlink() and path.read_bytes()[:4] == b"\x7fELF"]
        self.assertGreater(len(binaries), 10)
        self.assertNotRegex(self.execute("readelf", "--sections", "--wide", *binaries), r"\.symtab|\.debug_info")
        self.assertNotIn("stdc++", (self.prefix / "lib/pkgconfig/muster.pc").read_text() + (self.prefix / "lib/cmake/muster/muster-targets.cmake").read_text())
        for library in ("lib/libmuster.so", "lib/muster/libmuster_glsl.so"):
            self.assertRegex(self.execute("/usr/bin/ldd", self.prefix / library), r"libstdc\+\+.so.6 => (/usr)?/lib")

    def write_project(self) -> None:
        self.write("game/CMakeLists.txt", PROJECT)
        self.write("game/shaders/blür one.comp", kernel("data[0] = SUM + RADIUS;", "#include <rädius.h>"))
        self.write("game/shaders/plain.comp", kernel())
        self.write("game/shaders/other.slang", slang_kernel())
        self.write("game/my includes/rädius.h", "#define RADIUS 1\n")

    def check_includes_are_tracked(self, generator: tuple[str, ...]) -> None:
        self.write_project()
        self.configure(self.folder / "game", *generator)
        self.execute(CMAKE, "--build", "build")
        self.assertEqual(self.files("build/spv"), ["blür one.comp.spv", "other.slang.spv", "plain.comp.spv"])
        self.assertRegex(self.assembly("build/spv/blür one.comp.spv"), r"(?s)Version: 1.3.*OpConstant %uint 42")
        before = self.stamps("build/spv")
        self.execute(CMAKE, "--build", "build")
        self.assertEqual(self.rewritten("build/spv", before), [])
        time.sleep(0.02)
        (self.folder / "game/my includes/rädius.h").touch()
        self.execute(CMAKE, "--build", "build")
        self.assertEqual(self.rewritten("build/spv", before), ["blür one.comp.spv"])

    def test_lists_in_generator_expressions_libraries_and_outputs(self) -> None:
        self.write("game/CMakeLists.txt", LINKING_PROJECT)
        stub = "#include <muster.glsl>\n#include <n.h>\nuint f(uint x) { return muster_imported(); }"
        self.write("game/a.comp", kernel("data[0] = f(N);", stub))
        self.write("game/f.glsl", "#version 450\nuint f(uint x) { return 2 * x; }")
        self.write("game/second/n.h", "#define N 21\n")
        self.write("game/second/other.frag", "#version 450\nvoid main() {}")
        self.configure(self.folder / "game", *NINJA)
        self.execute(CMAKE, "--build", "build")
        assembly = self.assembly(self.read("build/outputs").decode())
        self.assertEqual((assembly.count("OpEntryPoint"), assembly.count("OpConstant %uint 42")), (1, 1))

    def test_pipelines_that_share_a_stage_with_their_reflection(self) -> None:
        calls = "".join(f"muster_add_shaders(game PIPELINE EMBED REFLECT SOURCES a.vert {name}.frag OUTPUT_DIRECTORY {name} OPTIONS -O)\n" for name in "ab")
        self.write("game/CMakeLists.txt", PROJECT.split("muster_add_shaders")[0] + calls)
        self.write("game/a.vert", "#version 450\nlayout(location = 0) out float shade;\nvoid main() { shade = gl_VertexIndex; }")
        self.write("game/b.frag", "#version 450\nlayout(location = 0) in float shade;\nvoid main() { gl_FragDepth = shade; }")
        self.write("game/a.frag", "#version 450\nvoid main() {}")
        self.configure(self.folder / "game", *NINJA)
        self.execute(CMAKE, "--build", "build")
        self.assertEqual([b"shade" in self.read(f"build/{name}/a.vert.spv.h.json") for name in "ab"], [False, True])
        self.assertIn(b" b_a_vert_spv[]", self.read("build/b/a.vert.spv.h"))
        self.assertIn("no work to do", self.execute(CMAKE, "--build", "build"))

    def test_the_library_finds_its_parts_in_a_folder_of_any_name(self) -> None:
        game = self.folder / "game"
        shutil.copytree(self.prefix / "lib", game, symlinks=True, ignore=shutil.ignore_patterns("libslang*", "vulkan"))
        self.execute("cc", SOURCE_DIR / "examples/check.c", f"-I{self.prefix}/include", "-Lgame", "-lmuster", "-Wl,-rpath,$ORIGIN", "-o", "game/check")
        self.assertIn("[divergent-barrier]", self.execute("game/check", EXAMPLES / "difference_with_bug.comp", status=1, env={}))

    def test_ninja_rebuilds_exactly_the_users_of_an_include(self) -> None:
        self.check_includes_are_tracked(NINJA)

    def test_make_rebuilds_exactly_the_users_of_an_include(self) -> None:
        self.check_includes_are_tracked(MAKE)

    def test_cross_compiling_uses_the_host_tool(self) -> None:
        self.write_project()
        host = self.write("host muster", f'#!/bin/sh\necho on the host\nexec "{self.prefix}/bin/muster" "$@"\n')
        host.chmod(0o755)
        self.configure(self.folder / "game", *NINJA, "-DCMAKE_SYSTEM_NAME=Generic", f"-DMUSTER_EXECUTABLE={host}")
        self.assertEqual(self.execute(CMAKE, "--build", "build").count("on the host"), 3)


unittest.main()
