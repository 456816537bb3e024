"""`muster build`: manifests, the cache and Ninja files."""

import re
import shutil
import unittest

from harness import CommandTest, kernel, slang_kernel

MANIFEST = """version = 1
out_dir = "spv é"
include_dirs = ["first", "my includes"]

[[shader]]
sources = ["shaders/**/*.comp", "!shaders/**/draft*"]
permutations = { TILE = [8, 16], FAST = [false, true] }
exclude = [{ TILE = 8, FAST = true }]

[[shader]]
sources = ["shaders/*.slang"]
defines = { SCALE = 2.0, WORDS = "'x' $two" }
options = ["-O", "-g"]
output = "slang/{stem}.spv"
"""
USERS = ["blür.comp.TILE_16.FAST_0.spv", "blür.comp.TILE_16.FAST_1.spv", "blür.comp.TILE_8.FAST_0.spv"]
OTHERS = [name.replace("blür", "sub dir/plain") for name in USERS]
OUT = "spv é"


class Build(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("muster.toml", MANIFEST)
        self.write("shaders/blür.comp", kernel("data[0] = TILE * 100 + FAST * 10 + RADIUS;", "#include <radius.h>"))
        self.write("shaders/sub dir/plain.comp", kernel())
        self.write("shaders/sub dir/draft.comp", "unfinished")
        self.write("shaders/scale.slang", slang_kernel("data[id] = uint(SCALE * factor());", "import factor;"))
        self.write("my includes/radius.h", "#define RADIUS 3\n")
        self.write("my includes/factor.slang", "public float factor() { return 5; }\n")

    def assert_rebuilds(self, compiled: int, written: list[str]) -> None:
        before = self.stamps(OUT)
        self.assertIn(f"7 outputs: {compiled} compiled", self.muster("build", "-j1"))
        self.assertEqual(self.rewritten(OUT, before), written)

    def test_only_what_changed_is_compiled_and_written(self) -> None:
        self.assert_rebuilds(7, [*USERS, "slang/scale.spv", *OTHERS])
        self.assertIn("OpConstant %uint 1613", self.assembly(f"{OUT}/{USERS[1]}"))
        self.assert_rebuilds(0, [])
        self.write("my includes/radius.h", "#define RADIUS 4\n")
        self.assert_rebuilds(3, USERS)
        self.write("my includes/radius.h", "#define RADIUS 4 // The same code.\n")
        self.assert_rebuilds(3, [])
        self.write("my includes/radius.h", "#define RADIUS 3\n")
        self.assert_rebuilds(0, USERS)
        self.write("first/radius.h", "#define RADIUS 5 // Hides the other.\n")
        self.assert_rebuilds(3, USERS)
        self.write("my includes/factor.slang", "public float factor() { return 6; }\n")
        self.assert_rebuilds(1, ["slang/scale.spv"])
        self.write("muster.toml", MANIFEST.replace("2.0", "3.0"))
        self.assert_rebuilds(1, ["slang/scale.spv"])
        self.write(f"{OUT}/{OTHERS[0]}", "overwritten")
        self.assert_rebuilds(0, [OTHERS[0]])

    def test_damaged_cache_is_rebuilt(self) -> None:
        self.muster("build")
        records = [f".muster-cache/{name}" for name in self.files(".muster-cache") if "gitignore" not in name]
        for index, name in enumerate(records):
            record = self.read(name)
            self.write(name, record[: len(record) // 2] if index % 2 else record[:-1] + bytes([record[-1] ^ 1]))
        self.assert_rebuilds(7, [])
        self.assert_rebuilds(0, [])

    def test_outputs_and_cache_move_with_the_project(self) -> None:
        self.muster("build")
        shutil.copytree(self.folder, self.folder / "copy", ignore=shutil.ignore_patterns(OUT, "copy"))
        self.assertIn("0 compiled", self.muster("build", "copy/muster.toml"))
        self.assertNotIn(b"muster t", self.read(f"copy/{OUT}/slang/scale.spv"))

    def test_ninja_gives_the_same_bytes_and_tracks_includes(self) -> None:
        self.muster("build", "--out-dir", "direct")
        self.muster("build", "--emit-ninja")
        self.tool("ninja")
        self.assertEqual(self.files(OUT), self.files("direct"))
        for name in self.files(OUT):
            self.assertEqual(self.read(f"{OUT}/{name}"), self.read(f"direct/{name}"), name)
        before = self.stamps(OUT)
        self.write("my includes/radius.h", "#define RADIUS 4\n")
        self.tool("ninja")
        self.assertEqual(self.rewritten(OUT, before), USERS)
        self.write("build.ninja", "# The engine's own.")
        self.refused("usage", "won't overwrite", "build", "--emit-ninja")

    def test_a_shared_error_is_shown_once_and_the_rest_is_built(self) -> None:
        self.write("my includes/radius.h", "#error no radius\n")
        report = self.refused("source-error", "3 failed", "build")
        self.assertEqual(report.count("radius.h:1:"), 1)
        self.assertEqual(self.files(OUT), ["slang/scale.spv", *OTHERS])

    def test_a_shader_replaces_single_values_and_adds_to_lists(self) -> None:
        entries = "".join(f"[numthreads(1, 1, 1)] void {name}() {{ data[0] = uint(f(2)); }}\n" for name in ("one", "two"))
        stub = "import muster;\nfloat f(float x) { return muster::imported(); }\nRWStructuredBuffer<uint> data;\n"
        self.write("two.slang", stub + entries)
        self.write("f.glsl", "#version 450\nfloat f(float x) { return 21 * x; }")
        top = 'version = 1\ncache_dir = "kept"\nlibraries = ["f.glsl"]\ntarget_env = "vulkan1.3"\nentry = "one"\nstage = "vert"\n'
        own = 'sources = ["two.slang"]\ntarget_env = "vulkan1.1"\nentry = "two"\nstage = "comp"\noptions = ["-fvk-use-entrypoint-name"]\n'
        self.write("muster.toml", f"{top}[[shader]]\n{own}")
        self.muster("build")
        assembly = self.assembly("spv/two.slang.spv")
        self.assertEqual(re.findall(r'OpEntryPoint (\w+) \S+ "(\w+)"', assembly), [("GLCompute", "two")])
        self.assertRegex(assembly, r"(?s)Version: 1.3.*OpConstant %uint 42")
        self.assertTrue(self.files("kept"))

    def test_manifest_as_windows_saves_it(self) -> None:
        self.muster("build")
        self.write("muster.toml", "\ufeff" + MANIFEST.replace("\n", "\r\n").rstrip())
        self.assert_rebuilds(0, [])
        self.write("muster.toml", MANIFEST.encode("utf-16"))
        self.assert_rebuilds(0, [])

    def test_the_manifest_is_never_an_output(self) -> None:
        manifest = 'version = 1\nout_dir = "."\n[[shader]]\nsources = ["shaders/*/plain.comp"]\noutput = "muster.toml"\n'
        self.write("muster.toml", manifest)
        self.assertIn("0 compiled, 0 from the cache, 1 failed", self.refused("usage", "also an input", "build"))
        self.assertEqual(self.read("muster.toml").decode(), manifest)

    def test_mistakes_get_their_line(self) -> None:
        for old, new, line, cause in (
            ("version = 1", "version = 2", 1, "version 1 only"),
            ("version = 1", "", 1, "no version"),
            ("out_dir", "a." * 200_000 + "a", 2, "2000 dots"),
            ("out_dir", "outdir", 2, "did you mean 'out_dir'?"),
            ("permutations", "permutation", 7, "did you mean 'permutations'?"),
            ("[8, 16]", "[8, 16", 7, "TOML"),
            ("out_dir", "d\u00e9p\u00f4t", 2, "TOML"),
            ("[8, 16]", "[]", 7, "no values"),
            ("{ TILE = 8", "{ TILES = 8", 8, "did you mean 'TILE'?"),
            ("{ TILE = 8", "{ TILE = 9", 8, "never 9"),
            ("*.slang", "*.slnag", 11, "no file matches"),
            ('"slang/{stem}.spv"', "3", 14, "must be a string"),
            ("{stem}", "{steam}", 10, "placeholder"),
            ('"-g"', '"--no-chek"', 10, "did you mean '--no-check'?"),
            ("exclude =", 'output = "{name}.spv"\nexclude =', 5, "would both be written"),
        ):
            with self.subTest(cause):
                self.write("muster.toml", MANIFEST.replace(old, new))
                report = self.muster("build", status=2)
                self.assertRegex(report, rf"^muster.toml:{line}:\d+: error: ")
                self.assertIn(cause, report)
        self.assertEqual(self.files(OUT), [])


unittest.main()
