#include "ir/facts.hpp"

#include "ir/views.hpp"

namespace muster {

// An import needs no origin, so that field holds its set: no string is compared per instruction.
InstructionSet instructionSetOfImport(const Module& module, Id import) {
    return static_cast<InstructionSet>(module[import].origin);
}

bool isDebugInfoImport(const Module& module, Id import) {
    const InstructionSet set = instructionSetOfImport(module, import);
    return set == InstructionSet::ShaderDebugInfo || set == InstructionSet::OpenClDebugInfo;
}

bool hasDebugInfo(const Module& module) {
    for (const Id import : module.children(Id::Imports))
        if (isDebugInfoImport(module, import)) return true;
    return false;
}

InstructionSet instructionSetOf(const Module& module, Id inst) {
    return isExtended(module.op(inst)) ? instructionSetOfImport(module, view::ExtInst{module, inst}.set())
                                       : InstructionSet::Other;
}

static InstructionSet instructionSetNamed(std::string_view name) {
    if (name == "GLSL.std.450") return InstructionSet::Glsl;
    if (name.starts_with("NonSemantic.Shader.DebugInfo.")) return InstructionSet::ShaderDebugInfo;
    if (name == "OpenCL.DebugInfo.100") return InstructionSet::OpenClDebugInfo;
    return name.starts_with("NonSemantic.") ? InstructionSet::NonSemantic : InstructionSet::Other;
}

Id importInstructionSet(Module& module, std::string_view name) {
    std::vector<Operand> operands;
    appendString(operands, name);
    const Id candidate = module.create(OpExtInstImport, Id::None, operands);
    const Id import = module.internExisting(candidate);
    if (import == candidate) {
        module[import].origin = static_cast<uint32_t>(instructionSetNamed(name));
        module.append(Id::Imports, import);
    }
    return import;
}

GLSLstd450 glslOpcode(const Module& module, Id inst) {
    if (instructionSetOf(module, inst) != InstructionSet::Glsl) return GLSLstd450Bad;
    const uint32_t number = view::ExtInst{module, inst}.number();
    return number < grammar::glslLimit ? static_cast<GLSLstd450>(number) : GLSLstd450Bad;
}

Fact extendedFacts(const Module& module, Id inst) {
    switch (instructionSetOf(module, inst)) {
    case InstructionSet::Glsl: return grammar::glslFacts[glslOpcode(module, inst)];
    case InstructionSet::ShaderDebugInfo:
    case InstructionSet::OpenClDebugInfo: return Fact::DebugInfo;
    case InstructionSet::NonSemantic: return Fact::NonSemantic;
    case InstructionSet::Other: break;
    }
    return Fact::Opaque;
}

std::string_view opcodeName(const Module& module, Id inst) {
    const GLSLstd450 extended = glslOpcode(module, inst);
    return extended != GLSLstd450Bad ? grammar::glslNames[extended] : nameOf(module.op(inst));
}

} // namespace muster
