#include "frontend/raw_module.hpp"

#include <algorithm>
#include <cstring>

namespace muster::frontend {
namespace {

constexpr size_t rawHeaderSize = 5;

/// Its place in the order of SPIR-V's sections.
int sectionOf(spv::Op op) {
    using enum spv::Op;
    switch (op) {
    case OpCapability: return 0;
    case OpExtension: return 1;
    case OpExtInstImport: return 2;
    case OpMemoryModel:
    case OpSamplerImageAddressingModeNV:
    case OpEntryPoint:
    case OpExecutionMode:
    case OpExecutionModeId: return 3;
    case OpString:
    case OpSource:
    case OpSourceContinued:
    case OpSourceExtension: return 4;
    case OpName:
    case OpMemberName:
    case OpModuleProcessed: return 5;
    case OpDecorate:
    case OpDecorateId:
    case OpDecorateString:
    case OpMemberDecorate:
    case OpMemberDecorateIdEXT:
    case OpMemberDecorateString: return 6;
    case OpFunction: return 8;
    default: return 7;
    }
}

} // namespace

std::string_view RawInstruction::stringAt(size_t index) const {
    if (index >= operands.size()) return {};
    const std::string_view rest(reinterpret_cast<const char*>(&operands[index]), (operands.size() - index) * 4);
    return rest.substr(0, rest.find('\0'));
}

RawInstruction RawInstruction::withString(std::string_view text) const {
    RawInstruction longer = *this;
    longer.operands.resize(operands.size() + text.size() / 4 + 1);
    std::memcpy(&longer.operands[operands.size()], text.data(), text.size());
    return longer;
}

RawModule::RawModule(std::span<const uint32_t> words) : header(rawHeaderSize) {
    std::copy_n(words.begin(), std::min(words.size(), rawHeaderSize), header.begin());
    for (size_t at = rawHeaderSize, length = 0; at < words.size(); at += length) {
        length = words[at] >> spv::WordCountShift;
        if (length == 0 || length > words.size() - at) break;
        const auto operands = words.subspan(at + 1, length - 1);
        instructions.push_back({static_cast<spv::Op>(words[at] & spv::OpCodeMask), {operands.begin(), operands.end()}});
    }
}

std::vector<uint32_t> RawModule::words() const {
    std::vector<uint32_t> all = header;
    for (const RawInstruction& each : instructions) {
        all.push_back(static_cast<uint32_t>(each.operands.size() + 1) << spv::WordCountShift |
                      static_cast<uint32_t>(each.op));
        all.insert(all.end(), each.operands.begin(), each.operands.end());
    }
    return all;
}

void RawModule::declare(RawInstruction instruction) {
    const auto isLater = [&](const RawInstruction& each) { return sectionOf(each.op) > sectionOf(instruction.op); };
    const auto position = std::ranges::find_if(instructions, isLater);
    instructions.insert(position, std::move(instruction));
}

void RawModule::addExtension(std::string_view name) {
    const auto isIt = [&](const RawInstruction& each) {
        return each.op == spv::Op::OpExtension && each.stringAt(0) == name;
    };
    if (std::ranges::none_of(instructions, isIt)) declare(RawInstruction{spv::Op::OpExtension}.withString(name));
}

} // namespace muster::frontend
