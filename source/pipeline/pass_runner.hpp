#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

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

private:
    std::vector<PassTime>* times;
    unsigned dumps = 0;
};

} // namespace muster
