#pragma once

#include "frontend/languages.hpp"

namespace muster::frontend {

/// What slangc would be given for this request, apart from the input and its entry point.
std::vector<std::string> slangcArguments(const Request& request);

/// Does in this process what slangc does with these arguments, on the request's files. Going through slangc's own
/// option parser is what keeps bindings, layouts and defaults the same as its.
Translation runSlangc(const Request& request, const std::vector<std::string>& arguments);

} // namespace muster::frontend
