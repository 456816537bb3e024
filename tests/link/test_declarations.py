"""A stub and its export may have the same types and mean different things. Then they must not link."""

import unittest

from linking import LinkTest, glsl, slang

DATA = "layout(binding = 0) buffer Data { float data[]; };\n"
SLANG_MAIN = 'RWStructuredBuffer<float> data;\n[shader("compute")] [numthreads(1, 1, 1)] void main()'
DIRECTIONS = ("in", "out", "inout")
ADDRESSES = "#extension GL_EXT_buffer_reference : require\n"


def spirv_mode(capability: int, mode: int, width: int = 32) -> str:
    return f'spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [{capability}], {mode}, {width});\n'


KEEP_NANS = spirv_mode(4466, 4461)
KEEP_DENORMALS = spirv_mode(4464, 4459)
FLUSH_DENORMALS = spirv_mode(4465, 4460)


class Directions(LinkTest):
    def glsl_caller(self, direction: str, name: str) -> str:
        stub = f"void {name}(float a, {direction} float x) {{ muster_imported(); }}"
        self.write("a.comp", glsl(f"{DATA}{stub}\nvoid main() {{ float x = data[1]; {name}(2, x); data[0] = x; }}"))
        return "a.comp"

    def test_every_pair_with_stored_libraries(self) -> None:
        code = "".join(f"void with_{each}(float a, {each} float x) {{ x = a; }}\n" for each in DIRECTIONS)
        libraries = (self.library("lib.glsl", glsl(code), "--strip"), self.library("lib.slang", code, "-O"))
        for library in libraries:
            for declared in DIRECTIONS:
                for exported in DIRECTIONS:
                    with self.subTest(library=library, declared=declared, exported=exported):
                        arguments = (self.glsl_caller(declared, f"with_{exported}"), "--link", library)
                        if declared == exported:
                            self.assertNotIn("GOOGLE_user_type", self.compiled(*arguments))
                        else:
                            cause = f"parameter 2 is '{declared}' in the stub, but '{exported}' in the library"
                            self.refuses("signature-mismatch", cause, *arguments)

    def test_a_slang_stub_and_the_import_of_a_stored_library(self) -> None:
        self.write("lib.glsl", glsl("struct S { float a, b; }; void f(inout S s) { s.a += 1; }"))
        stub = "struct S { float a, b; }; void f(S s) { muster::imported(); }\n"
        self.write("a.slang", slang(f"{stub}{SLANG_MAIN} {{ S s = {{ data[1], 2 }}; f(s); data[0] = s.a; }}"))
        self.refuses("signature-mismatch", "'in' in the stub, but 'inout'", "a.slang", "--link", "lib.glsl")
        middle = self.library("middle.slang", slang(stub + "float g(float x) { S s = { x, 2 }; f(s); return s.a; }"))
        self.write("a.comp", glsl(f"{DATA}float g(float x) {{ return muster_imported(); }} void main() {{ data[0] = g(1); }}"))
        self.refuses("signature-mismatch", "'in' in the stub, but 'inout'", "a.comp", "--link", middle, "--link", "lib.glsl")

    def test_overloads_and_macros_are_read_as_the_compiler_reads_them(self) -> None:
        self.write("lib.glsl", glsl("void f(out int x) { x = 1; } void f(inout vec2 x) { x *= 3; }"))
        stubs = """#define BOTH in out
#if 0
void f(vec2 x) { muster_imported(); }
#endif
void f(out int x) { muster_imported(); } void f(/* out */ BOTH vec2 x) { muster_imported(); }"""
        self.write("a.comp", glsl(f"{DATA}{stubs}\nvoid main() {{ vec2 x = vec2(data[2]); f(x); data[0] = x.x; }}"))
        self.expect_results("a.comp", "6", "--link", "lib.glsl", levels=("-O1",))


class Members(LinkTest):
    def caller(self, declarations: str, parameter: str = "S s", argument: str = "s") -> str:
        stub = f"float f({parameter}) {{ return muster_imported(); }}"
        self.write("a.comp", glsl(f"{ADDRESSES}{DATA}{declarations}\n{stub}\nvoid main() {{ data[0] = f({argument}); }}"))
        return "a.comp"

    def test_one_name_in_two_places_is_refused_at_any_depth(self) -> None:
        code = "struct P { float hi; float lo; }; struct S { P p[2]; }; float f(S s) { return s.p[0].hi; }"
        stripped = self.library("lib.glsl", glsl(code), "--strip")
        self.assertNotIn("hi", self.tool("spirv-dis", stripped))
        for library in ("lib.glsl", stripped, self.library("lib.slang", code)):
            swapped = self.caller("struct P { float lo; float hi; }; struct S { P p[2]; }; S s;")
            self.refuses("signature-mismatch", "member 'lo' of 'P' is at position 1", swapped, "--link", library)
            self.compiled(self.caller("struct Q { float a; float b; }; struct S { Q q[2]; }; S s;"), "--link", library)

    def test_what_an_address_points_to_must_agree(self) -> None:
        library = self.library("lib.slang", "struct Item { float3 at; float mass; }; float f(Item* p) { return p[1].mass; }")
        for members, block, cause in (
            ("vec3 at; float mass;", "Item items[];", ""),
            ("vec3 at; float mass;", "vec3 at; float mass;", ""),
            ("float mass; vec3 at;", "Item items[];", "elements in memory are 32 bytes apart on one side, and 16"),
            ("vec3 at; uint mass;", "Item items[];", "holds 'uint' on one side, and 'float'"),
            ("float unused;", "float mass; float other;", "member 'mass' of 'Far' is at offset 0 on one side, and 12"),
        ):
            declarations = f"struct Item {{ {members} }}; layout(buffer_reference) buffer Far {{ {block} }};"
            shader = self.caller(declarations + "layout(push_constant) uniform Push { Far far; };", "Far p", "far")
            if cause:
                self.refuses("signature-mismatch", cause, shader, "--link", library)
            else:
                self.compiled(shader, "--link", library)

    def test_a_resource_with_its_members_in_another_order_clashes(self) -> None:
        for qualifiers in ("layout(binding = 1) uniform", "layout(push_constant) uniform"):
            self.write("lib.glsl", glsl(f"{qualifiers} U {{ float hi; float lo; }}; float f(float x) {{ return hi; }}"))
            shader = self.caller(f"{qualifiers} U {{ float lo; float hi; }};", "float x", "lo")
            self.refuses("binding-clash", "same order", shader, "--link", "lib.glsl")


class Modes(LinkTest):
    def caller(self, name: str, header: str = "", callee: str = "f") -> str:
        stub = f"float {callee}(float x) {{ return muster_imported(); }}"
        self.write(name, glsl(f"{header}{DATA}{stub}\nvoid main() {{ data[0] = {callee}(data[1]); }}"))
        return name

    def test_float_controls_go_to_the_entry_points_that_reach_them(self) -> None:
        strict = self.library("strict.glsl", glsl(KEEP_NANS + "float f(float x) { return isnan(x) ? 1 : 0; }"), "-O")
        self.assertIn("SignedZeroInfNanPreserve 32", self.compiled(self.caller("a.comp"), "--link", "strict.glsl"))
        code = "float f(float x) { return muster_imported(); } float g(float x) { return f(x); } float h(float x) { return x; }"
        both = self.library("both.glsl", glsl(code), "--link", strict, "--strip")
        self.assertIn("SignedZeroInfNanPreserve 32", self.compiled(self.caller("a.vert", callee="g"), "--link", both))
        self.assertNotIn("NanPreserve 32", self.compiled(self.caller("a.vert", callee="h"), "--link", both))

    def test_a_conflict_is_refused(self) -> None:
        library = self.library("lib.slang", "float f(float x) { return x * x; }", "-denorm-mode-fp32", "preserve")
        shader = self.caller("a.comp", FLUSH_DENORMALS)
        self.refuses("incompatible-inputs", "DenormPreserve 32, but entry point 'main' runs under DenormFlushToZero 32", shader, "--link", library)
        assembly = self.compiled(self.caller("a.comp", KEEP_DENORMALS + spirv_mode(4465, 4460, 16)), "--link", library)
        self.assertEqual(assembly.count("DenormPreserve 32"), 1)

    def test_early_tests_hold_in_the_fragment_stage_alone(self) -> None:
        library = self.library("lib.frag", glsl("layout(early_fragment_tests) in; float f(float x) { return x; }"))
        self.assertIn("EarlyFragmentTests", self.compiled(self.caller("a.frag"), "--link", library))
        self.assertNotIn("EarlyFragmentTests", self.compiled(self.caller("a.comp"), "--link", library))


if __name__ == "__main__":
    unittest.main()
