#include "frontend/glsl/reflection.hpp"

#include <fmt/format.h>

#include <string_view>

namespace muster::frontend {
namespace {

struct ReflectedKind {
    std::string_view title;
    int (glslang::TProgram::*count)() const;
    const glslang::TObjectReflection& (glslang::TProgram::*object)(int) const;
};

std::string describeObject(const glslang::TObjectReflection& object) {
    std::string line = fmt::format("{}: offset {}, type {:x}, size {}, index {}, binding {}, stages {}", object.name,
                                   object.offset, static_cast<unsigned>(object.glDefineType), object.size, object.index,
                                   object.getBinding(), static_cast<unsigned>(object.stages));
    const auto addUnless = [&](int absent, std::string_view label, int value) {
        if (value != absent) line += fmt::format(", {} {}", label, value);
    };
    addUnless(-1, "counter", object.counterIndex);
    addUnless(-1, "numMembers", object.numMembers);
    addUnless(0, "arrayStride", object.arrayStride);
    addUnless(0, "topLevelArrayStride", object.topLevelArrayStride);
    return line + "\n";
}

} // namespace

std::string describeReflection(glslang::TProgram& program, int options) {
    using glslang::TProgram;
    constexpr ReflectedKind kinds[] = {
        {"Uniform", &TProgram::getNumUniformVariables, &TProgram::getUniform},
        {"Uniform block", &TProgram::getNumUniformBlocks, &TProgram::getUniformBlock},
        {"Buffer variable", &TProgram::getNumBufferVariables, &TProgram::getBufferVariable},
        {"Buffer block", &TProgram::getNumBufferBlocks, &TProgram::getBufferBlock},
        {"Pipeline input", &TProgram::getNumPipeInputs, &TProgram::getPipeInput},
        {"Pipeline output", &TProgram::getNumPipeOutputs, &TProgram::getPipeOutput}};
    program.buildReflection(options);
    std::string text;
    for (const auto& [title, count, object] : kinds) {
        text += fmt::format("{} reflection:\n", title);
        for (int index = 0; index < (program.*count)(); ++index) text += describeObject((program.*object)(index));
        text += "\n";
    }
    if (program.getLocalSize(0) <= 1) return text;
    for (int axis = 0; axis < 3; ++axis)
        if (program.getLocalSize(axis) > 1)
            text += fmt::format("Local size {}: {}\n", "XYZ"[axis], program.getLocalSize(axis));
    return text + "\n";
}

} // namespace muster::frontend
