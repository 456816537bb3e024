#include "ir/location.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"

namespace muster {

static Id fileOf(const Module& module, const Origin& origin) {
    if (origin.line != Id::None) return module.arg(origin.line, 0);
    const Id source = module.count(origin.debugLine) > 5 ? module.arg(origin.debugLine, 2) : Id::None;
    return module.count(source) > 2 ? module.arg(source, 2) : Id::None;
}

/// Slang repeats no line at the start of a block, such as an arm of `?:`, so there the latest one holds.
static uint32_t originWithLine(const Module& module, uint32_t own) {
    constexpr uint32_t farthest = 256;
    for (uint32_t at = own; at != 0 && own - at < farthest; --at) {
        const Origin& origin = module.origins[at];
        if (origin.function == Id::None || origin.function != module.origins[own].function) break;
        if (fileOf(module, origin) != Id::None) return at;
    }
    return own;
}

/// Slang inlines muster.slang's functions with their own lines. The nearest other line stands for the call's.
static const Origin& originInUsersCode(const Module& module, Id inst) {
    const auto isBuiltIn = [&](Id file) { return module.string(file, 0).ends_with("/muster.slang"); };
    const Origin& own = module.origins[originWithLine(module, module[inst].origin)];
    if (!isBuiltIn(fileOf(module, own))) return own;
    for (const int step : {-1, 1}) {
        for (uint32_t at = module[inst].origin;
             at < module.origins.size() && module.origins[at].function == own.function; at += step)
            if (const Id file = fileOf(module, module.origins[at]); file != Id::None && !isBuiltIn(file))
                return module.origins[at];
    }
    return own;
}

std::string functionName(const Module& module, Id function) {
    const std::string name = nameOf(module, function);
    if (!name.empty()) return name.substr(0, name.find('('));
    for (const Id entryPoint : module.children(Id::EntryPoints))
        if (module.arg(entryPoint, 1) == function) return module.string(entryPoint, 2);
    return "function at word " + std::to_string(module.origin(function).wordOffset);
}

Location locate(const Module& module, Id inst) {
    const Origin& origin = originInUsersCode(module, inst);
    Location location{.wordOffset = module.origin(inst).wordOffset};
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
    } else if (const Id line = origin.debugLine; fileOf(module, origin) != Id::None) {
        const auto number = [&](uint32_t i) { return constantBits(module, module.arg(line, i)).value_or(0); };
        place(fileOf(module, origin), number(3), number(5));
    }
    return location;
}

} // namespace muster
