"""Slang and HLSL sources mean what their authors meant, and errors say what is wrong."""

import re
import unittest
from pathlib import Path

from harness import Argument, CommandTest, slang_kernel

HLSL = Path(__file__).resolve().parent / "hlsl"
ROW_MAJOR = "#pragma pack_matrix(row_major)\n"
COLUMN_MAJOR = "#pragma pack_matrix( column_major )\n"


class FrontEndTest(CommandTest):
    def compiled(self, *arguments: Argument) -> str:
        self.muster("compile", *arguments, "-o", "out.spv")
        return self.assembly("out.spv")


class Slang(FrontEndTest):
    def test_a_stage_alone_means_main_or_else_the_marked_entry_points(self) -> None:
        run = slang_kernel().replace("main", "run")
        self.write("marked.slang", "// replaces the old main()\n#if 0\nvoid main() {}\n#endif\n" + run)
        self.write("named.slang", "#define ENTRY main\n" + run + "[numthreads(3, 1, 1)] void ENTRY() { data[0] = 1; }")
        self.muster("compile", "marked.slang", "named.slang", "--stage", "compute", "--out-dir", ".", "-j1")
        self.assertEqual(re.findall("LocalSize (.)", self.assembly("marked.slang.spv")), ["8"])
        self.assertEqual(re.findall("LocalSize (.)", self.assembly("named.slang.spv")), ["3"])

    def test_unused_bindings_are_preserved(self) -> None:
        self.write("a.slang", slang_kernel(header="StructuredBuffer<float4> lights; Texture2D picture;"))
        for flag in ("--preserve-bindings", "-preserve-params"):
            self.assertRegex(self.compiled("a.slang", "-O", flag), r"OpEntryPoint (?=.*%lights)(?=.*%picture).*%data")

    def test_an_include_may_have_backslashes(self) -> None:
        self.write("inc/value.h", "#define VALUE 41\n")
        self.write("a.slang", slang_kernel("data[0] = VALUE;", '#include "inc\\value.h"'))
        self.assertIn("%uint_41", self.compiled("a.slang"))

    def test_columns_count_bytes(self) -> None:
        comment = "/* größe → */"
        self.write("a.slang", slang_kernel(f"{comment} data[0] = missing;"))
        self.write("b.slang", slang_kernel(f"{comment} if (id > 3) return; GroupMemoryBarrierWithGroupSync();"))
        lines = self.muster("check", "a.slang", "b.slang", "-j1", status=2).splitlines()
        marked = [lines[i - 1][line.index("^") :] for i, line in enumerate(lines) if line.endswith("^")]
        self.assertEqual(marked[0], "missing; }")
        self.assertRegex(marked[1], r"^GroupMemory|^\(\)")


class PackMatrix(FrontEndTest):
    def test_each_matrix_has_the_layout_that_is_in_force(self) -> None:
        """Each buffer holds 0, 1, 2, ..., so m[0][1] is 1 by rows and 4 by columns."""
        self.write("rows.hlsli", f"typedef float4x4 Early;\n{ROW_MAJOR}typedef float4x4 Rows;\n")
        sources = {
            "whole": (f"{ROW_MAJOR}cbuffer C {{ float4x4 a; matrix b; matrix<float, 4, 4> c; }};", "1 17 33"),
            "skipped": (f"#if 0\n{ROW_MAJOR}#endif\n// {ROW_MAJOR}cbuffer C {{ float4x4 a, b, c; }};", "4 20 36"),
            "mixed": (f'#include "rows.hlsli"\n{COLUMN_MAJOR}cbuffer C {{ Rows a; Early b;\n{ROW_MAJOR}float4x4 c; }};', "1 20 33"),
            "late": (f"cbuffer C : register(b0) {{ float4x4 a;\n{ROW_MAJOR}column_major float4x4 b; float4x4 c; }};", "4 20 33"),
        }
        script = "#!amber\nBUFFER numbers DATA_TYPE float SIZE 48 SERIES_FROM 0 INC_BY 1\nBUFFER out DATA_TYPE float SIZE 3 FILL 0\n"
        for name, (declarations, values) in sources.items():
            body = "float4x4 same(float4x4 m) { return m; }\n[numthreads(1, 1, 1)] void main() { o[0] = a[0][1]; o[1] = same(b)[0][1]; o[2] = c[0][1]; }"
            self.write(f"{name}.hlsl", f"{declarations}\n[[vk::binding(1)]] RWStructuredBuffer<float> o;\n{body}\n")
            script += f"""SHADER compute {name} HLSL FILE {name}.hlsl
PIPELINE compute run_{name}
  ATTACH {name}
  BIND BUFFER numbers AS uniform DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 1
END
RUN run_{name} 1 1 1
EXPECT out IDX 0 EQ {values}
"""
        self.write("run.amber", script)
        text = self.muster("test", "run.amber", "--device", "lavapipe")
        self.assertIn(" 0 failed, 0 skipped", text)
        self.assertNotIn("pragma", text)

    def test_what_cannot_be_honoured_fails(self) -> None:
        self.write("a.hlsl", slang_kernel(header=f"StructuredBuffer<float4x4> a;\n{ROW_MAJOR}StructuredBuffer<float4x4> b;"))
        self.refused("source-error", "a.hlsl:3:18: error: #pragma pack_matrix", "compile", "a.hlsl", "-o", "out.spv")


class Hlsl(FrontEndTest):
    def test_a_domain_shader_leaves_the_spacing_to_its_hull_shader(self) -> None:
        self.assertEqual(re.findall(r"%(\w+) (Spacing\w+)", self.compiled(HLSL / "tess.hlsl")), [("hs", "SpacingFractionalOdd")])

    def test_a_vertex_input_loses_its_interpolation(self) -> None:
        self.assertNotIn("Centroid", self.compiled(HLSL / "centroid_vs.hlsl", "--stage", "vertex"))

    def test_two_loops_may_declare_one_counter(self) -> None:
        self.assertEqual(self.compiled(HLSL / "loop_variable_twice.hlsl").count("OpLoopMerge"), 2)

    def test_what_slang_lacks_is_named(self) -> None:
        gaps = {
            "guarded_include_cycle": "include cycles",
            "increment_counter": "the hidden counter",
            "inout_conversion": "most conversions of an out or inout argument",
            "matrix_select": "the operator ?: on matrices",
            "template": "templates",
            "vector_to_scalar_cast": "HLSL's conversions that drop components",
        }
        text = self.muster("check", *(HLSL / f"{name}.hlsl" for name in gaps), "-j1", status=2)
        for construct in gaps.values():
            self.assertRegex(text, f"fix: Slang, which compiles HLSL here, lacks {re.escape(construct)}.*DXC.*muster spirv-opt")


if __name__ == "__main__":
    unittest.main()
