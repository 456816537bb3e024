// For the few files that give a path to the standard library.
#pragma once

#include <filesystem>
#include <string>

namespace muster::os {

/// The path as it is spelt, for taking it apart.
std::filesystem::path parsedPath(const std::string& path);
/// The path for reaching the file. On Windows, a long one is spelt so that the limit of 260 characters doesn't apply.
std::filesystem::path nativePath(const std::string& path);
/// With forward slashes.
std::string textOf(const std::filesystem::path& path);

} // namespace muster::os
