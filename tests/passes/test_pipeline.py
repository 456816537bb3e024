"""What the pipeline says when it stops early, and when its output can't be valid."""

import unittest

from harness import CommandTest, kernel

SHADOWS = """[[vk::binding(0)]] Texture2D<float4> nearShadow;
[[vk::binding(1)]] Texture2D<float4> farShadow;
[shader("fragment")]
float4 main(nointerpolation int cascade : CASCADE) : SV_Target {
    Texture2D<float4> cascades[2] = { nearShadow, farShadow };
    return cascades[cascade].Load(int3(0, 0, 0));
}
"""

TEXEL_COUNTER = """[[vk::binding(0)]] RWTexture2D<uint> counts;
struct Counter { RWTexture2D<uint> image; };
void bump(Counter counter) { InterlockedAdd(counter.image[int2(0, 0)], 1); }
[numthreads(1, 1, 1)]
void main() { Counter counter; counter.image = counts; bump(counter); }
"""

CHOICES = """struct Material { Texture2D<float> albedo; float gain; };
[[vk::binding(0)]] Texture2D<float> albedo;
[[vk::binding(1)]] Texture2D<float> levels[4];
[[vk::binding(2)]] RWStructuredBuffer<float> data;
Material pick(bool isBright) {
    if (isBright) { Material bright = { albedo, 2.0 }; return bright; }
    Material dark = { albedo, 0.5 };
    return dark;
}
Texture2D<float> level(bool isNear) {
    if (isNear) return levels[0];
    return levels[3];
}
[numthreads(1, 1, 1)]
void main() {
    Material material = pick(data[0] > 0);
    data[2] = material.gain * material.albedo.Load(int3(0, 0, 0)) + level(data[1] > 0).Load(int3(0, 0, 0));
}
"""


class Pipeline(CommandTest):
    def test_inspect_shows_the_optimized_code_that_is_emitted(self) -> None:
        self.write("asserted.comp", kernel("data[0] = muster_assumeUniform(3u) * 2u;", "#include <muster.glsl>"))
        self.write("plain.comp", kernel("data[0] = 6u;"))
        asserted, plain = (self.muster("inspect", "-O", name).splitlines()[1] for name in ("asserted.comp", "plain.comp"))
        self.assertIn("3 operations", plain)
        self.assertEqual(asserted, plain)

    def test_a_resource_chosen_at_run_time_is_refused_at_its_line(self) -> None:
        self.write("shadows.hlsl", SHADOWS)
        report = self.refused("invalid-spirv", "local array that is indexed at run time", "compile", "shadows.hlsl", "-o", "out.spv")
        self.assertIn("shadows.hlsl:5:", report)

    def test_an_atomic_reaches_the_image_behind_a_copy(self) -> None:
        self.write("counter.hlsl", TEXEL_COUNTER)
        self.muster("glslang", "-V", "-D", "-S", "comp", "-e", "main", "counter.hlsl", "-o", "out.spv")
        self.assertRegex(self.assembly("out.spv"), r"OpImageTexelPointer \S+ %counts ")

    def test_a_choice_moves_from_resources_to_what_differs(self) -> None:
        self.write("choices.hlsl", CHOICES)
        self.muster("glslang", "-V", "-D", "-Od", "-S", "comp", "-e", "main", "choices.hlsl", "-o", "out.spv")
        assembly = self.assembly("out.spv")
        self.assertRegex(assembly, r"OpPhi %float %float_2 \S+ %float_0_5 ")
        self.assertRegex(assembly, r"(?s)(%\w+) = OpPhi %int %int_0 \S+ %int_3 .*OpAccessChain \S+ %levels \1\n")

    def test_a_front_ends_invalid_code_is_shown_at_its_line(self) -> None:
        header = "#extension GL_EXT_spirv_intrinsics : require\nspirv_instruction(id = 129) uint addAsFloats(uint a, uint b);"
        self.write("a.comp", kernel("\ndata[0] = addAsFloats(data[1], data[2]);\n", header))
        self.assertIn("a.comp:7:", self.refused("invalid-spirv", "FAdd", "compile", "a.comp", "-o", "out.spv"))


unittest.main()
