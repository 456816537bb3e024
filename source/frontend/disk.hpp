#pragma once

#include "support/files.hpp"

#include <functional>
#include <optional>
#include <string>

namespace muster::frontend {

/// All that a front end may ask about files. In a server, the client answers.
struct Disk {
    std::function<std::optional<std::string>(const std::string& path)> readFileIfPresent = muster::readFileIfPresent;
    std::function<bool(const std::string& path)> isFolder = muster::isFolder;
    std::function<std::string(const std::string& path)> canonicalPath = muster::canonicalPath;
};

} // namespace muster::frontend
