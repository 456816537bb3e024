#include "frontend/slang/repairs.hpp"

#include "frontend/raw_module.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

namespace muster::frontend {
namespace {

std::span<const uint32_t> listedVariables(const RawInstruction& entryPoint) {
    constexpr size_t nameAt = 2;
    return std::span(entryPoint.operands).subspan(nameAt + entryPoint.stringAt(nameAt).size() / 4 + 1);
}

bool isInterpolation(spv::Decoration decoration) {
    using enum spv::Decoration;
    return decoration == Flat || decoration == NoPerspective || decoration == Centroid || decoration == Sample;
}

} // namespace

void repairSlangModule(std::vector<uint32_t>& words) {
    using spv::ExecutionModel, spv::Op, spv::StorageClass;
    RawModule module(words);
    std::map<uint32_t, StorageClass> storageOfVariable;
    for (const RawInstruction& each : module.instructions)
        if (each.op == Op::OpVariable) storageOfVariable[each.at(1)] = each.at<StorageClass>(2);

    std::set<uint32_t> domainShaders;
    std::map<uint32_t, bool> isInterpolated; // In any entry point that lists it.
    for (const RawInstruction& each : module.instructions) {
        if (each.op != Op::OpEntryPoint) continue;
        const auto model = each.at<ExecutionModel>(0);
        if (model == ExecutionModel::TessellationEvaluation) domainShaders.insert(each.at(1));
        for (const uint32_t variable : listedVariables(each))
            isInterpolated[variable] |= storageOfVariable[variable] == StorageClass::Input
                                            ? model != ExecutionModel::Vertex
                                            : model != ExecutionModel::Fragment;
    }
    std::erase_if(module.instructions, [&](const RawInstruction& each) {
        if (each.op == Op::OpDecorate && isInterpolation(each.at<spv::Decoration>(1)))
            return isInterpolated.contains(each.at(0)) && !isInterpolated[each.at(0)];
        return each.op == Op::OpExecutionMode && domainShaders.contains(each.at(0)) &&
               each.at<spv::ExecutionMode>(1) == spv::ExecutionMode::SpacingEqual;
    });
    words = module.words();
}

void listUnusedResources(std::vector<uint32_t>& words) {
    RawModule module(words);
    if (module.version() < 0x10400) return;
    std::set<uint32_t> resources;
    for (const RawInstruction& each : module.instructions)
        if (each.op == spv::Op::OpDecorate && each.at<spv::Decoration>(1) == spv::Decoration::Binding)
            resources.insert(each.at(0));
    for (RawInstruction& each : module.instructions) {
        if (each.op != spv::Op::OpEntryPoint) continue;
        for (const uint32_t resource : resources)
            if (std::ranges::count(listedVariables(each), resource) == 0) each.operands.push_back(resource);
    }
    words = module.words();
}

} // namespace muster::frontend
