#include "device/registry/registry.hpp"

#include <algorithm>

namespace muster::device::registry {

std::vector<const Flag*> flagsNamed(std::string_view name) {
    const size_t dot = name.find('.');
    const std::string_view member = dot == std::string_view::npos ? name : name.substr(dot + 1);
    std::vector<const Flag*> found;
    for (const Flag& flag : flags)
        if (flag.name == name || flag.name == member) found.push_back(&flag);
    // Scripts abbreviate structures freely, so the name before the dot only settles ties between vendors.
    const auto isMeant = [&](const Flag* flag) {
        return structureOf(*flag).name.find(name.substr(0, dot)) != std::string_view::npos;
    };
    if (std::any_of(found.begin(), found.end(), isMeant))
        std::erase_if(found, [&](const Flag* flag) { return !isMeant(flag) && !structureOf(*flag).coversVersion; });
    return found;
}

} // namespace muster::device::registry
