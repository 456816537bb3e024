#include "tools/muster/inputs.hpp"

#include "diagnostics/rules.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tools/muster/spellings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace muster::cli {
namespace {

Define parseDefine(const std::string& text) {
    const size_t equals = text.find('=');
    const std::string name = text.substr(0, text.find_first_of("=( "));
    if (name.empty() || name.find_first_of("-./") != std::string::npos ||
        text.find_first_of("\r\n") != std::string::npos)
        refuseUsage(fmt::format("-D cannot be '{}'", text),
                    "give NAME or NAME=VALUE, on one line; for glslang's lone -D, use 'muster glslang'");
    return {.name = text.substr(0, equals), .value = equals == std::string::npos ? "" : text.substr(equals + 1)};
}

Stage parseStage(const std::string& name) {
    const Stage stage = frontend::stageOfName(name);
    if (stage == Stage::Unknown)
        refuseUsage(
            fmt::format("unknown stage '{}'", name),
            "give one of: vert, tesc, tese, geom, frag, comp, task, mesh, rgen, rahit, rchit, rmiss, rint, rcall");
    return stage;
}

uint32_t parseSubgroupSize(const std::string& count) {
    return 1U << parseChoice("--assume-subgroup-size", count, {"1", "2", "4", "8", "16", "32", "64", "128"});
}

Language parseLanguage(const std::string& name) {
    return static_cast<Language>(1 + parseChoice("-x", name, {"slang", "hlsl", "glsl", "spirv", "spirv-asm"}));
}

void setTargetEnv(Options& options, const std::string& name) {
    if (name.starts_with("spirv1."))
        options.frontEnd.flags.push_back("--target-spv=spv" + name.substr(5)); // glslang's
    else
        options.targetEnv = name == "vulkan" ? "vulkan1.0" : name;
}

void disableRules(Options& options, const std::string& names) {
    std::vector<std::string> known;
    for (const Rule& rule : allRules())
        if (rule.id < RuleId::ShiftInRange || rule.id == RuleId::SourceWarning) known.emplace_back(rule.name);
    for (const std::string_view name : split(names, ',')) {
        if (std::ranges::count(known, name) == 0) {
            const std::string nearest = findRule(name) ? "" : nearestName(name, known);
            refuseUsage(fmt::format("--disable cannot be '{}'", name),
                        nearest.empty() ? fmt::format("give one of: {}", fmt::join(known, ", "))
                                        : fmt::format("did you mean '{}'?", nearest));
        }
        options.disabledRules.emplace_back(name);
    }
}

/// One entry point goes with the source. Several are slangc's business, each with the stage that follows it.
void addEntryFlag(InputSettings& settings, const char* flag, const std::string& value) {
    std::vector<std::string>& pending = settings.entryFlags;
    std::vector<std::string>& passed = settings.options.frontEnd.flags;
    pending.insert(pending.end(), {flag, value});
    if (std::count(pending.begin(), pending.end(), "-entry") > 1 ||
        std::count(passed.begin(), passed.end(), "-entry") > 0) {
        passed.insert(passed.end(), pending.begin(), pending.end());
        pending.clear();
    }
}

/// `setting` is as described at `oneInputFlag`.
void setPropertyOfInput(InputSettings& settings, const std::string& setting) {
    const auto parts = split(setting, ' ');
    Source& input = settings.ownProperties[std::stoul(setting)];
    const std::string value = setting.substr(parts[0].size() + parts[1].size() + 2);
    if (parts[1] == "stage") input.stage = parseStage(value);
    if (parts[1] == "language") input.language = parseLanguage(value);
    if (parts[1] == "entry") input.entry = value;
}

} // namespace

Flag pipelineFlag(InputSettings& settings) {
    return {"--pipeline", "", "The inputs are the stages of one pipeline, which must fit; -O then works across them",
            setTo(settings.isPipeline, true)};
}

void addPoolFlags(Command& command, PoolOptions& pool) {
    command.flags.push_back(
        {"-j,--jobs", "N", "Work on N files at once (default: one per processor)",
         [&](const auto& value) { pool.workers = static_cast<unsigned>(parseCount("-j", value, 0, 4096)); }});
    command.flags.push_back(
        {"--timeout", "SECONDS",
         fmt::format("Give up on a file after this long (default: {}; 0: never)", pool.timeoutSeconds),
         [&](const auto& value) { pool.timeoutSeconds = parseSeconds("--timeout", value); }});
}

void addInputFlags(Command& command, InputSettings& settings) {
    using Value = const std::string&;
    Options& options = settings.options;
    command.takesFrontEndFlags = true;
    command.operands = {"inputs", "INPUT...",
                        "An input is a shader, a folder of shaders, - for standard input, or @FILE for more arguments.",
                        appendTo(settings.paths)};
    command.flags.insert(
        command.flags.end(),
        {{"-D", "NAME[=VALUE]", "Define a macro",
          [&](Value text) { options.frontEnd.defines.push_back(parseDefine(text)); }},
         {"-I", "FOLDER", "Look for includes and modules here too", appendTo(options.frontEnd.includeDirectories)},
         {"--stage", "STAGE", "The stage, where neither the extension nor the source gives it",
          [&](Value name) {
              settings.prototype.stage = parseStage(name);
              addEntryFlag(settings, "-stage", std::string(frontend::nameOfStage(settings.prototype.stage)));
          }},
         {"--entry", "NAME", "The entry point",
          [&](Value name) {
              settings.prototype.entry = name;
              addEntryFlag(settings, "-entry", name);
          }},
         {"-x", "LANGUAGE", "slang, hlsl, glsl, spirv or spirv-asm, whatever the extension",
          [&](Value name) { settings.prototype.language = parseLanguage(name); }},
         {"--stdin-name", "PATH", "Take standard input for this file: for its language, stage, includes and messages",
          storeIn(settings.stdinName)},
         {"--target-env", "ENV", "vulkan1.0 to vulkan1.4, or spv1.0 to spv1.6",
          [&](Value name) { setTargetEnv(options, name); }},
         {"--link", "LIBRARY", "Resolve imported functions from this library, source or SPIR-V",
          [&](Value path) { options.libraries.push_back({.path = path}); }},
         {"--spec", "ID=VALUE", "Freeze a specialization constant",
          [&](Value text) { options.frozenSpecValues.push_back(parseSpecValue("--spec", text)); }},
         {"--assume-spec", "ID=VALUE", "Tell the check a specialization constant's value; the code doesn't change",
          [&](Value text) { options.assumptions.specValues.push_back(parseSpecValue("--assume-spec", text)); }},
         {"--assume-subgroup-size", "N", "Tell the check how many invocations a subgroup has",
          [&](Value count) { options.assumptions.subgroupSize = parseSubgroupSize(count); }},
         {"--assume-one-workgroup", "", "Tell the check that one workgroup is dispatched",
          setTo(options.assumptions.oneWorkgroup, true)},
         {"--check", "WHAT", "barriers, or all: races and every other rule too (the default of 'muster check')",
          [&](Value name) { options.checks = static_cast<Checks>(parseChoice("--check", name, {"barriers", "all"})); }},
         {"--strict", "", "Fail if shared memory is not proved free of races; implies --check all",
          [&](Value) {
              options.strict = true;
              options.checks = Checks::All;
          }},
         {"--disable", "RULE", "Turn a rule off", [&](Value names) { disableRules(options, names); }},
         {"--max-instructions", "N", fmt::format("The limit after inlining (default: {})", options.maxInstructions),
          [&](Value count) { options.maxInstructions = parseCount("--max-instructions", count, 1, UINT64_MAX); }},
         {"--no-validate", "", "Skip the validator; for trusted input only", setTo(options.validate, false)},
         {"--validate-large-output", "", "Run the Khronos validator on the output even where that is slow",
          setTo(options.validateLargeOutput, true)},
         {"--time-passes", "", "Print the time that each pass took", setTo(options.timePasses, true)},
         {"--legalize-hlsl", "", "Take SPIR-V from before the legalization of HLSL, as 'dxc -fcgl' writes it",
          setTo(options.legalize, true)},
         {std::string(oneInputFlag), "SETTING", "", [&](Value setting) { setPropertyOfInput(settings, setting); }},
         {"--no-debug-info", "", "", setTo(options.debugInfo, false)},
         {std::string(frontEndFlag), "WORD", "", [&](Value word) {
              options.frontEnd.flags.push_back(word);
              options.warningsAsErrors |= word == "-Werror";
          }}});
    addPoolFlags(command, settings.pool);
}

Source sourceAt(const std::string& path, const InputSettings& settings) {
    Source source = settings.prototype;
    source.path = path == "-" ? settings.stdinName : path;
    if (path == "-") source.contents = readStandardInput();
    return source;
}

std::vector<Source> operandsOf(const InputSettings& settings) {
    if (settings.paths.empty()) refuseUsage("no input", "name a shader or a folder, or - for standard input");
    if (settings.stdinName != InputSettings().stdinName && std::ranges::count(settings.paths, "-") == 0)
        refuseUsage("--stdin-name is given, but no input is standard input", "add - as an input");
    std::vector<Source> operands;
    for (const std::string& path : settings.paths) operands.push_back(sourceAt(path, settings));
    for (const auto& [index, own] : settings.ownProperties) {
        if (own.stage != Stage::Unknown) operands[index].stage = own.stage;
        if (own.language != Language::ByExtension) operands[index].language = own.language;
        if (!own.entry.empty()) operands[index].entry = own.entry;
    }
    return operands;
}

} // namespace muster::cli
