// Decides what Slang is told, and which edits a source needs before Slang makes the right thing of it.
#include "frontend/call_errors.hpp"
#include "frontend/expansion.hpp"
#include "frontend/flags.hpp"
#include "frontend/parameter_directions.hpp"
#include "frontend/slang/hlsl_gaps.hpp"
#include "frontend/slang/library_edits.hpp"
#include "frontend/slang/pack_matrix.hpp"
#include "frontend/slang/repairs.hpp"
#include "frontend/slang/run.hpp"
#include "frontend/slang/side_files.hpp"
#include "frontend/stubs.hpp"
#include "frontend/target.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

namespace muster::frontend {
namespace {

using SlangArguments = std::vector<std::string>;

constexpr const char* rowMajorFlag = "-matrix-layout-row-major";
constexpr const char* columnMajorFlag = "-matrix-layout-column-major";

bool holdsFlag(const SlangArguments& arguments, std::initializer_list<std::string_view> flags) {
    return std::ranges::find_first_of(arguments, flags) != arguments.end();
}

SlangArguments operator+(SlangArguments arguments, const SlangArguments& more) {
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
}

SlangArguments preprocessorArguments(const Options& options) {
    SlangArguments arguments{"-enable-machine-readable-diagnostics"};
    for (const Define& define : lastDefines(options))
        arguments.push_back(fmt::format("-D{}={}", define.name, define.value));
    for (const std::string& folder : options.frontEnd.includeDirectories)
        arguments.insert(arguments.end(), {"-I", folder});
    return arguments + SlangArguments{"-I", std::string(builtInFolder)};
}

SlangArguments inputArguments(const std::string& path, bool isHlsl) {
    return {"-lang", isHlsl ? "hlsl" : "slang", path.starts_with('-') ? "./" + path : path};
}

class SlangTranslator {
public:
    explicit SlangTranslator(const Request& asked)
        : request(asked), options(asked.options), isLibrary(asked.role == Role::Library),
          standsInForSlangc(!isLibrary && !options.frontEnd.slangcArguments.empty()) {
        chooseFlags();
    }

    Translation run() {
        SlangRun result = isLibrary ? runSlang(request, flags, SlangTask::LoadLibrary) : compileShader(request);
        if (result.succeeded ? needsCloserLook() : isHlsl() || mayMention(request, "pack_matrix")) lookCloser(result);

        if (!result.words.empty()) repairSlangModule(result.words);
        if (!result.words.empty() && options.preserveBindings && !standsInForSlangc) listUnusedResources(result.words);
        if (result.succeeded && options.frontEnd.sideFile)
            for (auto& [name, bytes] : result.sideFiles) options.frontEnd.sideFile(name, std::move(bytes));
        Translation translation{.words = std::move(result.words)};
        translation.needsNoModule = standsInForSlangc && result.succeeded && translation.words.empty();
        for (SlangMessage& message : result.messages)
            translation.diagnostics.push_back(message.code == SlangCode::NothingToEmit
                                                  ? lackOfEntryPoint({.file = request.path})
                                                  : std::move(message.diagnostic));
        if (hasCallCycle(translation.diagnostics)) spellOutCallCycles(expand(), translation.diagnostics);
        return translation;
    }

private:
    bool isHlsl() const { return request.language == Language::Hlsl; }

    void chooseFlags() {
        SlangArguments given =
            standsInForSlangc ? options.frontEnd.slangcArguments : SlangArguments{"-target", "spirv"};
        if (!standsInForSlangc)
            for (const auto flag : flagsFor(Tool::Slang, options.frontEnd.flags))
                given.insert(given.end(), flag.begin(), flag.end());
        flags = preprocessorArguments(options) + SlangArguments{"-O0"};
        // slangc's default, which is not the API's.
        if (!holdsFlag(given, {rowMajorFlag})) flags.emplace_back(columnMajorFlag);
        if (request.wantsLines() && !holdsFlag(given, {"-g1", "-g2", "-g3"}))
            flags.emplace_back(options.debugInfo ? "-g2" : "-g1");
        if (options.preserveBindings && !isLibrary) flags.emplace_back("-preserve-params");
        if (const auto target = requestedTarget(options))
            flags.insert(flags.end(), {holdsFlag(given, {"-profile"}) ? "-capability" : "-profile",
                                       fmt::format("spirv_1_{}", target->spirv)});
        flags = flags + given;
    }

    SlangRun compileShader(const Request& files) const {
        if (standsInForSlangc && holdsFlag(flags, {"-o"})) {
            // A .slang-module names its source from the include folder that holds it. The built-in folder is on no
            // disk, which makes that name absolute. So only a module that needs the folder gets it.
            SlangArguments plain = flags;
            const auto folder = std::ranges::find(plain, builtInFolder);
            plain.erase(folder - 1, folder + 1);
            if (SlangRun run = runSlang(files, plain, SlangTask::AsSlangc); run.succeeded) return run;
        }
        if (standsInForSlangc) return runSlang(files, flags, SlangTask::AsSlangc);
        SlangRun result = compileEntryPoints(files, inputArguments(request.path, isHlsl()));
        if (!isHlsl() || !hasSlangError(result.messages, SlangCode::Redeclaration)) return result;
        // In old HLSL a loop's counter outlives the loop, and Slang then refuses a second loop with the same counter.
        // That is all that sets its two languages apart, and its own has the rule of today's HLSL.
        SlangRun scoped = compileEntryPoints(files, SlangArguments{"-D__HLSL__=1", "-D__SLANG__=0"} +
                                                        inputArguments(request.path, false));
        return scoped.succeeded || scoped.messages.size() < result.messages.size() ? scoped : result;
    }

    /// A stage alone means the function `main`. If there is none, it means the entry points that the source marks.
    SlangRun compileEntryPoints(const Request& files, const SlangArguments& input) const {
        SlangArguments entryPoint;
        if (!holdsFlag(flags, {"-entry"}) && (!request.entry.empty() || request.stage != Stage::Unknown)) {
            entryPoint = {"-entry", request.entry.empty() ? "main" : request.entry};
            if (request.stage != Stage::Unknown)
                entryPoint.insert(entryPoint.end(), {"-stage", std::string(nameOfStage(request.stage))});
        }
        const auto compile = [&](const SlangArguments& chosen) {
            return runSlang(files, SlangArguments{flags.front()} + input + chosen + flags, SlangTask::AsSlangc);
        };
        SlangRun named = compile(entryPoint);
        if (entryPoint.empty() || !request.entry.empty() ||
            !hasSlangError(named.messages, SlangCode::EntryPointNotFound))
            return named;
        SlangRun marked = compile({});
        return hasSlangError(marked.messages, SlangCode::NothingToEmit) ? named : marked;
    }

    bool needsCloserLook() const {
        const bool makesCode =
            !standsInForSlangc || (holdsFlag(flags, {"-target"}) && !holdsFlag(flags, {"-E", "-o", "-no-codegen"}));
        return isLibrary || (makesCode && (mayMention(request, "imported") || mayMention(request, "pack_matrix")));
    }

    std::string preprocess(const Request& file) const {
        // Slang reads each module that it loads as Slang.
        const bool asHlsl = isHlsl() && !isLibrary && file.path == request.path;
        return runSlang(file, preprocessorArguments(options) + inputArguments(file.path, asHlsl) + SlangArguments{"-E"},
                        SlangTask::AsSlangc)
            .sideFiles[slangListingName];
    }

    Expansion expand() const {
        return {request, [this](const Request& file) { return preprocess(file); }};
    }

    /// The first run has shown which files make up the source. If they need edits, Slang runs again on the edited ones.
    void lookCloser(SlangRun& result) {
        Expansion source = expand();
        // Whoever calls slangc has data laid out as slangc does it, with the pragma ignored.
        if (!standsInForSlangc) {
            const bool isRowMajor = honourPackMatrix(source, holdsFlag(flags, {rowMajorFlag}));
            std::erase(flags, isRowMajor ? columnMajorFlag : rowMajorFlag);
            flags.emplace_back(isRowMajor ? rowMajorFlag : columnMajorFlag);
        }
        const bool hasStubs = result.succeeded && wrapSlangStubs(source);
        if (isLibrary && result.succeeded) prepareLibrary(source, result.usedGlslModule);
        if (source.isEdited() || (isLibrary && result.succeeded))
            source.withEditedFiles([&](const Request& edited) {
                result = isLibrary ? runSlang(edited, flags, SlangTask::EmitLibrary) : compileShader(edited);
            });
        if (isLibrary || hasStubs) noteParameterDirections(source, result.words);
        if (!result.succeeded && isHlsl()) explainHlslGaps(source, result.messages);
    }

    void prepareLibrary(Expansion& source, bool usesGlslModule) {
        // The arms' needs no longer exclude each other, and a `break` may follow a `return`.
        if (openStageSwitches(source))
            flags.insert(flags.end(), {"-ignore-capabilities",
                                       fmt::format("-Wno-{}", static_cast<uint32_t>(SlangCode::UnreachableCode))});
        shieldTextureParameters(source);
        // Slang would take the callers for compute shaders, and resolve the stage switches of code that has no source.
        const auto isBinary = [](const std::string& path) { return extension(path) == ".slang-module"; };
        if (!usesGlslModule && std::ranges::none_of(request.files.included(), isBinary))
            addCallersForDerivatives(source);
    }

    const Request& request;
    const Options& options;
    const bool isLibrary;
    const bool standsInForSlangc;
    SlangArguments flags;
};

} // namespace

Translation translateSlang(const Request& request) { return SlangTranslator(request).run(); }

} // namespace muster::frontend
