// What a stage takes the bytes of a block for.
#pragma once

#include "passes/analysis/interface/interface.hpp"
#include "passes/check/pipeline/stages.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace muster {

/// A member that is no struct and holds none. A matrix counts as an array of vectors, and of an array of structs only
/// the first element is listed. So the wrappers that Slang and DXC put around both make no difference.
struct BlockField {
    std::string declaration; ///< Such as "float4x4 camera.view".
    uint64_t offset = 0;
    uint64_t end = 0;
    std::vector<uint64_t> strides{}; ///< Of all the arrays around it.
    bool isFloat = false;
    uint32_t width = 0;
    uint32_t components = 1;
};

/// The fields that the stage uses. A declaration that is out of date where nothing reads it does no harm.
std::vector<BlockField> usedFields(const PipelineStage& stage, const InterfaceVariable& block);

/// Whether two fields share bytes, and read them differently.
bool conflict(const BlockField& a, const BlockField& b);

} // namespace muster
