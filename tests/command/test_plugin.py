"""muster inside an unmodified slangc."""

import ctypes
import os
import shutil
import struct
import unittest
from pathlib import Path
from typing import Any

from harness import DEPENDENCY_DIR, EXAMPLES, MUSTER, SLANGC_FAILURE, SOURCE_DIR, WINDOWS, Argument, CommandTest, needs_posix, slang_kernel, tool_path

LIBRARY = "slang-glslang.dll" if WINDOWS else "libslang-glslang.so"
BUG = slang_kernel("if (id > data[0]) return;\nGroupMemoryBarrierWithGroupSync(); data[id + 1] = 1;")


class Plugin(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.plugin = Path(self.muster("plugin-dir", "--slangc", tool_path("slangc")).strip())

    def slangc(self, *arguments: Argument, **options: Any) -> str:
        return self.tool("slangc", *arguments, "-target", "spirv", "-spirv-opt-path", self.plugin, "-o", "out.spv", **options)

    def assert_specialized(self, derivatives: int) -> None:
        text = self.assembly("out.spv")
        self.assertEqual([text.count(word) for word in ("OpEntryPoint", "OpFwidth", "OpFunctionCall", "SpecId")], [3, derivatives, 0, 0])

    def test_specializes_and_inlines(self) -> None:
        self.slangc(EXAMPLES / "grid.slang", "-I", SOURCE_DIR / "shaders")
        self.assert_specialized(2)

    def test_precompiled_modules_are_linked(self) -> None:
        self.write("grid.slang", (EXAMPLES / "grid.slang").read_text())
        api = SOURCE_DIR / "shaders"
        self.tool("slangc", EXAMPLES / "grid_lines.slang", "-I", api, "-O0", "-target", "spirv", "-embed-downstream-ir", "-incomplete-library", "-o", "grid_lines.slang-module")
        self.slangc("grid.slang", "-I", api)
        self.assert_specialized(2)

    def test_a_failed_link_fails_the_build(self) -> None:
        """Slang gives a precompiled module's buffer the same binding as the shader's."""
        self.write("other.slang", "RWStructuredBuffer<float> own; public float f() { return own[0]; }")
        self.tool("slangc", "other.slang", "-target", "spirv", "-embed-downstream-ir", "-incomplete-library", "-o", "other.slang-module")
        (self.folder / "other.slang").unlink()
        self.write("a.slang", slang_kernel("data[0] = uint(f());", "import other;"))
        self.assertIn("[binding-clash]", self.slangc("a.slang", "-O0", status=SLANGC_FAILURE))

    def test_refuses_a_barrier_bug(self) -> None:
        self.write("bug.slang", BUG)
        self.assertRegex(self.slangc("bug.slang", status=SLANGC_FAILURE), r"(?s)error.*\[divergent-barrier\].*fix: .*-g1")
        self.assertRegex(self.slangc("bug.slang", "-g1", status=SLANGC_FAILURE), r"bug.slang\(5\): error.*\[divergent-barrier\]")
        self.assertEqual(self.files(), ["bug.slang"])

    def test_options_pass_through(self) -> None:
        self.write("bug.slang", BUG)
        self.slangc("bug.slang", "-Xspirv-opt", "--no-check")
        self.slangc("bug.slang", env={**os.environ, "MUSTER_FLAGS": "--no-check"})

    def test_a_wrong_flag_is_shown(self) -> None:
        self.write("a.slang", slang_kernel())
        self.assertIn("--no-such-flag", self.slangc("a.slang", "-Xspirv-opt", "--no-such-flag", status=SLANGC_FAILURE))

    def test_in_place_of_slangs_own_library(self) -> None:
        """As in SlangPy, which can't be given another folder."""
        libraries = DEPENDENCY_DIR / ("bin" if WINDOWS else "lib")
        [library] = libraries.glob(LIBRARY if WINDOWS else "libslang-glslang-*.so")
        own = self.write(f"slang/{libraries.name}/{library.name}", "Slang's own")
        for path in libraries.glob("slang-*" if WINDOWS else "libslang-*"):
            if path != library:
                shutil.copy(path, own.parent)
        slangc = self.write(f"slang/bin/{tool_path('slangc').name}", tool_path("slangc").read_bytes())
        slangc.chmod(0o755)
        self.muster("plugin-dir", "--slangc", slangc, "--out-dir", own.parent)
        self.assertEqual(self.read(f"{own}.original"), b"Slang's own")

        validating = {**os.environ, "SLANG_RUN_SPIRV_VALIDATION": "1", "PATH": str(MUSTER.parent)}
        grid = (EXAMPLES / "grid.slang", "-I", SOURCE_DIR / "shaders")
        self.assertEqual(self.execute(slangc, *grid, "-target", "spirv-asm", env=validating).count("OpFwidth"), 2)
        self.write("invalid.slang", slang_kernel("spirv_asm { %sum:$$float = OpIAdd $id $id };"))
        self.assertIn("[invalid-spirv]", self.execute(slangc, "invalid.slang", "-O0", "-o", "out.spv", env=validating, status=SLANGC_FAILURE))
        for path in own.parent.glob(f"{own.name}*"):
            path.unlink()
        shutil.copy(self.plugin / library.name, own)
        self.write("bug.slang", BUG)
        through_glsl = ("bug.slang", "-entry", "main", "-emit-spirv-via-glsl", "-o", "out.spv")
        self.assertIn("[divergent-barrier]", self.execute(slangc, *through_glsl, env=validating, status=SLANGC_FAILURE))

    def test_older_slang_calls_version_1_2(self) -> None:
        self.tool("slangc", self.write("a.slang", slang_kernel()), "-target", "spirv", "-O0", "-o", "in.spv")
        module = ctypes.create_string_buffer(self.read("in.spv"))
        receiver_type = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p)
        receiver = receiver_type(lambda data, size, _: self.write("out.spv", ctypes.string_at(data, size)))
        layout = "N7P4IP3iP"  # glslang_CompileRequest_1_2
        start, callback = ctypes.addressof(module), ctypes.cast(receiver, ctypes.c_void_p).value
        fields = (struct.calcsize(layout), 0, start, start + len(module) - 1, 0, 0, callback, 0, 0, 2, 1, 0, 0, 1, 5, 0, 0)
        request = struct.pack(layout, *fields) + b"\xff" * 16  # What follows it is not ours to read.
        self.assertEqual(ctypes.CDLL(str(self.plugin / LIBRARY)).glslang_compile_1_2(request), 0)
        self.assertIn("OpConstant %uint 7", self.assembly("out.spv"))

    @needs_posix("nm and readelf")
    def test_exports_only_its_entry_points_and_needs_only_libc(self) -> None:
        library = self.plugin / LIBRARY
        exported = self.execute("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
        self.assertEqual([name for name in exported if not name.startswith("glslang_")], [])
        self.assertLessEqual({"glslang_compile_1_2", "glslang_compile_1_3"}, set(exported))
        self.assertNotRegex(self.execute("readelf", "-d", library), r"NEEDED.*(SPIRV|stdc|fmt)")

    @needs_posix("a shell script as slangc")
    def test_folder_follows_the_version(self) -> None:
        slangc = self.write("slangc", "#!/bin/sh\necho v2026.1-52-gc8ddf20bb >&2\n")
        slangc.chmod(0o755)
        self.muster("plugin-dir", "--out-dir", "plugin", env={"PATH": str(self.folder)})
        self.assertEqual(self.files("plugin"), ["libslang-glslang-2026.1.so", "libslang-glslang.so"])
        for version in ("2023.1", "unknown"):
            self.refused("unsupported-version", version, "plugin-dir", "--slang-version", version)


unittest.main()
