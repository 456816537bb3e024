// How Slang calls its SPIR-V optimizer. The layouts are fixed by source/slang-glslang/slang-glslang.h in Slang.
#pragma once

#include <cstddef>
#include <cstdint>

namespace muster::plugin {

using Receiver = void (*)(const void* data, size_t size, void* userData);

enum class Action : unsigned { CompileGlsl, Disassemble, Optimize };

/// Versions 1.1 to 1.3; each adds fields at the end, and `size` says which are there.
struct CompileRequest {
    size_t size;
    const char* sourcePath;
    const char* inputBegin;
    const char* inputEnd;
    Receiver receiveDiagnostics;
    void* diagnosticsUserData;
    Receiver receiveOutput;
    void* outputUserData;
    int stage; ///< A SlangStage.
    Action action;
    unsigned optimizationLevel;
    unsigned debugInfoType;
    const char* targetName;
    int spirvVersion[3];
    const char* entryPointName; ///< Since 1.2.
    const char* const* flags;   ///< Since 1.3: those of -Xspirv-opt.
    size_t flagCount;
};

struct LinkRequest {
    const uint32_t** modules;
    const uint32_t* moduleSizes; ///< In words.
    int moduleCount;
    const uint32_t* result; ///< Slang copies it, and never frees it.
    size_t resultSize;
};

/// Where there are no links, Slang loads a copy of the plugin. The file of its name and this suffix has the original's
/// path.
constexpr const char* originSuffix = ".origin";

} // namespace muster::plugin
