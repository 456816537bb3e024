#include "live/shader_task.hpp"

#include "diagnostics/rules.hpp"
#include "driver/run_job.hpp"
#include "frontend/frontend.hpp"
#include "frontend/languages.hpp"
#include "ir/decorations.hpp"
#include "ir/embedded_text.hpp"
#include "ir/reader.hpp"
#include "ir/spec_values.hpp"
#include "ir/types.hpp"
#include "ir/writer.hpp"
#include "passes/transform/link/pick_entry_point.hpp"
#include "support/files.hpp"
#include "support/serialize.hpp"
#include "support/workers/event_loop.hpp"
#include "support/workers/workers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <iterator>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace muster::live {
namespace {

/// Drivers run modules that are valid SPIR-V and break one of Vulkan's own rules.
constexpr std::string_view plainSpirv = "spv1.6";

std::vector<SpecValue> specValuesIn(const Module& module, const std::vector<Constant>& given) {
    std::map<uint32_t, std::string> texts;
    for (const Id global : module.children(Id::Globals)) {
        const auto id = decorationValue(module, global, spv::Decoration::SpecId);
        if (!id) continue;
        const auto chosen = std::ranges::find(given, *id, &Constant::id);
        const uint64_t bits = chosen != given.end() ? chosen->bits : defaultBits(module, global);
        texts.try_emplace(*id, specValueText(module, module.type(global), bits));
    }
    std::vector<SpecValue> values;
    values.reserve(texts.size());
    for (auto& [id, text] : texts) values.push_back({id, std::move(text)});
    return values;
}

/// As a response file spells a word.
std::string quotedWord(std::string_view word) {
    std::string text = "\"";
    for (const char c : word) text += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    return text + '"';
}

/// Those of `muster check` that say what `source` and `options` do.
std::string flagsFor(const Source& source, const Options& options) {
    std::string flags =
        fmt::format("--entry {} --stage {}\n", quotedWord(source.entry), frontend::nameOfStage(source.stage));
    for (const auto& [id, value] : options.frozenSpecValues) flags += fmt::format("--spec {}={}\n", id, value);
    if (const uint32_t size = options.assumptions.subgroupSize)
        flags += fmt::format("--assume-subgroup-size {}\n", size);
    if (!options.targetEnv.empty()) flags += fmt::format("--target-env {}\n", options.targetEnv);
    if (options.checks == Checks::Barriers) flags += "--check barriers\n";
    if (options.strict) flags += "--strict\n";
    if (options.warningsAsErrors) flags += "-Werror\n";
    for (const std::string& rule : options.disabledRules) flags += fmt::format("--disable {}\n", rule);
    return flags;
}

/// The driver may choose either size, so the findings add up and the worse verdict counts.
void addOtherSize(Result& all, Result one) {
    const auto gravity = [](const Result& result) {
        const Verdict verdict = result.verdicts.empty() ? Verdict{} : result.verdicts.front();
        return std::tuple(result.status, verdict.kind == Verdict::Kind::Findings, verdict.sharedMemory, verdict.kind);
    };
    if (all.verdicts.empty() || gravity(one) > gravity(all)) all.verdicts = one.verdicts;
    all.status = std::max(all.status, one.status);
    std::ranges::move(one.diagnostics, std::back_inserter(all.diagnostics));
}

Result checkShader(const ShaderTask& task, const Source& source, Options options) {
    const std::vector<uint32_t>& sizes = task.shader.subgroupSizes;
    Result all;
    for (const uint32_t size : sizes.empty() ? std::vector{0U} : sizes) {
        options.assumptions.subgroupSize = size;
        const auto work = [&] {
            // Before the check, which may be the last thing that this process does.
            if (!task.dumpTo.empty()) {
                const std::string stem = sizes.size() > 1 ? fmt::format("{}-{}", task.dumpTo, size) : task.dumpTo;
                writeFile(stem + ".spv", source.contents.value_or(""));
                writeFile(stem + ".flags", flagsFor(source, options));
            }
            return check(source, options);
        };
        Result result = work();
        const auto isInvalid = [](const Diagnostic& each) { return hasRule(each, RuleId::InvalidSpirv); };
        if (options.targetEnv.empty() && std::ranges::any_of(result.diagnostics, isInvalid)) {
            options.targetEnv = plainSpirv;
            result = work();
        }
        addOtherSize(all, std::move(result));
    }
    return all;
}

std::vector<Source> sourcesNamedIn(const Result& result, const Module& module) {
    std::set<std::string> files;
    for (const Diagnostic& diagnostic : result.diagnostics) {
        if (diagnostic.location.line != 0) files.insert(diagnostic.location.file);
        for (const Note& note : diagnostic.notes)
            if (note.location.line != 0) files.insert(note.location.file);
    }
    std::vector<Source> sources;
    for (const std::string& file : files)
        if (std::string text = embeddedText(module, file); !text.empty()) sources.push_back({file, std::move(text)});
    return sources;
}

/// As in `muster compile`, a shader that fails the barrier check or isn't valid for Vulkan gives no output.
Result optimizeShader(Module module, Source source, Options options) {
    // The constants are this entry point's, and another may be invalid with them.
    if (pickEntryPoint(module, source.entry, source.stage)) source.contents = asBytes(writeModule(module));
    options.level = Level::O2;
    options.checks = Checks::Barriers;
    options.strict = options.warningsAsErrors = false;
    options.preserveBindings = options.preserveInterface = true;
    options.debugInfo = true; // Keeps what the module has.
    return compile(source, options);
}

ShaderOutcome runTask(const ShaderTask& task) {
    ShaderOutcome outcome;
    outcome.result = driver::resultOf([&] {
        const Source source{.path = task.input,
                            .contents = readFile(task.folder.module(task.shader.module)),
                            .language = Language::Spirv,
                            .stage = static_cast<Stage>(task.shader.stage),
                            .entry = task.shader.entry};
        Module module;
        Options options = task.options;
        // If the module can't be read, the check will say why.
        driver::resultOf([&] {
            readModule(module, frontend::wordsOfBinary(source.contents.value_or(""), source.path));
            options.frozenSpecValues = outcome.specValues = specValuesIn(module, task.shader.constants);
            return Result{};
        });
        if (!task.optimizes) {
            Result result = checkShader(task, source, options);
            outcome.sources = sourcesNamedIn(result, module);
            return result;
        }
        if (task.shader.subgroupSizes.size() == 1) options.assumptions.subgroupSize = task.shader.subgroupSizes[0];
        Result result = optimizeShader(std::move(module), source, options);
        if (result.status == Status::Ok)
            outcome.optimizedModule = task.folder.storeModule(asBytes(std::exchange(result.spirv, {})));
        return result;
    });
    for (Diagnostic& diagnostic : outcome.result.diagnostics)
        if (diagnostic.location.file.empty()) diagnostic.location.file = task.input;
    return outcome;
}

} // namespace

void serveShaderTasks() {
    // Ctrl+C goes to every process of the terminal, and is often just how a game is ended. Its checks go on.
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTERM, SIG_IGN);
    serveRequests([](std::string_view request) {
        const auto task = fromBytes<ShaderTask>(request);
        if (!task.optimizes) lowerOwnPriority(); // A worker gets tasks of one kind only.
        return toBytes(runTask(task));
    });
}

std::string packTask(const ShaderTask& task) { return toBytes(task); }
ShaderOutcome unpackOutcome(std::string_view bytes) { return fromBytes<ShaderOutcome>(bytes); }

} // namespace muster::live
