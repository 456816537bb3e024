#include "ir/location.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

namespace muster {

// The arguments of DebugLine and DebugSource.
constexpr uint32_t debugLineSource = 0, debugLineStart = 1, debugLineColumn = 3, debugSourceFile = 0;

static Id debugArgument(const Module& module, Id inst, uint32_t i) {
    return view::ExtInst::argumentsAt + i < module.count(inst) ? view::ExtInst{module, inst}.argument(i) : Id::None;
}

static Id fileOf(const Module& module, const Origin& origin) {
    if (origin.line != Id::None) return view::Line{module, origin.line}.file();
    const Id source = debugArgument(module, origin.debugLine, debugLineSource);
    return debugArgument(module, source, debugSourceFile);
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
        if (const view::EntryPoint entry{module, entryPoint}; entry.function() == function) return entry.name();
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
    if (const view::Line plain{module, origin.line}) {
        place(plain.file(), plain.line(), plain.column());
    } else if (const Id line = origin.debugLine; fileOf(module, origin) != Id::None) {
        const auto number = [&](uint32_t i) {
            return constantBits(module, debugArgument(module, line, i)).value_or(0);
        };
        place(fileOf(module, origin), number(debugLineStart), number(debugLineColumn));
    }
    return location;
}

} // namespace muster
