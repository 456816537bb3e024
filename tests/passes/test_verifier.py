"""When the Khronos validator runs, and what muster's own verifier stands in for."""

import re
import unittest

from harness import CommandTest, kernel


def module(notes: str = "", declarations: str = "", body: str = "") -> str:
    return f"""; Version: 1.3
        OpCapability Shader\nOpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"\nOpExecutionMode %main LocalSize 8 1 1\n{notes}
        %void = OpTypeVoid\n%signature = OpTypeFunction %void\n%bool = OpTypeBool\n%uint = OpTypeInt 32 0
        %float = OpTypeFloat 32\n%pair = OpTypeVector %uint 2\n%open = OpSpecConstantTrue %bool
        %two = OpConstant %uint 2\n%half = OpConstant %float 0.5\n%twos = OpConstantComposite %pair %two %two
        {declarations}
        %main = OpFunction %void None %signature\n%start = OpLabel\n{body}\nOpReturn\nOpFunctionEnd"""


def branches(levels: int) -> str:
    """Inlines to 10 ** levels branches."""
    functions = ["uint f0(uint a) { if (a > 3u) a += data[a]; return a; }"]
    functions += [f"uint f{i + 1}(uint a) {{ {f'a = f{i}(a); ' * 10}return a; }}" for i in range(levels)]
    return kernel(f"data[0] = f{levels}(data[1]);").replace("void main", "\n".join([*functions, "void main"]))


class Verifier(CommandTest):
    def steps(self, *arguments: str) -> set[str]:
        return {line.split()[-1] for line in self.muster(*arguments, "--time-passes").splitlines() if " ms " in line}

    def test_the_validator_sees_only_the_output(self) -> None:
        self.muster(self.write("a.comp", branches(1)), "-O0", "-o", "a.spv")
        self.assertEqual({step for step in self.steps("a.spv", "-o", "b.spv") if step.startswith("v")}, {"verify-input", "validate"})

    def test_what_the_passes_rely_on_is_refused_even_in_dead_code(self) -> None:
        choice = "OpSelectionMerge %end None\nOpBranchConditional %open %arm %end\n%arm = OpLabel\n"
        for cause, body in (
            ("IAdd", "%x = OpIAdd %uint %two %half"),
            ("out of bounds", "%x = OpCompositeExtract %uint %twos 2"),
            ("cannot be a type", "%x = OpNot %uint %uint"),
            ("has not been defined", "%x = OpNot %uint %y\n%y = OpNot %uint %two"),
            ("does not dominate", f"{choice}%x = OpNot %uint %two\nOpBranch %end\n%end = OpLabel\n%y = OpNot %uint %x"),
            ("number of incoming blocks", f"{choice}OpBranch %end\n%end = OpLabel\n%x = OpPhi %uint %two %arm"),
            ("loop header", "OpBranch %again\n%again = OpLabel\nOpBranchConditional %open %again %end\n%end = OpLabel"),
            ("must be structured", "OpBranchConditional %open %a %b\n%a = OpLabel\nOpReturn\n%b = OpLabel"),
        ):
            for command in (["check"], ["compile", "-O", "-o", "a.spv"]):
                with self.subTest(body, command=command):
                    self.refused("invalid-spirv", cause, *command, self.write("a.spvasm", module(body=body)))

    def test_a_debug_scope_that_names_no_scope_is_refused(self) -> None:
        uses = 'OpExtension "SPV_KHR_non_semantic_info"\n%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"\nOpMemoryModel'
        self.write("a.spvasm", module(body="%scope = OpExtInst %void %debug DebugScope %two %two").replace("OpMemoryModel", uses))
        self.refused("invalid-spirv", "DebugScope", "check", "a.spvasm")

    def test_check_takes_a_layout_on_shared_memory_as_wgpu_writes_it(self) -> None:
        shared = """%row = OpTypeArray %uint %two\n%pointer = OpTypePointer Workgroup %row
            %tile = OpVariable %pointer Workgroup"""
        self.write("a.spvasm", module("OpDecorate %row ArrayStride 4", shared, "%x = OpLoad %row %tile").replace("1.3", "1.5").replace('"main"', '"main" %tile'))
        self.muster("check", "a.spvasm")
        self.refused("invalid-spirv", "10684", "a.spvasm", "-O0", "-o", "a.spv")

    def test_a_debug_line_is_no_value_though_the_validator_takes_it_for_one(self) -> None:
        self.write("a.comp", kernel("uint x = data[0]; data[1] = x;"))
        self.tool("glslang", "-V", "-gV", "a.comp", "-o", "a.spv")
        text = self.muster("a.spv", "-g", "-S", "-o", "-")
        line = re.findall(r"(%\w+) = OpExtInst .* DebugLine ", text)[0]
        self.write("a.spvasm", re.sub(r"(DebugValue %\w+) %\w+", rf"\1 {line}", text))
        self.refused("invalid-spirv", "debug scope or line as a value", "a.spvasm", "-g", "-o", "b.spv")

    def test_a_large_output_is_validated_before_inlining(self) -> None:
        self.write("small.comp", branches(2))
        self.write("large.comp", branches(3))
        self.assertNotIn("validate-before-inlining", self.steps("small.comp", "-o", "a.spv"))
        steps = self.steps("large.comp", "-o", "a.spv")
        self.assertIn("validate-before-inlining", steps)
        self.assertNotIn("validate", steps)
        self.assertIn("validate", self.steps("large.comp", "--validate-large-output", "-o", "b.spv"))
        self.assertEqual(self.read("a.spv"), self.read("b.spv"))

    def test_a_large_output_of_invalid_input_is_still_refused(self) -> None:
        text = self.muster(self.write("large.comp", branches(3)), "-O0", "-S", "-o", "-")
        self.write("large.spvasm", "\n".join(line for line in text.splitlines() if "DescriptorSet" not in line))
        self.refused("invalid-spirv", "DescriptorSet", "large.spvasm", "-o", "a.spv")


if __name__ == "__main__":
    unittest.main()
