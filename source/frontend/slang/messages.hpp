#pragma once

#include "frontend/languages.hpp"

#include <muster/diagnostic.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster::frontend {

/// The numbers that muster acts on, from Slang's table of diagnostics. Unlike the wording, they stay between releases.
enum class SlangCode : uint32_t {
    None = 0,
    CyclicInclude = 15302,
    UndefinedName = 30015,
    TypeMismatch = 30019,
    ArgumentIsNoVariable = 30047,
    Redeclaration = 30200,
    UnavailableInStage = 36107,
    EntryPointNotFound = 38000,
    GlslModuleMissing = 38201,
    NoOverloadOrFailedImport = 39999,
    CompilationCeased = 40003,
    UnreachableCode = 41000,
    MissingReturn = 41009,
    Recursion = 55201,
    NothingToEmit = 57004,
};

struct SlangMessage {
    SlangCode code;
    Diagnostic diagnostic;
};

/// Reads what -enable-machine-readable-diagnostics prints. `path` is where a message without a place belongs.
std::vector<SlangMessage> readSlangMessages(std::string_view log, const std::string& path, bool hasFailed);

bool hasSlangError(std::span<const SlangMessage> messages, SlangCode code);

/// Slang counts columns in characters, and muster in bytes, as editors expect of a compiler.
void countColumnsInBytes(const Request& request, std::vector<SlangMessage>& messages);
/// The same for a module's `OpLine`s.
void countColumnsInBytes(const Request& request, std::vector<uint32_t>& words);

} // namespace muster::frontend
