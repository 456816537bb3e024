#include "frontend/glsl/emitted_module.hpp"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

namespace muster::frontend {

unsigned oldestSpirvFor(const RawModule& module) {
    constexpr std::pair<std::string_view, unsigned> extensions[] = {{"SPV_EXT_descriptor_heap", 2},
                                                                    {"SPV_KHR_vulkan_memory_model", 3},
                                                                    {"SPV_KHR_workgroup_memory_explicit_layout", 4},
                                                                    {"SPV_NV_shader_invocation_reorder", 4},
                                                                    {"SPV_KHR_ray_query", 4}};
    unsigned oldest = 0;
    for (const RawInstruction& inst : module.instructions) {
        // This capability comes without a check where a shader only reads a subgroup's built-ins.
        if (inst.op == spv::Op::OpCapability && inst.at<spv::Capability>(0) == spv::Capability::GroupNonUniform)
            oldest = std::max(oldest, 3U);
        for (const auto& [name, minor] : extensions)
            if (inst.op == spv::Op::OpExtension && inst.stringAt(0) == name) oldest = std::max(oldest, minor);
    }
    return oldest;
}

bool dropMisplacedNonWritable(RawModule& module) {
    using enum spv::StorageClass;
    std::set<uint32_t> otherBlocks;
    for (const RawInstruction& inst : module.instructions) {
        if (inst.op != spv::Op::OpVariable) continue;
        const auto storage = inst.at<spv::StorageClass>(2);
        if (storage == PushConstant || storage == ShaderRecordBufferKHR || storage == Workgroup)
            otherBlocks.insert(inst.at(1));
    }
    const size_t dropped = std::erase_if(module.instructions, [&](const RawInstruction& inst) {
        return inst.op == spv::Op::OpDecorate && inst.at<spv::Decoration>(1) == spv::Decoration::NonWritable &&
               otherBlocks.contains(inst.at(0));
    });
    return dropped > 0;
}

} // namespace muster::frontend
