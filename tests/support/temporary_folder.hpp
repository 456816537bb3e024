#pragma once

#include "support/files.hpp"

namespace muster {

/// A new folder under the system's temporary one, removed with all that it holds.
class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::string& path() const { return folder; }
    std::string operator/(const std::string& name) const { return joinPath(folder, name); }

private:
    std::string folder;
};

} // namespace muster
