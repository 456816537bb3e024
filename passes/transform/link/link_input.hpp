#pragma once

#include "ir/module.hpp"

namespace muster {

/// What linking has to know of an input, and a module doesn't keep. They are in the order of `Module::inputs`.
struct LinkInput {
    enum class Role : uint8_t {
        Shader,
        LibraryPart, ///< Its exports are those of the library that is being made.
        Library,     ///< It only serves imports.
    };
    Role role = Role::Shader;
    /// A front end has just made it. As a library it then has an entry point that initializes its globals.
    bool fromSource = false;

    uint32_t version = 0;
    spv::AddressingModel addressing = spv::AddressingModel::Logical;
    spv::MemoryModel memoryModel = spv::MemoryModel::GLSL450;
    uint32_t firstId = 0; ///< Its instructions are those from here to `endId`, or what these resolve to.
    uint32_t endId = 0;
};

/// `readModule`, for a module that will be linked.
LinkInput readLinkInput(Module& module, std::span<const uint32_t> words, Input input, LinkInput::Role role,
                        bool fromSource);

/// Calls `visit(Id)` for each child of a section that the input declares, also if another input declared it first.
template <class Visit>
void forEachDeclaration(const Module& module, const LinkInput& input, Id section, Visit&& visit) {
    for (uint32_t index = input.firstId; index < input.endId; ++index)
        if (const Id id = module.resolve(static_cast<Id>(index)); module.parent(id) == section) visit(id);
}

inline uint32_t inputOf(const Module& module, Id inst) { return module.origin(inst).input; }
inline const std::string& inputPathOf(const Module& module, Id inst) {
    return module.inputs[inputOf(module, inst)].path;
}

} // namespace muster
