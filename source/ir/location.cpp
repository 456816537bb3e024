#include "ir/location.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"

namespace muster {

std::string functionName(const Module& module, Id function) {
    const std::string name = nameOf(module, function);
    if (!name.empty()) return name.substr(0, name.find('('));
    for (const Id entryPoint : module.children(Id::EntryPoints))
        if (module.arg(entryPoint, 1) == function) return module.string(entryPoint, 2);
    return "function at word " + std::to_string(module.origin(function).wordOffset);
}

Location locate(const Module& module, Id inst) {
    const Origin& origin = module.origin(inst);
    Location location{.wordOffset = origin.wordOffset};
    if (origin.input < module.inputs.size()) location.file = module.inputs[origin.input].path;
    if (origin.function != Id::None) location.function = functionName(module, origin.function);
    const auto place = [&](Id file, uint64_t line, uint64_t column) {
        if (module.op(file) != OpString) return;
        if (std::string path = module.string(file, 0); !path.empty()) location.file = std::move(path);
        location.line = static_cast<uint32_t>(line);
        location.column = static_cast<uint32_t>(column);
    };
    if (origin.line != Id::None) {
        place(module.arg(origin.line, 0), module.literal(origin.line, 1), module.literal(origin.line, 2));
    } else if (const Id line = origin.debugLine; line != Id::None && module.count(line) > 5) {
        const Id source = module.arg(line, 2);
        const auto number = [&](uint32_t i) { return constantBits(module, module.arg(line, i)).value_or(0); };
        if (module.count(source) > 2) place(module.arg(source, 2), number(3), number(5));
    }
    return location;
}

} // namespace muster
