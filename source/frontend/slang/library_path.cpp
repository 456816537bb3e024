#include "frontend/slang/session.hpp"
#include "support/files.hpp"
#include "support/os.hpp"

namespace muster::frontend {

std::string slangLibraryPath() {
    if (std::string chosen = os::environmentVariable("MUSTER_SLANG_LIBRARY"); !chosen.empty()) return chosen;
    std::string name = fileName(MUSTER_SLANG_LIBRARY);
    for (std::string path : {joinPath(privateLibraryFolder(), name), std::string(MUSTER_SLANG_LIBRARY)})
        if (isFile(path)) return path;
    return name;
}

} // namespace muster::frontend
