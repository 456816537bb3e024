#pragma once

#include <muster/muster.hpp>

namespace muster::inspection {

enum class View : uint8_t { Text, Json, Html };

struct Request {
    View view = View::Text;
    uint64_t foldingBudget = 1 << 20;
    bool showsAll = false; ///< In text, more than one screen; in JSON, the proved conditions too.
};

/// Shows a shader's lowering plan in `output`, which stays empty if the shader is refused.
Result inspect(const Source& input, const Options& options, const Request& request, std::string& output);

} // namespace muster::inspection
