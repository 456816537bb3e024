#pragma once

#include "device/script/script.hpp"
#include "passes/execute/execute.hpp"

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace muster::device {

/// Lends a script's buffers to the executor. What a script can't see, which is an image's further mip levels and
/// samples, is kept here from one command to the next, and starts as zeros.
class ReferenceMemory {
public:
    explicit ReferenceMemory(Script& source) : script(source) {}

    /// A dispatch with the pipeline's bindings and push constants. It is valid until a buffer's bytes are replaced.
    execute::Dispatch bind(const Pipeline& pipeline);

private:
    uint32_t lend(std::vector<uint8_t>& bytes);
    execute::ImageBinding bindImage(uint32_t index, const Binding& binding);

    Script& script;
    std::map<std::pair<uint32_t, uint32_t>, std::vector<uint8_t>> hidden; ///< By buffer and mip level.
    std::vector<uint8_t> pushConstants;
    std::map<const uint8_t*, uint32_t> lent;
    execute::Dispatch dispatch;
};

} // namespace muster::device
