"""Libraries, stubs and several inputs in one module."""

import re
import unittest

from harness import EXAMPLES, SOURCE_DIR
from linking import LEVELS, LinkTest, code_by_stage, functions_of, glsl, slang

DATA = "layout(binding = 0) buffer Data { float data[]; };\n"
SLANG_MAIN = '[shader("compute")] [numthreads(1, 1, 1)] void main()'


def caller(stubs: str = "float f(float x)", body: str = "data[0] = f(data[1]);", header: str = "") -> str:
    declarations = "".join(f"{stub} {{ return muster_imported(); }}\n" for stub in stubs.split(";") if stub)
    return glsl(f"{header}\n{DATA}{declarations}void main() {{ {body} }}")


STRIDED_LOCAL = """; Version: 1.4
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %global
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %array ArrayStride 4
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%two = OpConstant %uint 2
%array = OpTypeArray %uint %two
%twos = OpConstantComposite %array %two %two
%local_pointer = OpTypePointer Function %array
%global_pointer = OpTypePointer Private %array
%global = OpVariable %global_pointer Private %twos
%main = OpFunction %void None %signature
%entry = OpLabel
%local = OpVariable %local_pointer Function
%value = OpLoad %array %global
OpStore %local %value
OpReturn
OpFunctionEnd
"""
GLSL_TYPES = "struct Inner { float a[2]; }; struct Item { vec2 v; Inner inner; mat2x3 m; };\n"
SLANG_TYPES = "struct Inner { float a[2]; }; struct Item { float2 v; Inner inner; float2x3 m; };\n"
LIBRARY_BODIES = """
float sum(Item item) { item.v.x += 100; return item.v.x + item.inner.a[1] + item.m[1][2]; }
Item make(float x) { Item item; item.v = vec2(x, x); item.inner.a[0] = 0; item.inner.a[1] = 2 * x; item.m = MATRIX; return item; }
void update(inout Item item, inout float x, out int n, bool twice) { item.v.y += x; x *= twice ? 2 : 1; n = 9; }
float pick(mat2x3 m, float a[3]) { a[0] = 50; return m[0][1] + a[2]; }
float overloaded(float x) { return 1; }
float overloaded(int x) { return 2; }
"""
STUBS = """
float sum(Item item) { return IMPORTED; }
Item make(float x) { IMPORTED; Item none = NO_ITEM; return none; }
void update(inout Item item, inout float x, /* not set here: */ out int n,
            bool twice) { IMPORTED; n = 0; }
float pick(mat2x3 m, float a[3]) { return IMPORTED; }
float overloaded(float x) { return IMPORTED; }
float overloaded(int x) { return IMPORTED; }
int through(inout Item item) { int n; update(item, data[8], n, true); return n; }
"""
CALLS = """{
    Item item = make(data[3]);
    float a[3] = {1, 2, 3};
    data[0] = sum(item);
    data[1] = item.v.x;
    data[2] = through(item);
    data[3] = item.v.y;
    data[4] = pick(item.m, a);
    data[5] = a[0];
    data[6] = overloaded(1.5) + 10 * overloaded(1);
}"""
RESULTS = "115 3 9 11 5 1 21 7 16"


def in_slang(code: str) -> str:
    for old, new in {
        "vec2": "float2",
        "mat2x3": "float2x3",
        "IMPORTED": "muster::imported()",
        "NO_ITEM": "{}",
        "MATRIX": "float2x3(1, 2, 3, 4, 5, 6)",
    }.items():
        code = code.replace(old, new)
    return slang(SLANG_TYPES + code)


def in_glsl(code: str) -> str:
    for old, new in {"IMPORTED": "muster_imported()", " = NO_ITEM": "", "MATRIX": "mat2x3(1, 2, 3, 4, 5, 6)"}.items():
        code = code.replace(old, new)
    return glsl(GLSL_TYPES + code)


class Parameters(LinkTest):
    def test_every_kind_passes_between_the_languages(self) -> None:
        libraries = (
            self.library("lib.slang", in_slang(LIBRARY_BODIES)),
            self.library("lib.glsl", in_glsl(LIBRARY_BODIES), "-O0"),
        )
        self.write("a.comp", in_glsl(f"{DATA}{STUBS}void main() {CALLS}"))
        self.write("a.slang", in_slang(f"RWStructuredBuffer<float> data;{STUBS}{SLANG_MAIN} {CALLS}"))
        for library in libraries:
            for shader in ("a.comp", "a.slang"):
                with self.subTest(library=library, shader=shader):
                    self.expect_results(shader, RESULTS, "--link", library, levels=("-O0", "-O"))

    def test_slang_may_pass_what_lies_in_a_buffer(self) -> None:
        self.write("lib.glsl", glsl("struct Big { float a[8]; }; void add(Big big, inout float x) { x += big.a[2]; }"))
        stub = "namespace engine { [noinline] void add(Big big, inout float x) { muster::imported(); } }"
        self.write(
            "a.slang",
            slang(
                f"struct Big {{ float a[8]; }}; RWStructuredBuffer<Big> data;\n{stub}\n{SLANG_MAIN} {{ engine::add(data[1], data[0].a[1]); }}"
            ),
        )
        self.expect_results("a.slang", "0 11 2", "--link", "lib.glsl", levels=("-O1",))

    def test_a_glsl_library_leaves_the_callers_struct_alone(self) -> None:
        """Plain slangc passes the variable itself, where glslang expects a copy."""
        self.write("lib.glsl", glsl("struct S { float x; }; float f(S s) { s.x += 10; return s.x; }"))
        code = "struct S { float x; }; RWStructuredBuffer<float> data; float f(S s) { return muster::imported(); }\n"
        self.write(
            "a.slang",
            slang(f"{code}float g(S s) {{ return f(s) + f(s); }}\n{SLANG_MAIN} {{ data[0] = g({{ data[1] }}); }}"),
        )
        self.tool("slangc", "a.slang", "-I", SOURCE_DIR / "shaders", "-target", "spirv", "-O0", "-o", "a.spv")
        self.write("a.spvasm", self.tool("spirv-dis", "a.spv"))
        self.expect_results("a.spvasm", "22", "--link", "lib.glsl", levels=("-O0",))
        self.tool("slangc", "a.slang", "-I", SOURCE_DIR / "shaders", "-target", "spirv", "-o", "inlined.spv")
        self.refuses("unknown-callee", "a stub was inlined", "inlined.spv", "--link", "lib.glsl")

    def test_textures_pass_too(self) -> None:
        self.write("lib.slang", "float4 look(Sampler2D t) { return t.SampleLevel(0.5, 0); }")
        self.write("lib.glsl", glsl("vec4 look(sampler2D t) { return textureLod(t, vec2(0.5), 0); }"))
        self.write(
            "a.comp",
            glsl(
                f"{DATA}layout(binding = 1) uniform sampler2D t;\nvec4 look(sampler2D t) {{ muster_imported(); return vec4(0); }}\nvoid main() {{ data[0] = look(t).x; }}"
            ),
        )
        self.write(
            "a.slang",
            slang(
                f"RWStructuredBuffer<float> data; Sampler2D t; float4 look(Sampler2D t) {{ return muster::imported(); }}\n{SLANG_MAIN} {{ data[0] = look(t).x; }}"
            ),
        )
        self.assertIn("OpImageSample", self.compiled("a.comp", "--link", "lib.slang", "-O0"))
        self.assertIn("OpImageSample", self.compiled("a.slang", "--link", "lib.glsl", "-O0"))


class Libraries(LinkTest):
    def test_the_example(self) -> None:
        library = self.library("lighting.slang", (EXAMPLES / "library/lighting.slang").read_text())
        for level in LEVELS[:2]:
            self.passes(EXAMPLES / "library/lighting.amber", "--link", library, level, "--validation")

    def test_libraries_import_from_each_other(self) -> None:
        first = self.library(
            "first.glsl",
            glsl(
                "float g(float x) { return muster_imported(); }\nfloat f(float x) { return g(x) + 1; }\nfloat h(float x) { return x * 3; }"
            ),
        )
        second = self.library(
            "second.slang",
            slang("float h(float x) { return muster::imported(); }\nfloat g(float x) { return h(x) * 5; }"),
        )
        self.assertIn('LinkageAttributes "g" Import', self.tool("spirv-dis", first))
        self.write("a.comp", caller())
        self.expect_results("a.comp", "16", "--link", second, "--link", first)
        self.muster("compile", "--library", first, "--link", second, "-o", "both.spv")
        self.assertEqual(
            re.findall(r'LinkageAttributes "(\w+)" (\w+)', self.tool("spirv-dis", "both.spv")),
            [("f", "Export"), ("h", "Export")],
        )
        self.expect_results("a.comp", "16", "--link", "both.spv", levels=("-O1",))

    def test_only_what_is_reached_is_taken(self) -> None:
        code = """layout(binding = 0) uniform sampler2D picture; layout(constant_id = 4) const int size = 1;
float missing() { return muster_imported(); }
double unreached() { return textureLod(picture, vec2(size), 0).x + missing(); }
float f(float x) { return x; }"""
        unused = self.library(
            "unused.glsl",
            glsl(
                "#extension GL_EXT_shader_16bit_storage : require\nlayout(binding = 0) buffer H { float16_t h; }; float other() { return float(h); }"
            ),
            "--target-env",
            "vulkan1.3",
            "-gVS",
        )
        self.write("a.comp", caller())
        assembly = self.compiled("a.comp", "--link", self.library("lib.glsl", glsl(code)), "--link", unused, "-O0")
        self.assertEqual(len(functions_of(assembly)), 2)
        self.assertNotRegex(assembly, "Float64|picture|SpecId|16Bit|Debug")
        self.assertIn("Version: 1.0", assembly)

    def test_globals_get_their_initial_values(self) -> None:
        self.write("base.glsl", glsl("float start = muster_currentStage() * 2.0; float base() { return start; }"))
        code = "float base() { return muster::imported(); } static float count = 3; static float offset = base() + 1;"
        library = self.library("lib.slang", slang(code + "float f(float x) { count += x; return count + offset; }"))
        self.write("a.comp", caller(body="f(1); data[0] = f(1);"))
        self.expect_results("a.comp", "70", "--link", library, "--link", "base.glsl")

    def test_a_stored_library_keeps_the_order_of_its_initializers(self) -> None:
        self.write("base.glsl", glsl("float seed() { return 20; } float start = seed() + 1; float base() { return start; }"))
        code = "float base() { return muster_imported(); } float twice = base() * 2; float f(float x) { return twice; }"
        self.write("a.comp", caller())
        self.expect_results("a.comp", "42", "--link", self.library("both.glsl", glsl(code), "--link", "base.glsl"))

    def test_a_library_has_no_workgroup_size(self) -> None:
        self.write("lib.slang", "float f(float x) { return WorkgroupSize().x; }")
        self.refuses("unsupported-instruction", "WorkgroupSize()", "--library", "lib.slang")

    def test_a_slang_library_follows_the_layout_and_target_flags(self) -> None:
        code = "cbuffer C { float4x4 m; float3 a; float2 b; } float f() { return m[0][1] + b.x; }"
        default = self.tool("spirv-dis", self.library("lib.slang", code))
        chosen = self.tool(
            "spirv-dis",
            self.library(
                "lib.slang", code, "-fvk-use-scalar-layout", "-matrix-layout-row-major", "--target-env", "vulkan1.1"
            ),
        )
        self.assertRegex(default, r"(?s)Version: 1.5.*RowMajor.*Offset 80")
        self.assertRegex(chosen, r"(?s)Version: 1.3.*ColMajor.*Offset 76")

    def test_spirv_linkage_works_too(self) -> None:
        head = 'OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\nOpDecorate %f LinkageAttributes "f" {0}\nOpDecorate %v LinkageAttributes "v" {0}\n'
        types = "%float = OpTypeFloat 32\n%fn = OpTypeFunction %float %float\n%ptr = OpTypePointer Private %float\n%four = OpConstant %float 4\n"
        f = "%f = OpFunction %float None %fn\n%x = OpFunctionParameter %float\n"
        library = self.library(
            "lib.spvasm",
            f"{head.format('Export')}{types}%v = OpVariable %ptr Private %four\n{f}%l = OpLabel\n%y = OpFMul %float %x %four\nOpReturnValue %y\nOpFunctionEnd",
        )
        self.write(
            "middle.spvasm",
            f"""{head.format("Import")}OpDecorate %g LinkageAttributes "g" Export\n{types}%v = OpVariable %ptr Private\n{f}OpFunctionEnd
%g = OpFunction %float None %fn\n%p = OpFunctionParameter %float\n%l = OpLabel\n%a = OpFunctionCall %float %f %p\n%b = OpLoad %float %v
%c = OpFAdd %float %a %b\nOpReturnValue %c\nOpFunctionEnd""",
        )
        self.write("a.comp", caller("float g(float x)", "data[0] = g(data[2]);"))
        self.expect_results("a.comp", "12", "--link", library, "--link", "middle.spvasm")

    def test_stubs_survive_plain_glslang_and_stripping(self) -> None:
        library = self.library(
            "lib.glsl",
            glsl("float g(float x) { return muster_imported(); } float f(float x) { return g(x); } void main() {}"),
            "--strip",
        )
        self.assertNotIn("OpName", self.tool("spirv-dis", library))
        self.write("other.glsl", glsl("float g(float x) { return x * 123; }"))
        self.write("a.comp", caller().replace("#include", "#extension GL_GOOGLE_include_directive : require\n#include"))
        self.tool("glslang", "-V", f"-I{SOURCE_DIR / 'shaders'}", "a.comp", "-o", "a.spv")
        self.assertIn("%float_123", self.compiled("a.spv", "--link", library, "--link", "other.glsl"))
        self.tool("spirv-opt", "--strip-debug", "a.spv", "-o", "nameless.spv")
        self.refuses("unknown-callee", "has no name", "nameless.spv", "--link", library)


class Resources(LinkTest):
    def test_what_is_declared_alike_merges(self) -> None:
        shared = """#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node; layout(buffer_reference) buffer Node { Node next; float value; };
layout(push_constant) uniform Push { Node first; }; layout(constant_id = 1) const int size = 2;
struct Pair { float a[size]; };"""
        code = "float f(Pair p, Node n) { return data[gl_LocalInvocationIndex] + first.value + p.a[0] + n.next.value; }"
        self.write("lib.glsl", glsl(f"{shared}\n{DATA}{code}"))
        self.write(
            "a.comp",
            caller(
                "float f(Pair p, Node n)", "Pair p; p.a[0] = 1; data[gl_LocalInvocationIndex] = f(p, first);", shared
            ),
        )
        assembly = self.compiled("a.comp", "--link", "lib.glsl", "-O0")
        for word in ("Binding 0", "BuiltIn LocalInvocationIndex", "SpecId 1", '"Pair"', '"Push"', '"Node"'):
            self.assertEqual(assembly.count(word), 1, word)

    def test_both_languages_may_declare_one_buffer(self) -> None:
        self.write("lib.slang", "RWStructuredBuffer<float> data; float f(float x) { data[1] = 40; return data[2]; }")
        self.write("a.comp", caller(body="data[2] = 2; data[0] = f(0); data[0] += data[1];"))
        self.expect_results("a.comp", "42", "--link", "lib.slang")

    def test_other_qualifiers_make_an_alias(self) -> None:
        self.write(
            "lib.glsl", glsl(f"{DATA.replace('buffer', 'readonly buffer')}float f(float x) {{ return data[2]; }}")
        )
        self.write("a.comp", caller(body="data[2] = 5; data[0] = f(0); data[2] = 6; data[1] = f(0);"))
        self.assertEqual(self.compiled("a.comp", "--link", "lib.glsl").count("Aliased"), 2)
        self.expect_results("a.comp", "5 6 6", "--link", "lib.glsl")

    def test_a_clash_names_both(self) -> None:
        header = "layout(push_constant) uniform Mine { float mine; }; layout(constant_id = 3) const int count = 1;"
        self.write("a.comp", caller(body="data[0] = f(mine + count);", header=header))
        for declaration, value, names, slot in (
            (
                "layout(binding = 0) uniform sampler2D noise;",
                "textureLod(noise, vec2(0), 0).x",
                ("Data", "noise"),
                "set 0, binding 0",
            ),
            ("layout(binding = 0) buffer Other { float other[]; };", "other[0]", ("Data", "Other"), "set 0, binding 0"),
            ("layout(binding = 0) buffer Data { uint data[]; };", "data[0]", ("Data", "Data"), "set 0, binding 0"),
            (
                "layout(push_constant) uniform Theirs { vec2 theirs; };",
                "theirs.x",
                ("Mine", "Theirs"),
                "the push constants",
            ),
            ("layout(constant_id = 3) const float gain = 1;", "gain", ("count", "gain"), "specialization constant 3"),
        ):
            self.write("lib.glsl", glsl(f"{declaration} float f(float x) {{ return {value}; }}"))
            cause = f"'{names[0]}' of a.comp and '{names[1]}' of lib.glsl differ, but both use {slot}"
            self.refuses("binding-clash", cause, "a.comp", "--link", "lib.glsl")

    def test_an_arm_of_another_stage_clashes_with_nothing(self) -> None:
        code = "float f(float x) { return muster_currentStage() == 16u ? muster_texture(noise, vec2(x)).x : 3.; }"
        self.write("lib.glsl", glsl("layout(binding = 0) uniform sampler2D noise;" + code))
        self.write("a.comp", caller())
        self.expect_results("a.comp", "3", "--link", "lib.glsl", levels=("-O0",))

    def test_a_library_may_write_the_depth(self) -> None:
        self.write("lib.frag", glsl("float f(float x) { gl_FragDepth = x; return gl_FragCoord.x + gl_PrimitiveID; }"))
        self.write("a.frag", caller(body="data[0] = f(gl_FragCoord.y);"))
        self.assertIn("DepthReplacing", self.compiled("a.frag", "--link", "lib.frag"))

    def test_a_quad_vote_brings_its_modes(self) -> None:
        self.write("lib.slang", "float f(float x) { return QuadAny(x > 0); }")
        self.write("a.frag", caller())
        self.assertRegex(self.compiled("a.frag", "--link", "lib.slang"), "(?s)MaximallyReconverges.*QuadDerivatives")

    def test_each_stage_qualifies_a_built_in_in_its_own_way(self) -> None:
        code = "#extension GL_KHR_shader_subgroup_basic : require\nfloat f(float x) { return gl_SubgroupInvocationID; }"
        self.write("a.vert", caller())
        self.write("a.frag", caller())
        self.write("a.rgen", caller(header="#extension GL_EXT_ray_tracing : require"))
        for library in ("lib.glsl", "lib.frag"):
            self.write(library, glsl(code))
            assembly = self.compiled("a.vert", "a.frag", "a.rgen", "--link", library, "--target-env", "vulkan1.2")
            self.assertEqual([assembly.count(each) for each in ("BuiltIn SubgroupLocal", " Flat", " Volatile")], [3, 1, 1])


class SeveralInputs(LinkTest):
    def kernel(self, name: str, header: str, *flags: str) -> str:
        self.write(f"{name}.comp", caller("", "data[gl_LocalInvocationIndex] = gl_WorkGroupSize.x;", header))
        self.muster("compile", f"{name}.comp", "--entry", name, *flags, "-o", f"{name}.spv")
        return f"{name}.spv"

    def test_each_kernel_keeps_its_workgroup_size(self) -> None:
        first, second = (
            self.kernel("first", "layout(local_size_x = 4) in;"),
            self.kernel("second", "layout(local_size_x = 8) in;"),
        )
        assembly = self.compiled(first, second)
        self.assertRegex(assembly, r"(?s)%first LocalSize 4 1 1.*%second LocalSize 8 1 1")
        self.assertNotIn("BuiltIn WorkgroupSize", assembly)
        tunable = self.kernel("tunable", "layout(local_size_x_id = 0) in;")
        self.assertRegex(
            self.compiled(first, tunable), r"(?s)Version: 1.6.*%first LocalSize 4 1 1.*%tunable LocalSizeId"
        )
        self.refuses("incompatible-inputs", "need Vulkan 1.3", first, tunable, "--target-env", "vulkan1.2")
        self.refuses("duplicate-export", "both have an entry point 'first'", first, "first.comp", "--entry", "first")

    def test_some_features_bar_other_stages_from_the_module(self) -> None:
        self.write("a.vert", glsl("void main() { gl_Position = vec4(1); }"))
        tiles = "#extension GL_QCOM_tile_shading : require\nlayout(non_coherent_attachment_readQCOM) in;"
        self.write("tiles.frag", f"#version 460\n{tiles}\nvoid main() {{}}\n")
        self.refuses("incompatible-inputs", "TileShadingQCOM", "a.vert", "tiles.frag")
        header = "".join(
            f"#extension GL_{name} : require\n"
            for name in ("KHR_memory_scope_semantics", "KHR_cooperative_matrix", "NV_cooperative_matrix2")
        )
        matrix = "coopmat<float, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseAccumulator>"
        body = f"coopMatStore({matrix}(1), data, 0, 16, gl_CooperativeMatrixLayoutRowMajor);"
        self.write("matrix.comp", caller("", body, header + "#pragma use_vulkan_memory_model"))
        self.refuses("incompatible-inputs", "ScopeWorkgroup", "a.vert", "matrix.comp", "--target-env", "vulkan1.3")
        self.write("matrix.comp", caller("", body.replace("Workgroup", "Subgroup"), header + "#pragma use_vulkan_memory_model"))
        self.assertIn("OpMemoryModel Logical Vulkan", self.compiled("a.vert", "matrix.comp"))

    def test_independent_entry_points_may_use_one_binding(self) -> None:
        self.write(
            "a.frag",
            glsl(
                "layout(binding = 0) uniform sampler2D t; layout(location = 0) out vec4 c; void main() { c = texture(t, vec2(0)); }"
            ),
        )
        self.assertEqual(
            list(code_by_stage(self.compiled("a.frag", self.kernel("first", "layout(local_size_x = 4) in;")))),
            ["Fragment", "GLCompute"],
        )

    def test_locals_lose_their_layout_in_a_newer_version(self) -> None:
        self.write("old.spvasm", STRIDED_LOCAL)
        self.write("new.frag", glsl("void main() {}"))
        self.muster("new.frag", "--target-env", "vulkan1.3", "-o", "new.spv")
        assembly = self.compiled("old.spvasm", "new.spv", "-O0")
        self.assertEqual(assembly.count("OpCopyLogical"), 2)

    def test_an_old_sampler_buffer_is_refused_in_spirv_1_6(self) -> None:
        self.write("old.comp", caller("", "data[0] = texelFetch(texels, 0).x;", "layout(binding = 1) uniform samplerBuffer texels;"))
        self.write("new.frag", glsl("void main() {}"))
        self.muster("new.frag", "--target-env", "vulkan1.3", "-o", "new.spv")
        self.refuses("incompatible-inputs", "samplerBuffer", "old.comp", "new.spv")

    def test_the_newest_version_holds(self) -> None:
        library = self.library("lib.glsl", glsl("float f(float x) { return x + 1; }"), "--target-env", "vulkan1.3")
        self.write("a.comp", caller(body="data[0] = f(data.length());"))
        self.assertRegex(self.compiled("a.comp", "--link", library), r"(?s)Version: 1.6.*OpVariable \S+ StorageBuffer")
        self.expect_results("a.comp", "65", "--link", library, levels=("-O0",))
        self.refuses(
            "incompatible-inputs",
            "SPIR-V 1.6, but the target takes SPIR-V 1.3",
            "a.comp",
            "--link",
            library,
            "--target-env",
            "vulkan1.1",
        )

    def test_memory_models_mix_where_one_side_does_not_care(self) -> None:
        vulkan = "#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model\n"
        for shader_header, library_header, model in ((vulkan, "", "Vulkan"), ("", vulkan, "GLSL450")):
            self.write("a.comp", caller(body="barrier(); data[0] = f(1);", header=shader_header))
            self.write("pure.glsl", glsl(library_header + "float f(float x) { return x; }"))
            self.write("sync.glsl", glsl(library_header + "float f(float x) { memoryBarrierShared(); return x; }"))
            self.assertIn(f"OpMemoryModel Logical {model}", self.compiled("a.comp", "--link", "pure.glsl"))
            self.refuses("incompatible-inputs", "memory model", "a.comp", "--link", "sync.glsl")

    def test_buffer_addresses_come_only_with_their_use(self) -> None:
        code = """#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Far { float far; }; layout(push_constant) uniform Push { Far address; };
float f(float x) { return address.far; } float g(float x) { return x; }"""
        self.write("lib.glsl", glsl(code))
        self.write("f.comp", caller())
        self.write("g.comp", caller("float g(float x)", "data[0] = g(1);"))
        self.assertIn("OpMemoryModel PhysicalStorageBuffer64", self.compiled("f.comp", "--link", "lib.glsl"))
        self.assertNotRegex(self.compiled("g.comp", "--link", "lib.glsl"), "(?i)physical")


def module_with(function: str, call: str = "%float %f %one") -> str:
    return f"""OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1\nOpName %f "f"\nOpName %outer "outer"\n%void = OpTypeVoid\n%float = OpTypeFloat 32
%bool = OpTypeBool\n%true = OpConstantTrue %bool\n%one = OpConstant %float 1\n%action = OpTypeFunction %void\n%fn = OpTypeFunction %float %float
%f = OpFunction %float None %fn\n%x = OpFunctionParameter %float\n{function}\nOpFunctionEnd
%outer = OpFunction %void None %action\n%o = OpLabel\n%r = OpFunctionCall {call}\nOpReturn\nOpFunctionEnd
%main = OpFunction %void None %action\n%m = OpLabel\n%c = OpFunctionCall %void %outer\nOpReturn\nOpFunctionEnd"""


class Refusals(LinkTest):
    def test_of_imports(self) -> None:
        self.write(
            "a.comp",
            glsl(
                f"{DATA}float shadow(float x) {{ return muster_imported(); }}\nfloat helper() {{ return shadow(1); }}\nvoid main() {{ data[0] = helper(); }}"
            ),
        )
        for name, code in {
            "near": "float shadows(float x)",
            "ints": "float shadow(int x)",
            "one": "float shadow(float x)",
            "two": "float shadow(const float y)",
        }.items():
            self.write(f"{name}.glsl", glsl(code + " { return 1; }"))
        for rule, cause, libraries in (
            ("unknown-callee", "no library exports 'shadow'", ()),
            ("unknown-callee", "the nearest name is 'shadows'", ("near",)),
            ("signature-mismatch", "ints.glsl exports 'float shadow(int)'", ("ints",)),
            ("duplicate-export", "two.glsl exports 'float shadow(float)'", ("one", "ints", "two")),
        ):
            text = self.refuses(rule, cause, "a.comp", *(f"--link={name}.glsl" for name in libraries))
            self.assertRegex(text, r"(?s)^a.comp:5:.*a.comp:6:.*'main' calls 'helper'")

    def test_of_a_cycle_through_libraries(self) -> None:
        self.write("f.glsl", glsl("float g(float x) { return muster_imported(); } float f(float x) { return g(x); }"))
        self.write("g.glsl", glsl("float f(float x) { return muster_imported(); } float g(float x) { return f(x); }"))
        self.write("a.comp", caller())
        self.refuses("call-cycle", "f -> g -> f", "a.comp", "--link", "f.glsl", "--link", "g.glsl")

    def test_of_calls_in_source(self) -> None:
        cycle = "int a(int x) { return x > 0 ? b(x - 1) : 0; } int b(int x) { return c(x); } int c(int x) { return a(x); }\n"
        for rule, cause, code in (
            ("call-cycle", "b -> c", "int b(int x); int c(int x);" + cycle),
            ("unknown-callee", "a(", "int a(int x);"),
            ("missing-result", "does not return", "int a(int x) { }"),
        ):
            self.write("a.comp", glsl(f"{DATA}{code}\nvoid main() {{ data[0] = a(3); }}"))
            self.refuses(rule, cause, "a.comp")
        self.write("a.slang", f"RWStructuredBuffer<int> data;\n{cycle}{SLANG_MAIN} {{ data[0] = a(data[1]); }}")
        self.assertRegex(self.refuses("call-cycle", "cycle", "a.slang"), r"(\w) -> \w -> \w -> \1")

    def test_of_calls_in_spirv(self) -> None:
        returns = "%l = OpLabel\nOpReturnValue %x"
        for rule, cause, text in (
            ("missing-result", "'f' returns here without its result", module_with("%l = OpLabel\nOpReturn")),
            ("missing-result", "'f' never returns its result", module_with("%l = OpLabel\nOpUnreachable")),
            ("signature-mismatch", "takes 1 arguments, but this call gives 0", module_with(returns, "%float %f")),
            ("signature-mismatch", "argument 1 has another type", module_with(returns, "%float %f %true")),
            ("signature-mismatch", "expects another type", module_with(returns, "%bool %f %one")),
            ("unknown-callee", "'f' has no body", module_with("")),
            ("unknown-callee", "no function", module_with(returns, "%float %one %one")),
        ):
            self.write("a.spvasm", text)
            self.assertIn("'main' calls 'outer'", self.refuses(rule, cause, "a.spvasm"))
        self.write("a.spvasm", module_with(returns, "%float %nowhere %one"))
        self.refuses("unknown-callee", "never defined", "a.spvasm")

    def test_a_function_that_only_discards_is_fine(self) -> None:
        self.write(
            "a.frag",
            glsl("layout(location = 0) out vec4 c; float f() { discard; return 1; } void main() { c = vec4(f()); }"),
        )
        self.assertIn("OpKill", self.compiled("a.frag"))

    def test_of_frozen_values_that_the_shader_could_not_run_with(self) -> None:
        header = "#extension GL_KHR_compute_shader_derivatives : require\nlayout(local_size_x_id = 0, local_size_x = 4, derivative_group_linearKHR) in;"
        self.write("a.comp", caller("", "data[0] = dFdx(data[1]);", header))
        self.refuses("usage", "make the module invalid", "a.comp", "--spec", "0=3", "--target-env", "vulkan1.3")

    def test_of_an_empty_library(self) -> None:
        self.write("lib.glsl", glsl("const float pi = 3.14;"))
        self.refuses("usage", "exports no function", "--library", "lib.glsl")


if __name__ == "__main__":
    unittest.main()
