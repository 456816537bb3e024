"""`muster spirv-opt` beside the real spirv-opt, on the lines of spirv-opt.txt."""

import unittest

from differential import Differential, real_tool


class SpirvOpt(Differential):
    tool_name = "spirv-opt"

    def setUp(self) -> None:
        super().setUp()
        for line in (
            "-g constants.comp -o constants.spv",
            "unused.frag -o unused.spv",
            "--target-env vulkan1.2 unused_buffer.comp -o buffers.spv",
            "-gVS printf.comp -o printf.spv",
            "-Od -D -S frag -e main -fhlsl_functionality1 handles.hlsl -o handles.spv",
        ):
            self.execute(real_tool("glslang"), "-V", *line.split())
        self.execute(real_tool("spirv-as"), "--target-env", "spv1.3", "before_legalization.spvasm", "-o", "pointers.spv")

    def test_every_line_agrees(self) -> None:
        self.assert_every_line_agrees()

    def test_the_comparison_sees_what_flags_change(self) -> None:
        flags = ["", "-O", "-O --preserve-bindings", "-O --preserve-interface", "--freeze-spec-const", "--strip-debug", "--set-spec-const-default-value 4:9"]
        outcomes = [self.outcome([real_tool("spirv-opt")], f"{each} unused.spv -o out.spv")[:2] for each in flags]
        self.assertEqual(len({tuple(self.facts(*outcome)) for outcome in outcomes}), len(flags))

    def test_every_flag_is_covered(self) -> None:
        self.assert_every_flag_is_covered()


unittest.main()
