// A module as a list of instructions, for small changes that must leave every other word and every id as it is.
#pragma once

#include <spirv/unified1/spirv.hpp11>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace muster::frontend {

struct RawInstruction {
    spv::Op op;
    std::vector<uint32_t> operands{}; ///< The result type and the result count too.

    template <class T = uint32_t>
    T at(size_t index) const {
        return static_cast<T>(index < operands.size() ? operands[index] : 0);
    }
    std::string_view stringAt(size_t index) const;
    /// Appends a literal string.
    RawInstruction withString(std::string_view text) const;
};

class RawModule {
public:
    /// The words must come from a compiler. Whatever follows an instruction of a wrong length is lost.
    explicit RawModule(std::span<const uint32_t> words);
    std::vector<uint32_t> words() const;

    uint32_t version() const { return header[1]; }
    uint32_t newId() { return header[3]++; }
    /// Puts it at the end of the section that SPIR-V keeps for its kind. For types, constants and other globals,
    /// that is before the first function.
    void declare(RawInstruction instruction);
    void addExtension(std::string_view name);

    std::vector<RawInstruction> instructions;

private:
    std::vector<uint32_t> header;
};

} // namespace muster::frontend
