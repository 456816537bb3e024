#include "tests/support/temporary_folder.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <random>

namespace muster {

TemporaryFolder::TemporaryFolder() {
    std::random_device random;
    folder = joinPath(std::filesystem::temp_directory_path().string(),
                      fmt::format("muster-{:08x}{:08x}", random(), random()));
    createFolders(folder);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
}

} // namespace muster
