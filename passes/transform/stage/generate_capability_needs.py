"""Turns the SPIRV-Headers grammars into the tables behind trim_capabilities.hpp."""

import json
import sys
from pathlib import Path

# The grammar, EXTRA or NeedFinder::addGlobal shows every use of these. Others are needed for reasons that none tells.
CANDIDATES = """
    Geometry GeometryStreams GeometryPointSize Tessellation TessellationPointSize TransformFeedback MultiViewport
    ShaderLayer ShaderViewportIndex ShaderViewportIndexLayerEXT ClipDistance CullDistance DrawParameters MultiView
    DerivativeControl InterpolationFunction SampleRateShading InputAttachment ImageQuery SparseResidency
    DemoteToHelperInvocation StencilExportEXT FragmentBarycentricKHR FragmentFullyCoveredEXT FragmentDensityEXT
    FragmentShadingRateKHR FragmentShaderPixelInterlockEXT FragmentShaderSampleInterlockEXT
    FragmentShaderShadingRateInterlockEXT ComputeDerivativeGroupQuadsKHR ComputeDerivativeGroupLinearKHR
    MeshShadingEXT MeshShadingNV RayTracingKHR RayTracingNV RayQueryKHR RayCullMaskKHR RayTracingPositionFetchKHR
    ShaderInvocationReorderNV GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot GroupNonUniformShuffle
    GroupNonUniformShuffleRelative GroupNonUniformClustered GroupNonUniformQuad ShaderClockKHR CooperativeMatrixKHR
    PhysicalStorageBufferAddresses Int8 Int16 Int64 Float16 Float64 Int64Atomics AtomicFloat16AddEXT AtomicFloat32AddEXT
    AtomicFloat64AddEXT AtomicFloat16MinMaxEXT AtomicFloat32MinMaxEXT AtomicFloat64MinMaxEXT StorageBuffer8BitAccess
    UniformAndStorageBuffer8BitAccess StoragePushConstant8 StorageBuffer16BitAccess UniformAndStorageBuffer16BitAccess
    StoragePushConstant16 StorageInputOutput16 RuntimeDescriptorArray ShaderNonUniform
""".split()
NON_UNIFORM_INDEXING = [
    f"{kind}ArrayNonUniformIndexing"
    for kind in "UniformBuffer SampledImage StorageBuffer StorageImage InputAttachment UniformTexelBuffer StorageTexelBuffer".split()
]
# Needs that the grammar leaves to Vulkan's specification.
EXTRA = {
    ("ExecutionModel", "Geometry"): ["GeometryPointSize"],
    ("ExecutionModel", "TessellationControl"): ["TessellationPointSize"],
    ("ExecutionModel", "TessellationEvaluation"): ["TessellationPointSize"],
    ("Decoration", "NonUniform"): NON_UNIFORM_INDEXING,
}
KINDS = [
    "Opcode",
    "Glsl",
    "BuiltIn",
    "StorageClass",
    "Decoration",
    "ExecutionModel",
    "ExecutionMode",
    "Dim",
    "GroupOperation",
    "Capability",
]


def table(kind: str, name: str, rows: list[str]) -> str:
    body = ",\n".join(rows)
    return f"static constexpr {kind} {name}Rows[] = {{\n{body}}};\nconst std::span<const {kind}> {name} = {name}Rows;\n"


def main(folder: Path, output: Path) -> None:
    core = json.loads((folder / "spirv.core.grammar.json").read_text(encoding="utf-8"))
    glsl = json.loads((folder / "extinst.glsl.std.450.grammar.json").read_text(encoding="utf-8"))
    entries = {kind["kind"]: kind.get("enumerants") for kind in core["operand_kinds"]}
    entries |= {"Opcode": core["instructions"], "Glsl": glsl["instructions"]}

    needs = []
    for kind in KINDS:
        for entry in sorted(entries[kind], key=lambda each: each.get("opcode", each.get("value"))):
            extra = EXTRA.get((kind, entry.get("enumerant")), [])
            for capability in entry.get("capabilities", []) + extra:
                needs.append(
                    f"{{Kind::{kind}, {entry.get('opcode', entry.get('value'))}, spv::Capability::{capability}}}"
                )
    extensions = [
        f'{{spv::Capability::{entry["enumerant"]}, "{extension}"}}'
        for entry in entries["Capability"]
        for extension in entry.get("extensions", [])
    ]
    output.write_text(
        '#include "passes/transform/stage/trim_capabilities.hpp"\nnamespace muster::capability_needs {\n'
        + table("Need", "needs", needs)
        + table("Extension", "extensions", extensions)
        + table("spv::Capability", "candidates", [f"spv::Capability::{name}" for name in CANDIDATES + NON_UNIFORM_INDEXING])
        + "}\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
