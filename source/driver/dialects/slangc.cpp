// `muster slangc`. Slang's own parser gets the command line, but for the flags that name outputs or steer the
// optimizer: those become muster's job. So the table has to know little more of a flag than how many values follow it.
#include "diagnostics/rules.hpp"
#include "driver/dialects/dialects.hpp"
#include "driver/dialects/flag_table.hpp"
#include "frontend/frontend.hpp"
#include "frontend/slang/side_files.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace muster::driver {
namespace {

constexpr std::string_view keepSlangc = "run slangc itself for that";
constexpr std::string_view slangcStdinName = "<stdin>";

bool namesSlangModule(const std::string& path) {
    return path.ends_with(".slang-module") || path.ends_with(".slang-lib");
}

class SlangcLine {
public:
    Invocation read(std::span<const std::string> arguments) {
        table = {.tool = "slangc", .flags = flags(), .operand = [this](const std::string& path) { addInput(path); }};
        table.read(arguments);
        Invocation invocation{.text = answer,
                              .exitCodes = {0, -1, -1, 3}, // 255, except on Windows.
                              .exitCodesOfRules = {{std::string(nameOf(RuleId::Usage)), 1}}};
        if (asksForHelp) return invocation;
        if (unit.inputs.empty() && !job.otherDependencies.empty())
            unit.inputs = {{.path = job.otherDependencies.front(), .language = Language::Slang}};
        if (unit.inputs.empty() && !answer.empty()) return invocation;
        if (unit.inputs.empty()) refuseCommandLine("no input is named", "name a Slang or HLSL file");
        planOutputs();
        job.units = {unit};
        invocation.jobs = {job};
        return invocation;
    }

private:
    std::vector<std::string>& handed() { return unit.options.frontEnd.slangcArguments; }

    void handOver(FlagUse& use, size_t values) {
        for (size_t i = 0; i < values; ++i) use.take();
        handed().insert(handed().end(), use.words().begin(), use.words().end());
    }

    std::vector<ToolFlag> flags() {
        const auto toSlang = [this](size_t values) { return [=, this](FlagUse& use) { handOver(use, values); }; };
        // A library that --link names has to lay out memory and treat floats as the shader does.
        const auto toLibrariesToo = [this](size_t values) {
            return [=, this](FlagUse& use) {
                handOver(use, values);
                std::vector<std::string>& shared = unit.options.frontEnd.flags;
                shared.insert(shared.end(), use.words().begin(), use.words().end());
            };
        };
        const auto toSlangAndSet = [this](bool& flag, size_t values = 0) {
            return [&flag, values, this](FlagUse& use) {
                handOver(use, values);
                flag = true;
            };
        };
        const auto store = [](auto& value) { return [&value](FlagUse& use) { value = use.take(); }; };
        return {
            {"-h -help --help", [this](FlagUse& use) { answerWithHelp(use); }},
            {"-v -version", [this](FlagUse&) { answer = frontend::slangVersion() + "\n"; }},

            // Inputs
            {"--",
             [this](FlagUse& use) {
                 while (!use.rest().empty()) addInput(use.take());
             }},
            {"-lang",
             [this](FlagUse& use) {
                 handOver(use, 1);
                 language = use.words()[1];
             }},
            {"-r",
             [this](FlagUse& use) {
                 handOver(use, 1);
                 if (isFile(use.words()[1])) job.otherDependencies.push_back(use.words()[1]);
             }},
            {"-D*", [this](FlagUse& use) { define(use.value()); }},
            {"-I*", [this](FlagUse& use) { unit.options.frontEnd.includeDirectories.push_back(use.value()); }},

            // Outputs
            {"-o", [this](FlagUse& use) { outputPaths.push_back(use.take()); }},
            {"-target", [this](FlagUse& use) { addTarget(use.take()); }},
            {"-depfile", store(depfilePath)},
            {"-reflection-json",
             [this](FlagUse& use) {
                 handOver(use, 1);
                 reflectionPath = use.words()[1];
             }},
            {"-source-embed-style", [this](FlagUse& use) { chooseEmbedding(use); }},
            {"-source-embed-name", store(module.name)},
            {"-source-embed-language", [](FlagUse& use) { use.choice(use.take(), "c C cpp c++ C++ cxx"); }},
            {"-separate-debug-info", [this](FlagUse&) { separatesDebugInfo = true; }},
            {"-separate-debug-info-output", store(module.debugPath)},
            {"-coverage-manifest-output", store(coveragePath)},
            {"-E -output-preprocessor",
             [this](FlagUse&) {
                 handed().emplace_back("-E");
                 preprocesses = true;
             }},
            {"-no-codegen -skip-codegen", [this](FlagUse&) { skipsCode = true; }},
            {"-embed-downstream-ir", toSlangAndSet(embedsSpirv)},

            // What muster does in place of Slang's optimizer
            {"-O*", [this](FlagUse& use) { chooseLevel(use); }},
            {"-g*", [this](FlagUse& use) { chooseDebugInfo(use); }},
            {"-debug-info-include-source", toSlangAndSet(includesSource)},
            {"-preserve-params", [this](FlagUse&) { unit.options.preserveBindings = true; }},
            {"-skip-spirv-validation", [this](FlagUse&) { unit.options.validate = false; }},
            {"-X*", [this](FlagUse& use) { passDownstream(use); }},
            {"-spirv-opt-path", [](FlagUse& use) { use.take(); }},
            // muster prints the messages, and reads the files.
            {"-enable-experimental-rich-diagnostics -enable-machine-readable-diagnostics", isImplied},
            {"-diagnostic-color -file-system -help-style", [](FlagUse& use) { use.take(); }},

            // What concerns Slang alone
            {"-profile",
             [this](FlagUse& use) {
                 handOver(use, 1);
                 profile = use.words()[1];
             }},
            {"-specialize", [this](FlagUse& use) { specialize(use); }},
            {"-trace-coverage -trace-function-coverage -trace-branch-coverage", toSlangAndSet(tracesCoverage)},
            {"-trace-coverage-binding", toSlangAndSet(tracesCoverage, 2)},
            {"-matrix-layout-column-major -matrix-layout-row-major -force-glsl-scalar-layout -fvk-use-scalar-layout "
             "-fvk-use-dx-layout -fvk-use-c-layout -fvk-use-gl-layout",
             toLibrariesToo(0)},
            {"-fp-mode -floating-point-mode -denorm-mode-fp16 -denorm-mode-fp32 -denorm-mode-fp64", toLibrariesToo(1)},
            {"-fvk-b-shift -fvk-s-shift -fvk-t-shift -fvk-u-shift -fvk-bind-globals", toLibrariesToo(2)},
            {"-W* -allow-glsl -default-image-format-unknown -disable-dynamic-dispatch "
             "-disable-non-essential-validations "
             "-disable-short-circuit -disable-source-map -disable-specialization -dump-ir -dump-ir-ids "
             "-dump-warning-diagnostics -emit-cpu-via-cpp -emit-cpu-via-llvm -emit-ir -emit-spirv-directly "
             "-emit-spirv-via-glsl -enable-effect-annotations -enable-experimental-dynamic-dispatch "
             "-enable-experimental-passes -experimental-feature -fspv-reflect -fvk-invert-y -fvk-use-dx-position-w "
             "-fvk-use-entrypoint-name -ignore-capabilities -incomplete-library -loop-inversion "
             "-minimum-slang-optimization -msvc-style-bitfield-packing -no-hlsl-binding "
             "-no-hlsl-pack-constant-buffer-elements -no-mangle -obfuscate -output-includes "
             "-parameter-blocks-use-register-spaces -report-checkpoint-intermediates -report-detailed-perf-benchmark "
             "-report-downstream-time -report-dynamic-dispatch-sites -report-perf-benchmark "
             "-restrictive-capability-check -spirv-unified-descriptor-heap-stride -trace-coverage-boolean "
             "-track-liveness -unscoped-enum -validate-ir -validate-ir-detailed -validate-uniformity -verbose-paths "
             "-verify-debug-serial-ir -whole-program -zero-initialize",
             toSlang(0)},
            {"-entry -stage -capability -conformance -module-name -std -line-directive-mode -warnings-as-errors "
             "-warnings-disable -bindless-space-index -spirv-resource-heap-stride -spirv-sampler-heap-stride "
             "-trace-coverage-reserved-space -trace-coverage-counter-width -dump-ir-before -dump-ir-after "
             "-ir-compression -llvm-target-triple -llvm-cpu -llvm-features -dxc-path -fxc-path -glslang-path "
             "-nvrtc-path "
             "-metal-path -clang-path -gcc-path -llvm-path -tint-path -spirv-dis-path -spirv-link-path",
             toSlang(1)},
            {"-default-downstream-compiler", toSlang(2)},

            refused("-pass-through", "it has another compiler do Slang's work",
                    "use 'muster glslang' or 'muster glslc' for GLSL"),
            refused("-spirv-core-grammar", "muster reads SPIR-V by the grammar that it was built with",
                    "build muster with the SPIRV-Headers that have this grammar"),
            refused("-dump-ast -dump-intermediates -dump-intermediate-prefix -dump-repro -dump-repro-on-error "
                    "-extract-repro "
                    "-load-repro -load-repro-directory -repro-file-system -repro-fallback-directory -doc -archive-type "
                    "-compile-core-module -load-core-module -save-core-module -save-core-module-bin-source "
                    "-save-glsl-module-bin-source",
                    "it serves the debugging or building of Slang itself, with files that muster can't keep track of",
                    keepSlangc),
            refused("-dump-module -get-module-info -get-supported-module-versions -dxc-version -fxc-version "
                    "-glslang-version "
                    "-nvrtc-version -metal-version -clang-version -gcc-version -llvm-version -tint-version "
                    "-spirv-opt-version "
                    "-spirv-dis-version -spirv-link-version",
                    "it asks about Slang's modules or tools, and compiles nothing", keepSlangc),
            refused("-serial-ir -heterogeneous", "slangc lists it, but no longer takes it", "leave it out"),
        };
    }

    void answerWithHelp(FlagUse& use) {
        while (!use.rest().empty()) use.take();
        answer = table.help("[FLAG...] [--] INPUT...");
        asksForHelp = true;
    }

    /// The unit's one source stands for them all in messages. Slang reads the others through it.
    void addInput(const std::string& path) {
        if (path == "-" && language.empty())
            refuseCommandLine("standard input has no extension to tell its language", "give -lang slang");
        const bool isHlsl = language.empty() ? extension(path) == ".hlsl" : language == "hlsl";
        if (path == "-" && !unit.inputs.empty())
            refuseCommandLine("standard input must be the first input", "put - before the files");
        Source source{.path = path.starts_with('-') && path != "-" ? "./" + path : path,
                      .language = isHlsl ? Language::Hlsl : Language::Slang};
        handed().push_back(path == "-" ? std::string(slangcStdinName) : source.path);
        if (namesSlangModule(path))
            job.otherDependencies.push_back(path);
        else if (unit.inputs.empty())
            unit.inputs = {std::move(source)};
    }

    /// In slangc the first value of a macro counts, and no value is an empty one.
    void define(const std::string& text) {
        const size_t equals = std::min(text.find('='), text.size());
        const Define macro{text.substr(0, equals), text.substr(std::min(equals + 1, text.size()))};
        std::vector<Define>& defines = unit.options.frontEnd.defines;
        if (std::ranges::find(defines, macro.name, &Define::name) == defines.end()) defines.push_back(macro);
    }

    void specialize(FlagUse& use) {
        use.take();
        while (!use.rest().empty() && use.rest().front() == ",") {
            use.take();
            use.take();
        }
        handOver(use, 0);
    }

    void addTarget(const std::string& name) {
        if (name != "spirv" && name != "spirv-asm" && name != "spirv-assembly")
            refuseCommandLine(fmt::format("'-target {}' is not supported: muster makes SPIR-V alone", name),
                              std::string(keepSlangc));
        const Form form = name == "spirv" ? Form::Binary : Form::Assembly;
        if (std::ranges::find(targets, form) == targets.end()) targets.push_back(form);
    }

    void chooseEmbedding(FlagUse& use) {
        module.embedding = use.take();
        if (use.choice(module.embedding, "none default text binary-text u8 u16 u32 u64") == 0) module.embedding.clear();
    }

    /// Each level above 0 runs spirv-opt with inlining and the removal of what is unused.
    void chooseLevel(FlagUse& use) {
        const size_t level =
            use.attached().empty() ? 2 : use.choice(use.attached(), "0 none 1 default 2 high 3 maximal");
        unit.options.level = level < 2 ? Level::O0 : Level::O2;
    }

    void chooseDebugInfo(FlagUse& use) {
        constexpr size_t levelNames = 8;
        const size_t chosen =
            use.choice(use.attached().empty() ? "2" : use.attached(),
                       "0 none 1 minimal 2 standard 3 maximal default-format c7 pdb stabs coff dwarf");
        if (chosen < levelNames) debugLevel = chosen / 2; // A format is for other targets.
    }

    /// -Xtool FLAG, or -Xtool... FLAG... -X.
    void passDownstream(FlagUse& use) {
        const bool isList = use.attached().ends_with("...");
        if (!isList) use.take();
        while (isList && !use.rest().empty() && use.take() != "-X.") {
        }
        if (!use.attached().starts_with("spirv-opt")) return handOver(use, 0);
        for (const std::string& word : use.words().subspan(1))
            if (word != "-X.") optimizerFlags.push_back(word);
    }

    void applyOptimizerFlags() {
        optimizerFlags.insert(optimizerFlags.end(), {"in.spv", "-o", "out.spv"});
        const Invocation optimizer = parseSpirvOpt(optimizerFlags);
        if (optimizer.jobs.empty()) return;
        const Options& asked = optimizer.jobs.front().units.front().options;
        Options& options = unit.options;
        options.level = std::max(options.level, asked.level);
        options.strip = asked.strip;
        options.stripNonSemantic = asked.stripNonSemantic;
        options.freezeSpecDefaults = asked.freezeSpecDefaults;
        options.specDefaults = asked.specDefaults;
        const auto has = [&](std::string_view flag) { return std::ranges::count(optimizerFlags, flag) != 0; };
        options.preserveBindings |= has("--preserve-bindings");
        options.preserveInterface |= has("--preserve-interface");
        options.preserveSpecConstants |= has("--preserve-spec-constants");
    }

    /// With one target any name will do. Otherwise the extension tells.
    Form formOfOutput(const std::string& path) const {
        if (targets.size() == 1) return targets.front();
        if (extension(path) == ".spv") return Form::Binary;
        if (extension(path) == ".spv-asm") return Form::Assembly;
        refuseCommandLine(fmt::format("'-o {}' is not supported: its name doesn't say that it is SPIR-V", path),
                          "give -target spirv, or run slangc itself for another target");
    }

    void addSideFile(const std::string& path, const char* name) {
        unit.outputs.push_back({.path = path, .form = Form::SideFile, .name = name, .style = Style::Slangc});
    }

    void planModules() {
        for (const std::string& path : outputPaths) {
            module.path = path;
            module.form = formOfOutput(path);
            if (std::ranges::find(unit.outputs, module.form, &Output::form) != unit.outputs.end())
                refuseCommandLine("two outputs are named for one target",
                                  "run muster once for each entry point's file");
            unit.outputs.push_back(module);
            if (module.form == Form::Assembly) unit.outputs.back().debugPath.reset();
        }
        if (module.debugPath == "" && outputPaths.front() == "-")
            refuseCommandLine("standard output has no name to give the file of debug information",
                              "give -separate-debug-info-output FILE");
        if (tracesCoverage && !coveragePath && outputPaths.front() != "-")
            coveragePath = outputPaths.front() + ".coverage-manifest.json";
        if (coveragePath) addSideFile(*coveragePath, frontend::slangCoverageName);
    }

    void planOutputs() {
        if (includesSource && debugLevel == 0)
            refuseCommandLine("-debug-info-include-source needs debug information", "add -g1");
        if (module.debugPath && !separatesDebugInfo)
            refuseCommandLine("-separate-debug-info-output needs -separate-debug-info", "add it");
        if (separatesDebugInfo && !module.debugPath) module.debugPath = "";
        if (!optimizerFlags.empty()) applyOptimizerFlags();
        unit.options.debugInfo = debugLevel != 0;
        if (debugLevel != 0) handed().push_back(fmt::format("-g{}", debugLevel));

        const bool makesModule = std::ranges::any_of(outputPaths, namesSlangModule);
        if (targets.empty() && outputPaths.empty() && profile.starts_with("glsl_")) targets = {Form::Binary};
        const bool hasTarget = !targets.empty() || (!outputPaths.empty() && !makesModule);
        if (makesModule && (outputPaths.size() > 1 || (hasTarget && !embedsSpirv)))
            refuseCommandLine("a module is written alone, and can hold SPIR-V only with -embed-downstream-ir",
                              "leave out -target and the other outputs, or add -embed-downstream-ir");
        if (hasTarget) handed().insert(handed().begin(), {"-target", "spirv"});
        if (hasTarget && outputPaths.empty()) outputPaths = {"-"};

        if (preprocesses) {
            addSideFile("-", frontend::slangListingName);
        } else if (makesModule) {
            handed().insert(handed().end(), {"-o", outputPaths.front()});
            addSideFile(outputPaths.front(), frontend::slangModuleName);
        } else if (skipsCode) {
            handed().emplace_back("-no-codegen");
        } else if (hasTarget && !embedsSpirv) {
            unit.goal = Unit::Goal::Compile;
            planModules();
        }
        if (unit.goal == Unit::Goal::FrontEndOnly) unit.options.level = Level::Untouched;
        if (reflectionPath) addSideFile(*reflectionPath, frontend::slangReflectionName);
        if (depfilePath && !preprocesses && !skipsCode)
            job.depfiles = {
                {.path = *depfilePath == "-" ? "./-" : *depfilePath, .targets = outputPaths, .style = Style::Slangc}};
    }

    FlagTable table;
    Job job;
    Unit unit{.options = {.level = Level::O2}, .goal = Unit::Goal::FrontEndOnly};
    Output module{.style = Style::Slangc}; ///< What the outputs of SPIR-V have in common.
    std::vector<Form> targets;
    std::vector<std::string> outputPaths;
    std::vector<std::string> optimizerFlags;
    std::optional<std::string> depfilePath;
    std::optional<std::string> reflectionPath;
    std::optional<std::string> coveragePath;
    std::string language;
    std::string profile;
    std::string answer;
    size_t debugLevel = 0;
    bool asksForHelp = false;
    bool preprocesses = false;
    bool skipsCode = false;
    bool embedsSpirv = false;
    bool includesSource = false;
    bool separatesDebugInfo = false;
    bool tracesCoverage = false;
};

} // namespace

Invocation parseSlangc(std::span<const std::string> arguments) { return SlangcLine().read(arguments); }

} // namespace muster::driver
