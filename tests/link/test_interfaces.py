"""What a shader and a library share, clash over, or need of the entry point."""

import unittest

from linking import LinkTest, glsl, slang

RAYS = "#extension GL_EXT_ray_tracing : require\n"
MESHES = "#extension GL_EXT_mesh_shader : require\n"
SHARED_BLOCKS = "#extension GL_EXT_shared_memory_block : require\n"


class Pair(LinkTest):
    def pair(self, stage: str, mine: str, use: str, theirs: str, value: str) -> tuple[str, ...]:
        """The arguments that link a shader that reads `use` to a library that reads `value`."""
        result = "layout(set = 3, binding = 0) buffer Result { float result; };"
        main = f"float f() {{ return muster_imported(); }}\nvoid main() {{ result = f() + float({use}); }}"
        self.write(f"a.{stage}", glsl(f"{mine}\n{result}\n{main}"))
        self.write(f"lib.{stage}", glsl(f"{theirs}\nfloat f() {{ return float({value}); }}"))
        return f"a.{stage}", "--link", f"lib.{stage}", "--target-env", "vulkan1.2"


class Sharing(Pair):
    def test_what_an_entry_point_has_one_of_is_shared(self) -> None:
        for declaration, storage in (
            ("layout(location = 0) rayPayloadInEXT vec3 v;", "IncomingRayPayloadKHR"),
            ("hitAttributeEXT vec3 v;", "HitAttributeKHR"),
            ("layout(shaderRecordEXT) buffer Record { vec3 v; };", "ShaderRecordBufferKHR"),
        ):
            assembly = self.compiled(*self.pair("rchit", RAYS + declaration, "v.x", RAYS + declaration, "v.y"))
            self.assertEqual(assembly.count(f"OpVariable %_ptr_{storage}"), 1)

    def test_a_block_with_locations_on_its_members_is_shared(self) -> None:
        block = "in Block { layout(location = 0) vec4 a; layout(location = 1) vec4 b; };"
        self.assertEqual(self.compiled(*self.pair("frag", block, "a.x", block, "b.x")).count("OpVariable %_ptr_Input"), 1)

    def test_a_constant_may_also_be_the_workgroup_size(self) -> None:
        constant = "layout(constant_id = 0) const uint n = 64;"
        assembly = self.compiled(*self.pair("comp", f"layout(local_size_x_id = 0) in; {constant}", "n", constant, "n"))
        self.assertEqual(assembly.count('"n"'), 1)

    def test_a_length_may_be_computed_from_a_constant(self) -> None:
        length = "layout(constant_id = 0) const int n = 4;"
        self.write("lib.glsl", glsl(f"{length} float f(float a[n * 2]) {{ return a[1]; }}"))
        stub = "float f(float a[n * 2]) { return muster_imported(); }"
        self.write("a.comp", glsl(f"{length}\n{stub}\nshared float x; void main() {{ float a[n * 2]; a[1] = 7; x = f(a); }}"))
        self.assertEqual(self.compiled("a.comp", "--link", "lib.glsl", "-O0").count("OpSpecConstantOp"), 1)

    def test_arrays_of_open_length_pass(self) -> None:
        length = "layout(constant_id = 0) const int n = 4;"
        stub = "float f(Light lights[n]) { return muster_imported(); }"
        main = "void main() { Light lights[n]; lights[1].x = 7; data[0] = f(lights); }"
        data = "layout(binding = 0) buffer Data { float data[]; };"
        self.write("a.comp", glsl(f"{length} {data} struct Light {{ float x; }};\n{stub}\n{main}"))
        library = f"{length} struct Light {{ float x; }}; float f(Light lights[n]) {{ return lights[1].x; }}"
        self.write("lib.glsl", glsl(library))
        self.expect_results("a.comp", "7", "--link", "lib.glsl")
        self.write("lib.glsl", glsl(library.replace("Light", "Lamp")))
        self.refuses("signature-mismatch", "open length", "a.comp", "--link", "lib.glsl", "--target-env", "vulkan1.0")


class Clashes(Pair):
    def test_blocks_with_other_members_are_not_one(self) -> None:
        tone = "layout(push_constant) uniform Tone { float exposure; } pc;"
        fog = "layout(push_constant) uniform Fog { float density; } pc;"
        self.refuses("binding-clash", "push constants", *self.pair("frag", tone, "pc.exposure", fog, "pc.density"))

    def test_constants_with_other_names_are_not_one(self) -> None:
        shadows, fog = (f"layout(constant_id = 0) const bool {name} = false;" for name in ("shadows", "fog"))
        self.refuses("binding-clash", "specialization constant 0", *self.pair("frag", shadows, "shadows", fog, "fog"))

    def test_blocks_with_other_strides_are_not_one(self) -> None:
        packed, padded = (f"layout(binding = 0, {rules}) buffer W {{ float w[4]; }};" for rules in ("std430", "std140"))
        self.refuses("binding-clash", "binding 0", *self.pair("comp", packed, "w[1]", padded, "w[1]"))

    def test_a_matrix_takes_several_locations(self) -> None:
        arguments = self.pair("frag", "layout(location = 0) in mat4 m;", "m[0].x", "layout(location = 1) in vec4 c;", "c.x")
        self.refuses("binding-clash", "conflicting input location", *arguments)

    def test_shared_blocks_bar_shared_variables(self) -> None:
        arguments = self.pair("comp", SHARED_BLOCKS + "shared S { uint a; };", "atomicAdd(a, 1)", "shared uint b;", "atomicAdd(b, 1)")
        self.refuses("binding-clash", "WorkgroupMemoryExplicitLayoutKHR", *arguments)

    def test_a_control_shader_has_no_single_position(self) -> None:
        arguments = self.pair("tesc", "layout(vertices = 3) out;", "1", "", "1")
        self.write("lib.vert", glsl("float f() { gl_Position = vec4(1); return 1; }"))
        self.refuses("stage-mismatch", "Position", arguments[0], "--link", "lib.vert")


class Needs(Pair):
    def test_a_library_may_write_the_stencil(self) -> None:
        export = "#extension GL_ARB_shader_stencil_export : require"
        self.assertIn("StencilRefReplacingEXT", self.compiled(*self.pair("frag", "", "1", export, "gl_FragStencilRefARB = 3")))

    def test_a_library_may_write_transform_feedback(self) -> None:
        captured = "layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out float c;"
        self.assertIn("%main Xfb", self.compiled(*self.pair("vert", "", "1", captured, "c = 1")))

    def test_a_payload_that_only_the_library_has_is_sent(self) -> None:
        self.write("lib.task", glsl(f"{MESHES}taskPayloadSharedEXT uint payload; void put() {{ payload = 7; }}"))
        main = "void put() { muster_imported(); }\nvoid main() { put(); EmitMeshTasksEXT(1, 1, 1); }"
        self.write("a.task", glsl(f"{MESHES}layout(local_size_x = 1) in;\n{main}"))
        self.assertRegex(self.compiled("a.task", "--link", "lib.task"), "OpEmitMeshTasksEXT .* %payload")

    def test_one_entry_points_derivatives_say_nothing_of_anothers_mode(self) -> None:
        header = "#extension GL_KHR_compute_shader_derivatives : require\n"
        self.write("a.comp", glsl(f"{header}layout(local_size_x = 8, local_size_y = 8, derivative_group_quadsKHR) in; void main() {{}}"))
        self.write("b.frag", glsl("layout(location = 0) out float c; void main() { c = dFdx(gl_FragCoord.x); }"))
        self.assertIn("%main DerivativeGroupQuads", self.compiled("a.comp", "b.frag"))

    def test_unused_code_brings_no_capability(self) -> None:
        names = ("shader_atomic_float", "shader_atomic_int64", "shader_explicit_arithmetic_types", "nonuniform_qualifier")
        theirs = "".join(f"#extension GL_EXT_{name} : require\n" for name in names)
        theirs += """layout(binding = 0) buffer B { float x; uint64_t wide; uint8_t narrow; };
layout(binding = 1) uniform sampler2D textures[];
void unused(int i) { atomicAdd(x, texelFetch(textures[nonuniformEXT(i)], ivec2(0), 0).x); narrow = uint8_t(atomicAdd(wide, 1ul)); }"""
        assembly = self.compiled(*self.pair("comp", "", "1", theirs, "1"))
        self.assertEqual([line.split()[1] for line in assembly.splitlines() if "OpCapability" in line], ["Shader"])

    def test_an_array_of_descriptors_keeps_non_uniform_indexing(self) -> None:
        """Without the capability, an index that differs between subgroups would be undefined."""
        theirs = """#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 1) uniform sampler2D textures[4];
float unused(int i) { return texelFetch(textures[nonuniformEXT(i)], ivec2(0), 0).x; }"""
        arguments = self.pair("comp", "", "1", theirs, "texelFetch(textures[gl_LocalInvocationIndex / 128], ivec2(0), 0).x")
        self.assertIn("SampledImageArrayNonUniformIndexing", self.compiled(*arguments))


class Stubs(LinkTest):
    def test_slang_may_leave_out_the_namespace(self) -> None:
        self.write("lib.glsl", glsl("void f(out float x) { x = 9; }"))
        stub = "using namespace muster; RWStructuredBuffer<float> data; void f(out float x) { imported(); }"
        self.write("a.slang", slang(f'{stub}\n[shader("compute")] [numthreads(1, 1, 1)] void main() {{ f(data[0]); }}'))
        self.expect_results("a.slang", "9", "--link", "lib.glsl")


if __name__ == "__main__":
    unittest.main()
