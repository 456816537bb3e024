"""What the tests of stages, libraries and debug information share."""

import re
from pathlib import Path

from harness import Argument, CommandTest

CASES = Path(__file__).resolve().parent / "cases"
LEVELS = ("-O0", "-O1", "-O")
API = "#include <muster.glsl>\n"


def glsl(code: str, version: int = 460) -> str:
    return f"#version {version}\n{API}{code}\n"


def slang(code: str) -> str:
    return f"import muster;\n{code}\n"


def functions_of(assembly: str) -> dict[str, str]:
    return {found[1]: found[0] for found in re.finditer(r"%(\w+) = OpFunction .*?OpFunctionEnd", assembly, re.S)}


def code_by_stage(assembly: str) -> dict[str, str]:
    """For each execution model, its entry point's declaration, modes and every function that it reaches."""
    functions = functions_of(assembly)
    code = {}
    for declaration in re.finditer(r"OpEntryPoint (\w+) %(\w+) .*", assembly):
        reached = [declaration[2]]
        for name in reached:
            reached += set(re.findall(r"OpFunctionCall %\w+ %(\w+)", functions[name])) - set(reached)
        modes = re.findall(rf"OpExecutionMode\w* %{declaration[2]} .*", assembly)
        code[declaration[1]] = "\n".join([declaration[0], *modes, *(functions[name] for name in reached)])
    return code


class LinkTest(CommandTest):
    def compiled(self, *arguments: Argument) -> str:
        """The validated output's assembly, which must have no trace of the markers or of linking."""
        self.muster("compile", *arguments, "-o", "out.spv")
        assembly = self.assembly("out.spv")
        self.assertNotRegex(assembly, r"SpecId 139803066|%muster_\w+Marker|Linkage")
        return assembly

    def library(self, name: str, source: str, *flags: Argument) -> str:
        self.write(name, source)
        self.muster("compile", "--library", name, *flags, "-o", f"{name}.spv")
        self.tool("spirv-val", f"{name}.spv")
        return f"{name}.spv"

    def refuses(self, rule: str, cause: str, *arguments: Argument) -> str:
        return self.refused(rule, cause, "compile", *arguments, "-o", "out.spv")

    def expect_results(
        self, shader: str, values: str, *flags: Argument, levels: tuple[str, ...] = ("-O0", "-O")
    ) -> None:
        """Runs one workgroup on lavapipe, with the floats 0, 1, 2, … at binding 0."""
        language = {".comp": "GLSL", ".slang": "SLANG", ".spvasm": "SPIRV-ASM"}[Path(shader).suffix]
        script = f"""#!amber
SHADER compute kernel {language} FILE {shader}
BUFFER data DATA_TYPE float SIZE 64 SERIES_FROM 0 INC_BY 1
PIPELINE compute pipeline
  ATTACH kernel
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline 1 1 1
EXPECT data IDX 0 EQ {values}
"""
        self.write("run.amber", script)
        for level in levels:
            self.passes("run.amber", level, *flags)

    def passes(self, *arguments: Argument) -> None:
        self.assertIn(" 0 failed, 0 skipped", self.muster("test", *arguments, "--device", "lavapipe"))
