#include "frontend/glsl/parameter_directions.hpp"

#include "support/text.hpp"

#include <spirv/unified1/spirv.hpp11>

#include <map>

namespace muster::frontend {
namespace {

/// For each function, by its mangled name, which parameters are `in`. The listing has, each after a source position:
///
///     Function Definition: shade(f1;vf3; ( global float)
///       Function Parameters:
///         'x' ( in highp float)
std::map<std::string_view, std::vector<bool>> findInputParameters(std::string_view tree) {
    constexpr std::string_view heading = "Function Definition: ";
    std::map<std::string_view, std::vector<bool>> functions;
    std::vector<bool>* parameters = nullptr;
    for (std::string_view line : split(tree, '\n')) {
        if (const size_t at = line.find(heading); at != std::string_view::npos) {
            line.remove_prefix(at + heading.size());
            parameters = &functions[line.substr(0, line.find(' '))];
        } else if (const size_t type = line.find("' ("); parameters != nullptr && type != std::string_view::npos) {
            parameters->push_back(line.substr(type, line.find('{', type) - type).find(" in ") !=
                                  std::string_view::npos);
        } else if (line.find("Function Parameters:") == std::string_view::npos) {
            parameters = nullptr;
        }
    }
    return functions;
}

} // namespace

void markInputParameters(std::string_view tree, std::vector<uint32_t>& words) {
    using enum spv::Op;
    const auto functions = findInputParameters(tree);
    std::map<uint32_t, std::vector<bool>> byId;
    std::vector<uint32_t> decorations;
    size_t firstType = 0;
    uint32_t function = 0;
    size_t position = 0;
    for (size_t at = 5; at < words.size(); at += words[at] >> spv::WordCountShift) {
        const auto op = static_cast<spv::Op>(words[at] & spv::OpCodeMask);
        if (op == OpName) {
            const auto found = functions.find(reinterpret_cast<const char*>(&words[at + 2]));
            if (found != functions.end()) byId[words[at + 1]] = found->second;
        } else if (op >= OpTypeVoid && op <= OpTypeForwardPointer && firstType == 0) {
            firstType = at;
        } else if (op == OpFunction) {
            function = words[at + 2];
            position = 0;
        } else if (op == OpFunctionParameter && position < byId[function].size() && byId[function][position++]) {
            decorations.insert(decorations.end(), {3U << spv::WordCountShift | static_cast<uint32_t>(OpDecorate),
                                                   words[at + 2], static_cast<uint32_t>(spv::Decoration::Restrict)});
        }
    }
    words.insert(words.begin() + static_cast<std::ptrdiff_t>(firstType), decorations.begin(), decorations.end());
}

} // namespace muster::frontend
