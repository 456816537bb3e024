#include "driver/dialects/dialects.hpp"

#include <algorithm>
#include <array>

namespace muster::driver {
namespace {

struct Dialect {
    std::string_view tool;
    Invocation (*parse)(std::span<const std::string> arguments);
    int usageExitCode;
};

constexpr std::array allDialects{
    Dialect{"glslc", parseGlslc, 1},
    Dialect{"glslang", parseGlslang, 1},
    Dialect{"slangc", parseSlangc, 1},
    Dialect{"spirv-opt", parseSpirvOpt, 1},
};

const Dialect* findDialect(std::string_view tool) {
    const auto found = std::ranges::find(allDialects, tool, &Dialect::tool);
    return found == allDialects.end() ? nullptr : &*found;
}

} // namespace

bool isDialect(std::string_view tool) { return findDialect(tool) != nullptr; }

Invocation parseDialect(std::string_view tool, std::span<const std::string> arguments) {
    return findDialect(tool)->parse(arguments);
}

int usageExitCode(std::string_view tool) { return findDialect(tool)->usageExitCode; }

} // namespace muster::driver
