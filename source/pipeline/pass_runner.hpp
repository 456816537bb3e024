#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

#include <functional>
#include <optional>
#include <span>
#include <string>

namespace muster {

/// An exception other than a `Refusal` that left a pass.
struct PassFailure {
    std::string pass;
    std::string message;
};

/// Runs steps by name, and times them if asked. It verifies the IR after each pass in a build with assertions, or if
/// MUSTER_VERIFY is set in the environment; MUSTER_DUMP names a folder that gets the IR after each pass.
class PassRunner {
public:
    PassRunner(const Options& options, Result& result);

    /// A step that doesn't leave a module to verify.
    void step(const char* name, const std::function<void()>& body);
    void run(const char* name, Module& module, const std::function<void()>& body);
    void run(const char* name, Module& module, void (*pass)(Module&)) {
        run(name, module, [&] { pass(module); });
    }

    /// For testing passes alone: from now on `run` skips every pass but these, and runs each once, in this order.
    void runOnly(std::span<const std::string> names) { selected = names; }
    /// Those of them that haven't come up yet.
    std::span<const std::string> stillToRun() const { return selected.value_or(std::span<const std::string>()); }

private:
    std::optional<std::span<const std::string>> selected;
    std::vector<PassTime>* times;
    unsigned dumps = 0;
};

} // namespace muster
