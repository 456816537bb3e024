#include "frontend/newer_extensions.hpp"

#include <initializer_list>
#include <string_view>

namespace muster::frontend {

std::string hideNewerExtensions(std::string text) {
    const std::initializer_list<std::string_view> names = {
#include "newer_extensions.inc"
    };
    for (const std::string_view name : names) {
        std::string renamed;
        size_t done = 0;
        for (size_t at = 0; (at = text.find(name, done)) != std::string::npos; done = at + name.size())
            renamed.append(text, done, at - done).append(name).append("_without_newer_SPIRV_Headers");
        if (done > 0) text = renamed.append(text, done);
    }
    return text;
}

} // namespace muster::frontend
