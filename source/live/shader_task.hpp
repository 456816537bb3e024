// The work on one shader, which a worker process does.
#pragma once

#include "live/protocol.hpp"

#include <muster/muster.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace muster::live {

/// With this as its only argument, the program must call `serveShaderTasks`.
constexpr std::string_view shaderWorkerFlag = "--layer-worker";
[[noreturn]] void serveShaderTasks();

struct ShaderTask {
    bool optimizes = false; ///< Or else it checks.
    Shader shader{};
    SharedFolder folder{};
    std::string input{};  ///< The module's name in findings.
    Options options{};    ///< The user's. The task adds what the pipeline says.
    std::string dumpTo{}; ///< A path that lacks only its extension; empty for no dump.
};

struct ShaderOutcome {
    Result result{};
    std::vector<SpecValue> specValues{}; ///< Of every specialization constant, also those left at their defaults.
    std::vector<Source> sources{};       ///< Those that the findings name, if the module holds their text.
    std::string optimizedModule{};       ///< Its hash; empty if there is none.
};

std::string packTask(const ShaderTask& task);
ShaderOutcome unpackOutcome(std::string_view bytes);

} // namespace muster::live
