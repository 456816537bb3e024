// A glance at a module that glslang or the assembler has just made, before the reader turns it into IR.
#pragma once

#include <spirv/unified1/spirv.hpp11>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace muster::frontend {

constexpr size_t headerWordCount = 5;

struct InstructionWords {
    spv::Op op;
    std::span<const uint32_t> operands; ///< The result type and the result count too.

    template <class T = uint32_t>
    T at(size_t index) const {
        return static_cast<T>(index < operands.size() ? operands[index] : 0);
    }
    std::string_view stringAt(size_t index) const {
        if (index >= operands.size()) return {};
        const std::string_view rest(reinterpret_cast<const char*>(&operands[index]), (operands.size() - index) * 4);
        return rest.substr(0, rest.find('\0'));
    }
};

/// The instructions before the first function, or before the first whose length is wrong.
inline std::vector<InstructionWords> declarationsOf(std::span<const uint32_t> words) {
    std::vector<InstructionWords> declarations;
    for (size_t at = headerWordCount, length = 0; at < words.size(); at += length) {
        const auto op = static_cast<spv::Op>(words[at] & spv::OpCodeMask);
        length = words[at] >> spv::WordCountShift;
        if (op == spv::Op::OpFunction || length == 0 || length > words.size() - at) break;
        declarations.push_back({op, words.subspan(at + 1, length - 1)});
    }
    return declarations;
}

} // namespace muster::frontend
