#pragma once

#include "frontend/source_files.hpp"

#include <slang.h>

#include <exception>
#include <list>

namespace muster::frontend {

/// Shows `SourceFiles` to Slang. It must outlive the request that it is given to, so nothing counts references.
class SlangFileSystem final : public ISlangFileSystemExt {
public:
    SlangFileSystem(SourceFiles& served, bool absolute) : files(served), namesFilesAbsolutely(absolute) {}

    SlangResult loadFile(const char* path, ISlangBlob** blob) noexcept override;
    SlangResult getFileUniqueIdentity(const char* path, ISlangBlob** identity) noexcept override;
    SlangResult calcCombinedPath(SlangPathType type, const char* from, const char* path,
                                 ISlangBlob** combined) noexcept override;
    SlangResult getPathType(const char* path, SlangPathType* type) noexcept override;
    SlangResult getPath(PathKind kind, const char* path, ISlangBlob** result) noexcept override;
    SlangResult enumeratePathContents(const char*, FileSystemContentsCallBack, void*) noexcept override {
        return SLANG_E_NOT_IMPLEMENTED;
    }
    void clearCache() noexcept override {}
    OSPathKind getOSPathKind() noexcept override { return OSPathKind::None; }

    SlangResult queryInterface(const SlangUUID& id, void** object) noexcept override;
    void* castAs(const SlangUUID& id) noexcept override;
    uint32_t addRef() noexcept override { return 1; }
    uint32_t release() noexcept override { return 1; }

    std::exception_ptr failure; ///< It may not pass through Slang.

private:
    struct Blob final : ISlangBlob {
        explicit Blob(std::string held) : text(std::move(held)) {}
        const void* getBufferPointer() noexcept override { return text.data(); }
        size_t getBufferSize() noexcept override { return text.size(); }
        SlangResult queryInterface(const SlangUUID& id, void** object) noexcept override;
        uint32_t addRef() noexcept override { return 1; }
        uint32_t release() noexcept override { return 1; }
        std::string text;
    };

    const std::string* find(const char* path) noexcept;
    SlangResult give(std::string text, ISlangBlob** blob);

    SourceFiles& files;
    bool namesFilesAbsolutely;
    std::list<Blob> blobs;
    std::map<std::string, std::string> firstSpellings; ///< By canonical path.
};

} // namespace muster::frontend
