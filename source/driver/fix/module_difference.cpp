#include "driver/fix/module_difference.hpp"

#include "support/files.hpp"

#include <muster/muster.hpp>

#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp11>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace muster::driver {
namespace {

using spv::Op;

bool isBarrierOpcode(Op opcode) { return opcode == Op::OpControlBarrier || opcode == Op::OpMemoryBarrier; }

std::vector<uint32_t> withoutBarriers(std::span<const uint32_t> words) {
    constexpr size_t headerWords = 5;
    std::vector<uint32_t> kept(words.begin(), words.begin() + headerWords);
    for (auto rest = words.subspan(headerWords); !rest.empty();) {
        const size_t length = std::clamp<size_t>(rest[0] >> 16, 1, rest.size());
        if (!isBarrierOpcode(static_cast<Op>(rest[0] & 0xFFFF)))
            kept.insert(kept.end(), rest.begin(), rest.begin() + std::ssize(rest.first(length)));
        rest = rest.subspan(length);
    }
    return kept;
}

bool isRemark(const spv_parsed_instruction_t& instruction) {
    switch (static_cast<Op>(instruction.opcode)) {
    case Op::OpLine:
    case Op::OpNoLine:
    case Op::OpName:
    case Op::OpMemberName:
    case Op::OpSource:
    case Op::OpSourceContinued:
    case Op::OpModuleProcessed: return true;
    default: return instruction.ext_inst_type == SPV_EXT_INST_TYPE_NONSEMANTIC_SHADER_DEBUGINFO_100;
    }
}

struct ParsedInstruction {
    std::vector<uint32_t> words;
    std::vector<size_t> idPositions;
};

/// The module's words in an order that depends only on what it does. A barrier needs constants, and a front end
/// declares each where it is first used, which shifts all later ids. So ids are numbered as the code comes to them,
/// and each declaration follows, with its decorations, once something has used it.
std::optional<std::vector<uint32_t>> canonicalForm(const std::vector<uint32_t>& words) {
    std::vector<ParsedInstruction> queue;
    std::map<uint32_t, std::vector<ParsedInstruction>> waitingForUse;
    bool isInFunctions = false;
    const auto sort = [&](const spv_parsed_instruction_t& parsed) {
        if (isRemark(parsed)) return SPV_SUCCESS;
        ParsedInstruction instruction{{parsed.words, parsed.words + parsed.num_words}, {}};
        for (const spv_parsed_operand_t& operand : std::span(parsed.operands, parsed.num_operands))
            if (operand.type == SPV_OPERAND_TYPE_ID || operand.type == SPV_OPERAND_TYPE_TYPE_ID ||
                operand.type == SPV_OPERAND_TYPE_RESULT_ID || operand.type == SPV_OPERAND_TYPE_SCOPE_ID ||
                operand.type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID)
                instruction.idPositions.push_back(operand.offset);
        const auto opcode = static_cast<Op>(parsed.opcode);
        isInFunctions |= opcode == Op::OpFunction;
        if (opcode == Op::OpDecorate || opcode == Op::OpMemberDecorate || opcode == Op::OpDecorateString)
            waitingForUse[parsed.words[1]].push_back(std::move(instruction));
        else if (!isInFunctions && parsed.result_id != 0)
            waitingForUse[parsed.result_id].push_back(std::move(instruction));
        else
            queue.push_back(std::move(instruction));
        return SPV_SUCCESS;
    };
    const auto anyHeader = [](spv_endianness_t, const spv_parsed_header_t&) { return SPV_SUCCESS; };
    if (!spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6).Parse(words, anyHeader, sort)) return std::nullopt;

    std::map<uint32_t, uint32_t> numbers;
    std::vector<uint32_t> form;
    for (size_t next = 0; next < queue.size(); ++next) {
        ParsedInstruction instruction = std::move(queue[next]);
        for (const size_t position : instruction.idPositions) {
            uint32_t& id = instruction.words[position];
            const auto [number, isNew] = numbers.emplace(id, static_cast<uint32_t>(numbers.size()));
            if (isNew) queue.insert(queue.end(), waitingForUse[id].begin(), waitingForUse[id].end());
            id = number->second;
        }
        form.insert(form.end(), instruction.words.begin(), instruction.words.end());
    }
    return form;
}

bool haveSameForm(const std::vector<uint32_t>& a, const std::vector<uint32_t>& b) {
    const auto form = canonicalForm(a);
    return form && form == canonicalForm(b);
}

std::vector<uint32_t> optimizedModule(std::span<const uint32_t> words) {
    const Source source{.path = "module.spv", .contents = std::string(asBytes(words))};
    return compile(source, {.level = Level::O2, .check = false, .strip = true}).spirv;
}

} // namespace

bool differsOnlyInBarriers(std::span<const uint32_t> before, std::span<const uint32_t> after) {
    const std::vector<uint32_t> first = withoutBarriers(before);
    const std::vector<uint32_t> second = withoutBarriers(after);
    // Slang drops a repeated load unless a barrier comes between. Our optimizer does the same to both.
    return haveSameForm(first, second) || haveSameForm(optimizedModule(first), optimizedModule(second));
}

} // namespace muster::driver
