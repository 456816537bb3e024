// `muster glslc`. Its stage, language and entry point hold for the files that follow them; all else for every file.
#include "driver/dialects/dialects.hpp"
#include "driver/dialects/flag_table.hpp"
#include "driver/dialects/glslang_flags.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

namespace muster::driver {
namespace {

class GlslcLine {
public:
    Invocation read(std::span<const std::string> arguments) {
        const FlagTable table{
            .tool = "glslc", .flags = flags(), .operand = [this](const std::string& path) { addInput(path); }};
        table.read(arguments);
        Invocation invocation{.text = wantsHelp ? table.help("[FLAG...] FILE...") : answer, .exitCodes = {0, 1, 1, 3}};
        if (!invocation.text.empty()) return invocation;
        refuseContradictions();
        if (silencesWarnings || failsOnWarnings) passed().emplace_back(silencesWarnings ? "-w" : "-Werror");
        for (const Source& input : inputs)
            if (input.language != Language::SpirvAssembly || product == Product::Module)
                invocation.jobs.push_back(jobFor(input));
        return invocation;
    }

private:
    enum class Product : uint8_t { Module, Assembly, PreprocessedText }; ///< A later one beats an earlier one.
    enum class Dependencies : uint8_t { None, Instead, Too };

    std::vector<std::string>& passed() { return options.frontEnd.flags; }

    std::vector<ToolFlag> flags() {
        const auto pass = [this](const char* name = nullptr) { return passOn(passed(), name); };
        return {
            {"-h --help", [this](FlagUse&) { wantsHelp = true; }},
            {"--version",
             [this](FlagUse&) {
                 answer =
                     fmt::format("muster as glslc\nglslang {}\n\nTarget: SPIR-V 1.0\n", frontend::glslangVersion());
             }},
            {"--show-limits", [this](FlagUse&) { answer = frontend::glslangLimits(GlslDefaults::Glslc); }},

            {"-o*", [this](FlagUse& use) { output = use.value(); }},
            {"-c", [this](FlagUse&) { compilesEach = true; }},
            {"-S", [this](FlagUse&) { product = std::max(product, Product::Assembly); }},
            {"-E", [this](FlagUse&) { product = Product::PreprocessedText; }},
            {"-mfmt=",
             [this](FlagUse& use) {
                 form = std::array{Form::Binary, Form::Initializer,
                                   Form::Numbers}[use.choice(use.attached(), "bin c num")];
             }},
            {"-M -MM -MD",
             [this](FlagUse& use) {
                 askForDependencies(use.name() == "-MD" ? Dependencies::Too : Dependencies::Instead);
             }},
            {"-MF", [this](FlagUse& use) { depfile = use.take(); }},
            {"-MT", [this](FlagUse& use) { depfileTarget = use.take(); }},

            {"-fshader-stage=", [this](FlagUse& use) { next.stage = stageIn(use, use.attached()); }},
            {"-fentry-point=", [this](FlagUse& use) { next.entry = use.attached(); }},
            {"-x*",
             [this](FlagUse& use) {
                 next.language = use.choice(use.value(), "glsl hlsl") == 0 ? Language::Glsl : Language::Hlsl;
             }},

            {"-D*", [this](FlagUse& use) { define(use); }},
            {"-I*", [this](FlagUse& use) { options.frontEnd.includeDirectories.push_back(use.value()); }},
            {"-std=", [this](FlagUse& use) { forceVersion(use); }},
            {"--target-env=", [this](FlagUse& use) { chooseTarget(use); }},
            {"--target-spv=",
             [this](FlagUse& use) {
                 use.choice(use.attached(), "spv1.0 spv1.1 spv1.2 spv1.3 spv1.4 spv1.5 spv1.6");
                 passed().push_back(use.words()[0]);
             }},
            {"-g", [this](FlagUse&) { options.debugInfo = true; }},
            {"-O -Os -O0", [this](FlagUse& use) { optimizes = use.name() != "-O0"; }},
            {"-fpreserve-bindings", [this](FlagUse&) { options.preserveBindings = true; }},
            // muster numbers ids afresh, so it needs no room above SPIR-V's limit, which the output must keep anyway.
            {"-fmax-id-bound=", [](FlagUse& use) { use.number(use.attached()); }},
            {"-w", [this](FlagUse&) { silencesWarnings = true; }},
            {"-Werror", [this](FlagUse&) { failsOnWarnings = true; }},

            {"-fauto-bind-uniforms -fauto-map-locations -fauto-combined-image-sampler -finvert-y -fnan-clamp", pass()},
            {"-fhlsl-16bit-types", pass("--hlsl-16bit-types")},
            {"-fhlsl_functionality1 -fhlsl-functionality1", pass("--hlsl-functionality1")},
            {"-fhlsl-iomap", pass("--hlsl-iomap")},
            {"-fhlsl-offsets", pass("--hlsl-offsets")},
            {"-flimit=", [this](FlagUse& use) { passed().insert(passed().end(), {"--limits", use.attached()}); }},
            {"-flimit-file*",
             [this](FlagUse& use) {
                 passed().insert(passed().end(), {"--limits", asUtf8(readFile(limitFiles.emplace_back(use.value())))});
             }},
            {"-fcbuffer-binding-base -fimage-binding-base -fsampler-binding-base -fssbo-binding-base "
             "-ftexture-binding-base -fuav-binding-base -fubo-binding-base",
             [this](FlagUse& use) {
                 passed().emplace_back(use.name());
                 if (const std::string stage = takeStage(use); stage != "all") passed().push_back(stage);
                 passed().push_back(std::to_string(use.number(use.take())));
             }},
            {"-fresource-set-binding", [this](FlagUse& use) { bindRegisters(use); }},

            refusedForOpenGl("--target-env=opengl*"),
            refused("-mfmt=wgsl", "muster writes only SPIR-V", "give its output to Tint or naga"),
        };
    }

    static std::string takeStage(FlagUse& use) {
        return !use.rest().empty() && frontend::stageOfName(use.rest()[0]) != Stage::Unknown ? use.take() : "all";
    }

    void bindRegisters(FlagUse& use) {
        const std::string stage = takeStage(use);
        const auto isFlag = [](const std::string& word) { return word.starts_with('-'); };
        do {
            const std::string words[] = {use.take(), std::to_string(use.number(use.take())),
                                         std::to_string(use.number(use.take()))};
            for (const std::string& word : words)
                passed().insert(passed().end(), {"--resource-set-binding", stage, word});
        } while (use.rest().size() >= 3 && std::ranges::none_of(use.rest().first(3), isFlag));
    }

    void define(FlagUse& use) {
        const std::string text = use.attached();
        const size_t equals = std::min(text.find('='), text.size());
        if (equals == 0 || text.starts_with("GL_"))
            use.refuseValue(text, "-DNAME or -DNAME=VALUE as one word, with a name that doesn't start with GL_");
        options.frontEnd.defines.push_back({text.substr(0, equals), text.substr(std::min(equals + 1, text.size()))});
    }

    void forceVersion(FlagUse& use) {
        const std::string standard = use.attached();
        use.choice(standard.substr(0, 3), "100 110 120 130 140 150 300 310 320 330 400 410 420 430 440 450 460");
        if (standard.size() > 3) use.choice(standard.substr(3), "core es compatibility");
        passed().push_back(use.words()[0]);
    }

    void chooseTarget(FlagUse& use) {
        const size_t chosen = use.choice(use.attached(), "vulkan vulkan1.0 vulkan1.1 vulkan1.2 vulkan1.3 vulkan1.4");
        options.targetEnv = chosen == 0 ? "vulkan1.0" : use.attached();
    }

    void askForDependencies(Dependencies how) {
        if (dependencies != Dependencies::None)
            refuseCommandLine("-M, -MM and -MD exclude each other", "give one of them, once");
        dependencies = how;
        if (how == Dependencies::Too) return;
        product = Product::PreprocessedText;
        silencesWarnings = true;
    }

    void addInput(const std::string& path) {
        if (path == "-" && std::ranges::find(inputs, path, &Source::path) != inputs.end())
            refuseCommandLine("standard input is named twice", "give - once");
        Source& input = inputs.emplace_back(next);
        input.path = path;
        if (next.stage == Stage::Unknown && lastSuffix(path) == "spvasm")
            input.language = Language::SpirvAssembly;
        else if (next.language == Language::ByExtension)
            input.language = lastSuffix(path) == "hlsl" ? Language::Hlsl : Language::Glsl;
    }

    bool namesOutputs() const { return compilesEach || product != Product::Module; }

    void refuseContradictions() const {
        if (inputs.empty()) refuseCommandLine("no input", "name a shader, or - for standard input");
        if (inputs.size() > 1 && !namesOutputs())
            refuseCommandLine("glslc doesn't link several files",
                              "give -c for one module each, or use 'muster compile' for one module from all");
        if (inputs.size() > 1 && !output.empty() && (output != "-" || product != Product::PreprocessedText))
            refuseCommandLine("-o names one output, and here are several",
                              "leave it out, or compile one file at a time");
        if (depfile || depfileTarget) {
            if (dependencies == Dependencies::None) refuseCommandLine("-MF and -MT need -M or -MD", "add -MD");
            if (inputs.size() > 1) refuseCommandLine("-MF and -MT are for one input", "compile one file at a time");
        }
        if (form && product != Product::Module)
            refuseCommandLine("-mfmt is for binary output", "leave out -mfmt, or -S, -E and -M");
    }

    /// "a.vert" gives "a.vert.spv", but only the six oldest stages keep their suffix: "a.mesh" gives "a.spv".
    std::string nameAfter(const std::string& path) const {
        const Stage stage = stageOfSuffix(lastSuffix(path));
        const bool keepsSuffix = stage != Stage::Unknown && stage <= Stage::Compute;
        return fileName((keepsSuffix ? path : path.substr(0, path.rfind('.'))) +
                        (product == Product::Assembly ? ".spvasm" : ".spv"));
    }

    Options optionsFor(const Source& input) const {
        if (input.language == Language::SpirvAssembly) return {.level = Level::O0, .targetEnv = "vulkan1.0"};
        Options chosen = options;
        std::vector<std::string>& words = chosen.frontEnd.flags;
        // The legalization of HLSL removes what is unused, as optimizing does.
        chosen.legalize = input.language == Language::Hlsl;
        chosen.level = optimizes || chosen.legalize ? Level::O2 : Level::O0;
        chosen.strip = optimizes && !chosen.debugInfo;
        if (const std::string suffix = lastSuffix(input.path); stageOfSuffix(suffix) != Stage::Unknown)
            words.insert(words.end(), {"--default-stage", suffix});
        if (product == Product::PreprocessedText) words.insert(words.end(), {"--stop-after", "preprocessing"});
        return chosen;
    }

    Job jobFor(const Source& input) const {
        const bool preprocesses = product == Product::PreprocessedText;
        const std::string named = output.empty() || preprocesses ? nameAfter(input.path) : output;
        const std::string path = !output.empty() ? output : preprocesses ? "-" : namesOutputs() ? named : "a.spv";
        Unit unit{.inputs = {input},
                  .options = optionsFor(input),
                  .goal = preprocesses ? Unit::Goal::FrontEndOnly : Unit::Goal::Compile};
        if (dependencies != Dependencies::Instead)
            unit.outputs.push_back({.path = path,
                                    .form = preprocesses                   ? Form::SideFile
                                            : product == Product::Assembly ? Form::Assembly
                                                                           : form.value_or(Form::Binary),
                                    .name = preprocesses ? frontend::glslangListingName : "",
                                    .style = Style::Glslc,
                                    .isPathImplied = output.empty()});
        Job job{.units = {std::move(unit)}, .otherDependencies = limitFiles};
        if (dependencies != Dependencies::None)
            job.depfiles.push_back(
                {.path = dependencies == Dependencies::Instead ? path : depfile.value_or(named + ".d"),
                 .targets = {depfileTarget.value_or(named)},
                 .style = Style::Glslc});
        return job;
    }

    Options options{.targetEnv = "vulkan1.0", .frontEnd = {.glslDefaults = GlslDefaults::Glslc}};
    Source next{.entry = "main"}; ///< What the flags so far say of the next file.
    std::vector<Source> inputs;
    std::vector<std::string> limitFiles;
    std::string output;
    std::string answer;
    Product product = Product::Module;
    std::optional<Form> form;
    Dependencies dependencies = Dependencies::None;
    std::optional<std::string> depfile;
    std::optional<std::string> depfileTarget;
    bool wantsHelp = false;
    bool compilesEach = false;
    bool optimizes = false;
    bool silencesWarnings = false;
    bool failsOnWarnings = false;
};

} // namespace

Invocation parseGlslc(std::span<const std::string> arguments) { return GlslcLine().read(arguments); }

} // namespace muster::driver
