#include "device/run/reflection.hpp"

#include <spirv/unified1/spirv.hpp11>

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <unordered_map>

namespace muster::device {
namespace {

using spv::Op;

constexpr uint32_t firstMusterSpecId = 1398030663;
constexpr uint32_t musterSpecIds = 3;

struct RawInstruction {
    Op op = Op::OpNop;
    std::span<const uint32_t> operands{};

    uint32_t operator[](size_t index) const { return index < operands.size() ? operands[index] : 0; }
    std::string textAt(size_t index) const {
        const auto rest = operands.subspan(std::min(index, operands.size()));
        const std::string_view bytes(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
        return std::string(bytes.substr(0, bytes.find('\0')));
    }
};

struct Reflector {
    Stage stage;
    std::string_view entry;
    Reflection result{};
    uint32_t entryFunction = 0;
    uint32_t currentFunction = 0;
    std::unordered_map<uint32_t, RawInstruction> definitions{};
    std::unordered_map<uint32_t, std::vector<uint32_t>> references{}; ///< A function's callees and pointers.
    std::map<uint32_t, UsedBinding> places{};
    std::set<uint32_t> bufferBlocks{};

    void decorate(const RawInstruction& instruction) {
        switch (static_cast<spv::Decoration>(instruction[1])) {
        case spv::Decoration::DescriptorSet: places[instruction[0]].set = instruction[2]; break;
        case spv::Decoration::Binding: places[instruction[0]].binding = instruction[2]; break;
        case spv::Decoration::BufferBlock: bufferBlocks.insert(instruction[0]); break;
        case spv::Decoration::SpecId: result.usesMusterApi |= instruction[2] - firstMusterSpecId < musterSpecIds; break;
        default: break;
        }
    }

    void read(const RawInstruction& instruction) {
        switch (instruction.op) {
        case Op::OpCapability: result.capabilities.push_back(instruction[0]); break;
        case Op::OpExtension: result.extensions.push_back(instruction.textAt(0)); break;
        case Op::OpEntryPoint:
            // The first six execution models are in the order of the stages' bits.
            if (instruction[0] == uint32_t(std::countr_zero(uint32_t(stage))) && instruction.textAt(2) == entry)
                entryFunction = instruction[1];
            break;
        case Op::OpDecorate: decorate(instruction); break;
        case Op::OpTypeImage:
        case Op::OpTypeSampler:
        case Op::OpTypeSampledImage:
        case Op::OpTypeArray:
        case Op::OpTypeRuntimeArray:
        case Op::OpTypeStruct:
        case Op::OpTypePointer: definitions[instruction[0]] = instruction; break;
        case Op::OpConstant:
        case Op::OpVariable:
            if (currentFunction == 0) definitions[instruction[1]] = instruction;
            break;
        case Op::OpFunction: currentFunction = instruction[1]; break;
        case Op::OpStore: references[currentFunction].push_back(instruction[0]); break;
        case Op::OpCopyMemory:
        case Op::OpFunctionCall:
            for (const uint32_t id : instruction.operands.first(instruction.op == Op::OpCopyMemory
                                                                    ? std::min<size_t>(2, instruction.operands.size())
                                                                    : instruction.operands.size()))
                references[currentFunction].push_back(id);
            break;
        case Op::OpLoad:
        case Op::OpAccessChain:
        case Op::OpInBoundsAccessChain:
        case Op::OpArrayLength:
        case Op::OpImageTexelPointer: references[currentFunction].push_back(instruction[2]); break;
        default: break;
        }
    }

    std::optional<VkDescriptorType> descriptorType(RawInstruction type, spv::StorageClass storage) {
        const bool combined = type.op == Op::OpTypeSampledImage;
        if (combined) type = definitions[type[1]];
        if (type.op == Op::OpTypeSampler) return VK_DESCRIPTOR_TYPE_SAMPLER;
        if (type.op == Op::OpTypeStruct)
            return storage == spv::StorageClass::StorageBuffer || bufferBlocks.contains(type[0])
                       ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                       : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
        if (type.op != Op::OpTypeImage || type[2] == uint32_t(spv::Dim::SubpassData)) return std::nullopt;
        const bool sampled = type[6] == 1;
        if (type[2] == uint32_t(spv::Dim::Buffer))
            return sampled ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
        if (combined) return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        return sampled ? VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    }

    void use(uint32_t id) {
        const RawInstruction variable = definitions[id];
        if (variable.op != Op::OpVariable) return;
        const auto storage = static_cast<spv::StorageClass>(variable[2]);
        result.usesPushConstants |= storage == spv::StorageClass::PushConstant;
        if (!places.contains(id)) return;
        UsedBinding binding = places[id];
        RawInstruction type = definitions[definitions[variable[0]][2]];
        if (type.op == Op::OpTypeArray) binding.count = std::max(1U, definitions[type[2]][2]);
        if (type.op == Op::OpTypeArray || type.op == Op::OpTypeRuntimeArray) type = definitions[type[1]];
        binding.type = descriptorType(type, storage);
        result.bindings.push_back(binding);
    }
};

} // namespace

Reflection reflect(std::span<const uint32_t> words, Stage stage, std::string_view entry) {
    constexpr size_t headerWords = 5;
    if (words.size() < headerWords) return {};
    Reflector reflector{stage, entry};
    reflector.result.minorVersion = words[1] >> 8 & 0xff;
    for (words = words.subspan(headerWords); !words.empty();) {
        const size_t length = std::clamp<size_t>(words[0] >> 16, 1, words.size());
        reflector.read({static_cast<Op>(words[0] & 0xffff), words.subspan(1, length - 1)});
        words = words.subspan(length);
    }
    reflector.result.hasEntryPoint = reflector.entryFunction != 0;

    std::set<uint32_t> reached{reflector.entryFunction};
    for (std::vector<uint32_t> pending{reflector.entryFunction}; !pending.empty();) {
        const uint32_t id = pending.back();
        pending.pop_back();
        reflector.use(id);
        for (const uint32_t next : reflector.references[id])
            if (reached.insert(next).second) pending.push_back(next);
    }
    return std::move(reflector.result);
}

} // namespace muster::device
