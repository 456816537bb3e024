#include "frontend/slang/file_system.hpp"

#include "support/files.hpp"

#include <algorithm>
#include <cstring>

namespace muster::frontend {
namespace {

template <class... Interfaces>
bool namesInterface(const SlangUUID& id) {
    for (const SlangUUID& candidate : {Interfaces::getTypeGuid()...})
        if (std::memcmp(&id, &candidate, sizeof id) == 0) return true;
    return false;
}

} // namespace

SlangResult SlangFileSystem::loadFile(const char* path, ISlangBlob** blob) noexcept {
    const std::string* text = find(path);
    return text ? give(*text, blob) : SLANG_E_NOT_FOUND;
}

// Slang writes the identity into line information, so it is the path as first spelt, which is the same on every
// machine. Only the debug information of `muster slangc` has absolute paths, as slangc's has.
SlangResult SlangFileSystem::getFileUniqueIdentity(const char* path, ISlangBlob** identity) noexcept {
    if (!find(path)) return SLANG_E_NOT_FOUND;
    const std::string canonical = files.disk.canonicalPath(path);
    if (namesFilesAbsolutely && folderOf(path) != builtInFolder) return give(canonical, identity);
    return give(firstSpellings.emplace(canonical, path).first->second, identity);
}

SlangResult SlangFileSystem::calcCombinedPath(SlangPathType type, const char* from, const char* path,
                                              ISlangBlob** combined) noexcept {
    std::string name = path;
    std::ranges::replace(name, '\\', '/'); // Slang's own file system takes both as separators, on every platform.
    return give(joinPath(type == SLANG_PATH_TYPE_FILE ? folderOf(from) : from, name), combined);
}

SlangResult SlangFileSystem::getPathType(const char* path, SlangPathType* type) noexcept {
    *type = files.disk.isFolder(path) ? SLANG_PATH_TYPE_DIRECTORY : SLANG_PATH_TYPE_FILE;
    return *type == SLANG_PATH_TYPE_DIRECTORY || find(path) ? SLANG_OK : SLANG_E_NOT_FOUND;
}

SlangResult SlangFileSystem::getPath(PathKind /*kind*/, const char* path, ISlangBlob** result) noexcept {
    return give(path, result);
}

SlangResult SlangFileSystem::queryInterface(const SlangUUID& id, void** object) noexcept {
    *object = castAs(id);
    return *object ? SLANG_OK : SLANG_E_NO_INTERFACE;
}

void* SlangFileSystem::castAs(const SlangUUID& id) noexcept {
    return namesInterface<ISlangUnknown, ISlangCastable, ISlangFileSystem, ISlangFileSystemExt>(id) ? this : nullptr;
}

SlangResult SlangFileSystem::Blob::queryInterface(const SlangUUID& id, void** object) noexcept {
    *object = namesInterface<ISlangUnknown, ISlangBlob>(id) ? this : nullptr;
    return *object ? SLANG_OK : SLANG_E_NO_INTERFACE;
}

const std::string* SlangFileSystem::find(const char* path) noexcept {
    try {
        return files.find(path);
    } catch (...) {
        failure = std::current_exception();
        return nullptr;
    }
}

SlangResult SlangFileSystem::give(std::string text, ISlangBlob** blob) {
    *blob = &blobs.emplace_back(std::move(text));
    return SLANG_OK;
}

} // namespace muster::frontend
