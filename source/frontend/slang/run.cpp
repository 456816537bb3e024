#include "frontend/slang/run.hpp"

#include "diagnostics/rules.hpp"
#include "frontend/slang/file_system.hpp"
#include "frontend/slang/precompile.hpp"
#include "frontend/slang/session.hpp"
#include "frontend/slang/side_files.hpp"

#include <algorithm>
#include <span>
#include <string_view>

namespace muster::frontend {
namespace {

/// Takes over a blob that Slang has handed out.
std::string takeBytes(ISlangBlob* given) {
    const SlangPointer<ISlangBlob> blob(given);
    return blob ? std::string(static_cast<const char*>(blob->getBufferPointer()), blob->getBufferSize()) : "";
}

/// It outlives the request that it is given to, so nothing counts references.
class TextCollector final : public ISlangWriter {
public:
    char* beginAppendBuffer(size_t size) noexcept override {
        buffer.resize(size + 1);
        return buffer.data();
    }
    SlangResult endAppendBuffer(char* start, size_t size) noexcept override { return write(start, size); }
    SlangResult write(const char* start, size_t size) noexcept override {
        text.append(start, size);
        return SLANG_OK;
    }
    void flush() noexcept override {}
    SlangBool isConsole() noexcept override { return false; }
    SlangResult setMode(SlangWriterMode /*mode*/) noexcept override { return SLANG_OK; }
    SlangResult queryInterface(const SlangUUID& /*id*/, void** /*object*/) noexcept override {
        return SLANG_E_NO_INTERFACE;
    }
    uint32_t addRef() noexcept override { return 1; }
    uint32_t release() noexcept override { return 1; }

    std::string text;

private:
    std::string buffer;
};

std::string reflectionOf(slang::ICompileRequest& compiler) {
    ISlangBlob* json = nullptr;
    if (SlangReflection* reflection = compiler.getReflection())
        slangFunction<decltype(spReflection_ToJson)>("spReflection_ToJson")(reflection, &compiler, &json);
    return takeBytes(json);
}

std::string coverageManifestOf(slang::ICompileRequest& compiler, bool isWholeProgram) {
    slang::IComponentType* linked = nullptr;
    slang::IMetadata* found = nullptr;
    compiler.getProgramWithEntryPoints(&linked);
    const SlangPointer<slang::IComponentType> program(linked);
    if (!program || SLANG_FAILED(isWholeProgram ? program->getTargetMetadata(0, &found)
                                                : program->getEntryPointMetadata(0, 0, &found)))
        return {};
    const SlangPointer<slang::IMetadata> metadata(found);
    ISlangBlob* json = nullptr;
    if (void* coverage = metadata->castAs(slang::ICoverageTracingMetadata::getTypeGuid()))
        slangFunction<decltype(slang_writeCoverageManifestJson)>("slang_writeCoverageManifestJson")(
            static_cast<slang::ICoverageTracingMetadata*>(coverage), &json);
    return takeBytes(json);
}

class SlangRunner {
public:
    SlangRunner(const Request& asked, const std::vector<std::string>& words, SlangTask wanted, bool withGlslModule)
        : request(asked), task(wanted), session(withGlslModule, wanted == SlangTask::EmitLibrary),
          files(asked.files, asked.options.debugInfo && !asked.options.frontEnd.slangcArguments.empty()) {
        result.usedGlslModule = withGlslModule;
        for (size_t i = 0; i < words.size(); ++i) {
            if (words[i] == "-reflection-json") { // Slang would write this file itself.
                wantsReflection = true;
                ++i;
                continue;
            }
            wantsCoverage = wantsCoverage || words[i].starts_with("-trace-");
            arguments.push_back(words[i].c_str());
        }
    }

    SlangRun run() {
        const std::string code = task == SlangTask::AsSlangc ? compileAsSlangc() : compileLibrary();
        if (files.failure) std::rethrow_exception(files.failure);
        if (!code.empty()) result.words = wordsOfBinary(code, request.path);
        result.messages = readSlangMessages(log.text, request.path, !result.succeeded);
        for (SlangMessage& message : result.messages)
            if (refusesArguments && hasRule(message.diagnostic, RuleId::SourceError))
                message.diagnostic =
                    diagnose(RuleId::Usage, message.diagnostic.message, "see 'slangc -h' for Slang's flags");
        countColumnsInBytes(request, result.messages);
        if (!request.options.debugInfo) countColumnsInBytes(request, result.words);
        return std::move(result);
    }

private:
    std::string compileLibrary() {
        ISlangBlob* code = nullptr;
        result.succeeded = precompileModule(request, session, files, arguments, log.text,
                                            task == SlangTask::EmitLibrary ? &code : nullptr);
        return takeBytes(code);
    }

    std::string compileAsSlangc() {
        slang::ICompileRequest* created = nullptr;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // It is what slangc itself uses.
        if (SLANG_FAILED(session->createCompileRequest(&created))) return {};
#pragma GCC diagnostic pop
        const SlangPointer<slang::ICompileRequest> compiler(created);
        compiler->setFileSystem(&files);
        compiler->setWriter(SLANG_WRITER_CHANNEL_DIAGNOSTIC, &log);
        compiler->setWriter(SLANG_WRITER_CHANNEL_STD_OUTPUT, &listing);
        refusesArguments =
            SLANG_FAILED(compiler->processCommandLineArguments(arguments.data(), static_cast<int>(arguments.size())));
        result.succeeded = !refusesArguments && SLANG_SUCCEEDED(compiler->compile());
        if (!result.succeeded) return {};

        result.sideFiles[slangListingName] = listing.text;
        if (wantsReflection) result.sideFiles[slangReflectionName] = reflectionOf(*compiler);
        if (has("-E") || has("-no-codegen")) return {};
        ISlangBlob* code = nullptr;
        if (has("-o")) { // It can only be a module's: Slang is not told where SPIR-V goes.
            compiler->getContainerCode(&code);
            result.sideFiles[slangModuleName] = takeBytes(code);
            return {};
        }
        if (!has("-target") || has("-embed-downstream-ir")) return {};
        const bool isWholeProgram = SLANG_SUCCEEDED(compiler->getTargetCodeBlob(0, &code));
        if (!isWholeProgram) compiler->getEntryPointCodeBlob(0, 0, &code);
        if (wantsCoverage) result.sideFiles[slangCoverageName] = coverageManifestOf(*compiler, isWholeProgram);
        return takeBytes(code);
    }

    bool has(std::string_view flag) const { return std::ranges::find(arguments, flag) != arguments.end(); }

    const Request& request;
    const SlangTask task;
    /// What an earlier compile has left in a session can make Slang crash when it emits a library.
    const SlangSession session;
    SlangFileSystem files;
    TextCollector log;
    TextCollector listing;
    std::vector<const char*> arguments;
    bool wantsReflection = false;
    bool wantsCoverage = false;
    bool refusesArguments = false;
    SlangRun result;
};

} // namespace

SlangRun runSlang(const Request& request, const std::vector<std::string>& arguments, SlangTask task) {
    const bool readsGlsl = std::ranges::find(arguments, "-allow-glsl") != arguments.end();
    SlangRun run = SlangRunner(request, arguments, task, readsGlsl).run();
    if (readsGlsl || !hasSlangError(run.messages, SlangCode::GlslModuleMissing)) return run;
    return SlangRunner(request, arguments, task, true).run();
}

} // namespace muster::frontend
