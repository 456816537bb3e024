#include "passes/transform/link/link_input.hpp"

#include "ir/reader.hpp"

namespace muster {

LinkInput readLinkInput(Module& module, std::span<const uint32_t> words, Input input, LinkInput::Role role,
                        bool fromSource) {
    LinkInput read{.role = role, .fromSource = fromSource, .firstId = static_cast<uint32_t>(module.size())};
    readModule(module, words, std::move(input));
    read.endId = static_cast<uint32_t>(module.size());
    read.version = words[1];
    // The reader has made sure that there is one.
    size_t at = 5;
    while (static_cast<Op>(words[at] & spv::OpCodeMask) != OpMemoryModel) at += words[at] >> spv::WordCountShift;
    read.addressing = static_cast<spv::AddressingModel>(words[at + 1]);
    read.memoryModel = static_cast<spv::MemoryModel>(words[at + 2]);
    return read;
}

} // namespace muster
