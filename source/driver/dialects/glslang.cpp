// `muster glslang`. All the files of a line are one program: those of a stage are linked into one module, and the
// stages must fit together. So each stage is a unit whose front end is told about every file.
#include "driver/dialects/dialects.hpp"
#include "driver/dialects/flag_table.hpp"
#include "driver/dialects/glslang_flags.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

namespace muster::driver {
namespace {

bool startsWithDigit(std::span<const std::string> words, size_t index) {
    return index < words.size() && std::isdigit(static_cast<unsigned char>(words[index][0])) != 0;
}

class GlslangLine {
public:
    Invocation read(std::span<const std::string> arguments) {
        FlagTable table{.tool = "glslang", .flags = jobFlags(), .longFlagsIgnoreCase = true};
        for (const auto& more : {languageFlags(), bindingFlags()})
            table.flags.insert(table.flags.end(), more.begin(), more.end());
        table.operand = [this](const std::string& path) {
            if (path == "-") refuseCommandLine("glslang doesn't take - for standard input", "give --stdin -S STAGE");
            if (path.ends_with(".conf"))
                limitsFile = path;
            else
                paths.push_back(path);
        };
        table.read(arguments);
        Invocation invocation{.text = wantsHelp ? table.help("[FLAG...] FILE...") : answer, .exitCodes = {0, 2, 2, 3}};
        // glslang tells bad usage, which includes a missing file, and the errors of linking from those of compiling.
        invocation.exitCodesOfRules = {{"usage", 1},          {"io", 1},         {"link-error", 3},
                                       {"no-entry-point", 3}, {"call-cycle", 3}, {"unknown-callee", 3}};
        invocation.hidesSourceMessages = isSilent;
        if (readsStandardInput) paths = {"-"};
        if (wantsHelp || (paths.empty() && !answer.empty())) return invocation;
        std::vector<Source> sources;
        for (const std::string& path : paths) sources.push_back(sourceAt(path));
        refuseContradictions();
        finishOptions(arguments);
        invocation.printsMessagesToOutput = !links && !preprocesses;
        if (links && !exportsFunctions) {
            invocation.jobs.push_back(programJob(sources));
        } else {
            for (const Source& source : sources) invocation.jobs.push_back(programJob({source}));
        }
        return invocation;
    }

private:
    std::vector<std::string>& passed() { return options.frontEnd.flags; }
    void pass(std::initializer_list<std::string> words) { passed().insert(passed().end(), words); }
    static auto set(bool& flag) {
        return [&flag](FlagUse&) { flag = true; };
    }

    /// What is made, and where it goes.
    std::vector<ToolFlag> jobFlags() {
        return {
            {"-h --help", set(wantsHelp)},
            {"-v --version", [this](FlagUse&) { answer += frontend::glslangBanner(); }},
            {"-dumpversion -dumpfullversion", [this](FlagUse&) { answer += frontend::glslangBareVersion() + "\n"; }},
            {"-c", [this](FlagUse&) { answer += frontend::glslangLimits(GlslDefaults::Glslang); }},

            {"-V -V100", [this](FlagUse&) { makesSpirv = links = true; }},
            {"--client",
             [this](FlagUse& use) {
                 if (use.choice(use.take(), "vulkan100 opengl100") == 1) refuseOpenGl(use);
                 makesSpirv = links = true;
             }},
            {"--target-env", [this](FlagUse& use) { chooseTarget(use); }},
            {"-l", set(links)},
            {"--no-link", set(exportsFunctions)},
            {"-E", set(preprocesses)},
            {"--stdin", set(readsStandardInput)},
            {"-S", [this](FlagUse& use) { stage = stageIn(use, use.take()); }},
            {"-D", set(readsHlsl)},
            {"-e --entry-point", [this](FlagUse& use) { entry = use.take(); }},

            {"-o", [this](FlagUse& use) { output = use.take(); }},
            {"-x", set(writesNumbers)},
            {"--variable-name --vn", [this](FlagUse& use) { variable = use.take(); }},
            {"--depfile", [this](FlagUse& use) { depfile = use.take(); }},
            {"-H", [this](FlagUse&) { makesSpirv = links = printsListing = true; }},
            {"--spirv-dis", set(printsAssembly)},
            {"-i", [this](FlagUse&) { askForListing("--syntax-tree"); }},
            {"--dump-builtin-symbols", [this](FlagUse&) { askForListing("--dump-builtin-symbols"); }},
            {"-q", set(reflects)},
            {reflectionFlags,
             [this](FlagUse& use) { reflection |= 1U << use.choice(lowerCase(use.name()), reflectionFlags); }},

            {"-O -Os", set(optimizes)},
            {"-Od", set(disablesOptimizer)},
            {"-g -g0 -gV -gVS", [this](FlagUse& use) { debugFlag = use.name(); }},
            {"-w --suppress-warnings", passOn(passed(), "-w")},
            {"-s", set(isSilent)},
            // muster always validates, names no file that is fine, and gives columns; -t changes only glslang's speed.
            {"--spirv-val --quiet --error-column -t", isImplied},

            refusedForOpenGl("-G*"),
            refused("-m", "it tests glslang itself for leaks, and writes nothing", "leave it out"),
        };
    }

    /// How the source is read.
    std::vector<ToolFlag> languageFlags() {
        const auto as = [this](const char* name = nullptr) { return passOn(passed(), name); };
        return {
            {"-D* --d --define-macro",
             [this](FlagUse& use) {
                 const std::string text = firstLine(use.value());
                 const size_t equals = text.find('=');
                 addToPreamble("#define " +
                                   (equals == std::string::npos ? text : std::string(text).replace(equals, 1, " ")),
                               "define-macro " + text);
             }},
            {"-U* --u --undef-macro",
             [this](FlagUse& use) {
                 const std::string name = firstLine(attachedOrNext(use));
                 addToPreamble("#undef " + name, "undef-macro " + name);
             }},
            {"-P* --p --preamble-text",
             [this](FlagUse& use) {
                 const std::string text = firstLine(attachedOrNext(use));
                 addToPreamble(text, "preamble-text" + text);
             }},
            {"-I*", [this](FlagUse& use) { options.frontEnd.includeDirectories.push_back(attachedOrNext(use)); }},
            {"--source-entrypoint --sep", [this](FlagUse& use) { pass({"--source-entrypoint", use.take()}); }},
            {"--glsl-version",
             [this](FlagUse& use) {
                 const std::string& version = use.take();
                 use.choice(version, "100 110 120 130 140 150 300es 310es 320es 330 400 410 420 430 440 450 460");
                 pass({"--glsl-version", version});
             }},
            {"-d", [this](FlagUse&) { pass({"--default-version", "110"}); }},
            {"-R", as("--relaxed-vulkan-rules")},
            {"-r --relaxed-errors", as("--relaxed-errors")},
            {"-C", as("--cascading-errors")},
            {"--enhanced-msgs", as("--enhanced-messages")},
            {"--absolute-path", as("--absolute-path")},
            {"--keep-uncalled --ku", as("--keep-uncalled")},
            {"--lto", as("--lto")},
            {"--validate-io", as("--validate-io")},
            {"--invert-y --iy", as("-finvert-y")},
            {"--nan-clamp", as("-fnan-clamp")},
            {"--discard-is-terminate", as("--discard-is-terminate")},
            {"--no-storage-format --nsf", as("--no-storage-format")},
            {"--auto-sampled-textures", as("-fauto-combined-image-sampler")},
            {"--flatten-uniform-array --flatten-uniform-arrays --fua", as("--flatten-uniform-arrays")},
            {"-fhlsl_functionality1", as("--hlsl-functionality1")},
            {"--hlsl-dx-position-w", as("--hlsl-dx-position-w")},
            {"--hlsl-dx9-compatible", as("--hlsl-dx9-compatible")},
            {"--hlsl-enable-16bit-types", as("--hlsl-16bit-types")},
            {"--hlsl-iomap --hlsl-iomapper --hlsl-iomapping", as("--hlsl-iomap")},
            {"--hlsl-offsets", as("--hlsl-offsets")},
        };
    }

    /// Where resources, inputs and outputs go.
    std::vector<ToolFlag> bindingFlags() {
        const auto shift = [this](const char* kind) {
            return [this, kind](FlagUse& use) { shiftBindings(use, kind); };
        };
        const auto number = [](FlagUse& use) { return std::to_string(use.number(use.take())); };
        return {
            {"--auto-map-binding --auto-map-bindings --amb", passOn(passed(), "-fauto-bind-uniforms")},
            {"--auto-map-locations --aml", passOn(passed(), "-fauto-map-locations")},
            {"--bindings-per-resource-type", passOn(passed(), "--bindings-per-resource-type")},
            {"--relax-set-binding-limits", passOn(passed(), "--relax-set-binding-limits")},
            {"--shift-image-binding --shift-image-bindings --sib", shift("image")},
            {"--shift-sampler-binding --shift-sampler-bindings --ssb", shift("sampler")},
            {"--shift-ssbo-binding --shift-ssbo-bindings --sbb", shift("ssbo")},
            {"--shift-texture-binding --shift-texture-bindings --stb", shift("texture")},
            {"--shift-uav-binding --shift-uav-bindings --suavb", shift("uav")},
            {"--shift-ubo-binding --shift-ubo-bindings --sub --shift-cbuffer-binding --shift-cbuffer-bindings --scb",
             shift("ubo")},
            {"--shift-combined-sampler-binding --shift-combined-sampler-bindings --scsb", shift("combined-sampler")},
            {"--shift-as-binding --shift-as-bindings --sab", shift("as")},
            {"--resource-set-binding --resource-set-bindings --rsb", [this](FlagUse& use) { bindResources(use); }},
            {"--set-atomic-counter-block --sacb",
             [=, this](FlagUse& use) { passIfRelaxed({"--set-atomic-counter-block", use.take(), number(use)}); }},
            {"--set-default-uniform-block --sdub",
             [=, this](FlagUse& use) {
                 passIfRelaxed({"--set-default-uniform-block", use.take(), number(use), number(use)});
             }},
            refused("--set-block-backing", "glslang lists it in its help, but doesn't take it",
                    "write --set-block-storage"),
            {"--set-block-storage --sbs",
             [this](FlagUse& use) {
                 passIfRelaxed({"--set-block-storage", use.take(), use.take()});
                 use.choice(use.words().back(), "uniform buffer push_constant");
             }},
            {"--uniform-base", [=, this](FlagUse& use) { pass({"--uniform-base", number(use)}); }},
            {"-u*",
             [this](FlagUse& use) {
                 const std::string text = use.attached();
                 const size_t colon = text.find(':');
                 if (colon == std::string::npos) use.refuseValue(text, "-uNAME:LOCATION");
                 pass(
                     {"--uniform-location", text.substr(0, colon), std::to_string(use.number(text.substr(colon + 1)))});
             }},
        };
    }

    static std::string firstLine(const std::string& text) { return text.substr(0, text.find('\n')); }

    /// A short flag has its value in the same word, and a long one in the next.
    static std::string attachedOrNext(FlagUse& use) {
        if (use.name().starts_with("--")) return use.take();
        if (use.attached().empty())
            refuseCommandLine(fmt::format("{} lacks a value", use.name()),
                              "write the value right after it, with no blank");
        return use.attached();
    }

    [[noreturn]] static void refuseOpenGl(const FlagUse& use) {
        const ToolFlag flag = refusedForOpenGl("");
        refuseCommandLine(fmt::format("'{} {}' is not supported: {}", use.name(), use.words().back(), flag.reason),
                          std::string(flag.fix));
    }

    void addToPreamble(const std::string& line, const std::string& process) {
        pass({"--preamble-text", line, "--process", process});
    }
    void passIfRelaxed(std::initializer_list<std::string> words) { relaxedFlags.insert(relaxedFlags.end(), words); }

    void askForListing(const char* frontEndFlag) {
        pass({frontEndFlag});
        wantsListing = true;
    }

    void chooseTarget(FlagUse& use) {
        const std::string& name = use.take();
        if (name == "opengl") refuseOpenGl(use);
        use.choice(name, "vulkan1.0 vulkan1.1 vulkan1.2 vulkan1.3 vulkan1.4 spirv1.0 spirv1.1 spirv1.2 spirv1.3 "
                         "spirv1.4 spirv1.5 spirv1.6");
        if (name.starts_with("vulkan")) {
            options.targetEnv = name;
            makesSpirv = links = true;
        } else {
            pass({"--target-spv=spv" + name.substr(5)});
            namesSpirvVersion = true;
        }
    }

    /// [STAGE] BASE, or [STAGE] BASE SET [BASE SET]...
    void shiftBindings(FlagUse& use, const char* kind) {
        const std::string only(startsWithDigit(use.rest(), 0) ? "all"
                                                              : frontend::extensionOfStage(stageIn(use, use.take())));
        const auto pairFollows = [&] { return startsWithDigit(use.rest(), 0) && startsWithDigit(use.rest(), 1); };
        const auto number = [&] { return std::to_string(use.number(use.take())); };
        if (!pairFollows()) return pass({"--shift-binding", kind, only, number(), "all"});
        while (pairFollows()) pass({"--shift-binding", kind, only, number(), number()});
    }

    /// SET, or STAGE SET, or STAGE NAME SET BINDING [NAME SET BINDING]...; all words up to the next flag count.
    void bindResources(FlagUse& use) {
        if (startsWithDigit(use.rest(), 0)) return pass({"--resource-set-binding", "all", use.take()});
        const std::string only(frontend::extensionOfStage(stageIn(use, use.take())));
        size_t count = 0;
        for (; !use.rest().empty() && !use.rest()[0].starts_with('-'); ++count)
            pass({"--resource-set-binding", only, use.take()});
        if (count != 1 && count % 3 != 0)
            use.refuseValue(use.words().back(),
                            "a set, or names with a set and a binding each; and put a flag before the files");
    }

    /// By the suffix, or by the one before .glsl or .hlsl. One .hlsl file makes them all HLSL, but not with -S.
    Source sourceAt(const std::string& path) {
        if (stage != Stage::Unknown) return {.path = path, .stage = stage, .entry = entry};
        std::string suffix = lastSuffix(path);
        readsHlsl |= suffix == "hlsl";
        if (suffix == "glsl" || suffix == "hlsl") suffix = lastSuffix(path.substr(0, path.rfind('.')));
        if (stageOfSuffix(suffix) == Stage::Unknown)
            refuseCommandLine(fmt::format("cannot tell the stage of '{}'", path),
                              "give -S STAGE, or name the file after its stage, as in blur.comp or blur.comp.hlsl");
        return {.path = path, .stage = stageOfSuffix(suffix), .entry = entry};
    }

    bool passes(std::string_view flag) const { return std::ranges::count(options.frontEnd.flags, flag) > 0; }

    void refuseContradictions() const {
        if (paths.empty()) refuseCommandLine("no input", "name a shader, or give --stdin -S STAGE");
        if (preprocesses && links)
            refuseCommandLine("-E can't go with linking, which -V and -l ask for", "leave those out");
        if (!links && (reflects || passes("--lto") || passes("--validate-io")))
            refuseCommandLine("-q, --lto and --validate-io need linking", "add -V or -l");
        const bool debugs = !debugFlag.empty() && debugFlag != "-g0";
        if (!makesSpirv && (output || namesSpirvVersion || (!preprocesses && (readsHlsl || (debugs && !links)))))
            refuseCommandLine("-o, -g, HLSL and a SPIR-V version need SPIR-V as the output", "add -V");
        if (passes("--flatten-uniform-arrays") && !readsHlsl)
            refuseCommandLine("--flatten-uniform-arrays is for HLSL", "add -D");
    }

    void finishOptions(std::span<const std::string> arguments) {
        if (passes("--relaxed-vulkan-rules")) passed().insert(passed().end(), relaxedFlags.begin(), relaxedFlags.end());
        if (limitsFile) pass({"--no-default-limits", "--limits", asUtf8(readFile(*limitsFile), *limitsFile)});
        if (reflects) pass({"--reflection", std::to_string(reflection)});
        if (exportsFunctions) pass({"--export-functions"});
        if (debugFlag.starts_with("-gV"))
            pass({debugFlag, "--command-line", fmt::format("{}", fmt::join(arguments, " ")), canonicalPath(".")});
        if (!makesSpirv)
            pass({"--plain-glsl", "--stop-after", preprocesses ? "preprocessing" : links ? "linking" : "parsing"});
        options.strip = debugFlag == "-g0";
        options.debugInfo = !debugFlag.empty() && !options.strip;
        // The legalization of HLSL removes what is unused, as optimizing does. With -Od glslang leaves it undone, and
        // muster, which writes only valid modules, does it and removes nothing.
        options.legalize = readsHlsl;
        options.level = (optimizes || readsHlsl) && !disablesOptimizer ? Level::O2 : Level::O0;
        // Such a module has no entry point and may import functions, so there is nothing to specialize or check.
        if (exportsFunctions) {
            options.level = Level::Untouched;
            options.check = false;
        }
    }

    /// The order in which glslang writes the stages: the last one stays where -o names one file for all.
    static uint32_t rankOf(Stage which) {
        using enum Stage;
        constexpr std::array order{Vertex,
                                   TessellationControl,
                                   TessellationEvaluation,
                                   Geometry,
                                   Fragment,
                                   Compute,
                                   RayGeneration,
                                   Intersection,
                                   AnyHit,
                                   ClosestHit,
                                   Miss,
                                   Callable,
                                   Task,
                                   Mesh};
        return static_cast<uint32_t>(std::ranges::find(order, which) - order.begin());
    }

    Job programJob(std::vector<Source> sources) const {
        Options shared = options;
        if (sources.size() > 1)
            for (const Source& source : sources)
                shared.frontEnd.flags.insert(
                    shared.frontEnd.flags.end(),
                    {"--program-file", std::string(frontend::extensionOfStage(source.stage)), source.path});
        std::ranges::stable_sort(sources, {}, [](const Source& source) { return rankOf(source.stage); });
        sources.erase(std::ranges::unique(sources, {}, &Source::stage).begin(), sources.end());
        if (!makesSpirv) sources.resize(1);

        Job job;
        std::vector<std::string> written;
        for (Source& source : sources) {
            source.language = readsHlsl ? Language::Hlsl : Language::Glsl;
            Unit& unit = job.units.emplace_back(
                Unit{{source}, shared, {}, makesSpirv ? Unit::Goal::Compile : Unit::Goal::FrontEndOnly});
            if (job.units.size() == 1 && (preprocesses || reflects || wantsListing))
                unit.outputs.push_back({.path = "-", .form = Form::SideFile, .name = frontend::glslangListingName});
            if (!makesSpirv) continue;
            if (printsAssembly || printsListing)
                unit.outputs.push_back({.path = "-", .form = printsAssembly ? Form::Assembly : Form::Listing});
            if (output && &source != &sources.back()) continue;
            written.push_back(output.value_or(fmt::format("{}.spv", frontend::extensionOfStage(source.stage))));
            unit.outputs.push_back({.path = written.back(),
                                    .form = variable        ? Form::Header
                                            : writesNumbers ? Form::Numbers
                                                            : Form::Binary,
                                    .name = variable.value_or(""),
                                    .style = Style::Glslang,
                                    .isPathImplied = !output});
        }
        if (limitsFile) job.otherDependencies.push_back(*limitsFile);
        if (depfile && (links || preprocesses)) job.depfiles.push_back({*depfile, written, Style::Glslang});
        return job;
    }

    /// In the order of the bits of EShReflectionOptions.
    static constexpr std::string_view reflectionFlags =
        "--reflect-strict-array-suffix --reflect-basic-array-suffix --reflect-intermediate-io "
        "--reflect-separate-buffers "
        "--reflect-all-block-variables --reflect-unwrap-io-blocks --reflect-all-io-variables "
        "--reflect-shared-std140-ssbo --reflect-shared-std140-ubo";

    Options options{.targetEnv = "vulkan1.0", .frontEnd = {.glslDefaults = GlslDefaults::Glslang}};
    std::vector<std::string> relaxedFlags; ///< They count only with -R.
    std::vector<std::string> paths;
    Stage stage = Stage::Unknown;
    std::string entry;
    std::string debugFlag; ///< The last one counts.
    std::string answer;
    std::optional<std::string> output;
    std::optional<std::string> variable;
    std::optional<std::string> depfile;
    std::optional<std::string> limitsFile;
    unsigned reflection = 0;
    bool wantsHelp = false, wantsListing = false, reflects = false, isSilent = false;
    bool makesSpirv = false, namesSpirvVersion = false, links = false, exportsFunctions = false, preprocesses = false;
    bool readsStandardInput = false, readsHlsl = false, optimizes = false, disablesOptimizer = false;
    bool writesNumbers = false, printsListing = false, printsAssembly = false;
};

} // namespace

Invocation parseGlslang(std::span<const std::string> arguments) { return GlslangLine().read(arguments); }

} // namespace muster::driver
