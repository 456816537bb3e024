// `muster spirv-opt`. muster has one list of passes, so the flags choose a level and what must stay, not a sequence.
#include "driver/dialects/dialects.hpp"
#include "driver/dialects/flag_table.hpp"
#include "frontend/target.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <optional>
#include <sstream>

namespace muster::driver {
namespace {

constexpr std::string_view keepSpirvOpt = "run spirv-opt with that flag on muster's output";

class SpirvOptLine {
public:
    Invocation read(std::span<const std::string> arguments) {
        table = {.tool = "spirv-opt", .flags = flags(), .operand = [this](const std::string& path) {
                     setOnce(input, path, "input");
                 }};
        table.read(arguments);
        Invocation invocation{.text = answer, .exitCodes = {0, 1, 1, 3}};
        if (!answer.empty()) return invocation;
        if (!output) refuseCommandLine("no output is named", "give -o FILE, or -o - for standard output");

        // An application can see the removal of a resource, so that needs a pass that removes it in spirv-opt too.
        options.preserveBindings |= !removesUnused;
        options.preserveInterface |= !removesUnused;
        options.preserveSpecConstants |= !removesUnused;
        // Only Vulkan has rules for the layout of blocks.
        if (skipsLayoutRules) options.targetEnv = fmt::format("spv1.{}", frontend::requestedTarget(options)->spirv);
        const Unit unit{.inputs = {{.path = input.value_or("-"), .language = Language::Spirv}},
                        .options = options,
                        .outputs = {{.path = *output, .style = Style::SpirvOpt}}};
        invocation.jobs.push_back({.units = {unit}});
        return invocation;
    }

private:
    std::vector<ToolFlag> flags() {
        const auto set = [](bool& flag) { return [&flag](FlagUse&) { flag = true; }; };
        const auto optimize = [this](bool removes, bool legalizes) {
            return [=, this](FlagUse&) {
                options.level = Level::O2;
                options.legalize |= legalizes;
                removesUnused |= removes;
            };
        };
        return {
            {"-h --help", [this](FlagUse&) { answer = table.help("[FLAG...] [INPUT] -o OUTPUT"); }},
            {"--version", [this](FlagUse&) { answer = fmt::format("{}\n", spvSoftwareVersionDetailsString()); }},
            {"-o", [this](FlagUse& use) { setOnce(output, use.take(), "output"); }},
            {"-Oconfig=", [this](FlagUse& use) { readConfiguration(use.attached()); }},
            {"--target-env=",
             [this](FlagUse& use) {
                 options.targetEnv = use.attached();
                 frontend::requestedTarget(options); // Refuses an unknown one.
             }},
            {"--time-report", set(options.timePasses)},

            {"-O -Os --eliminate-dead-code-aggressive", optimize(true, false)},
            {"--legalize-hlsl", optimize(true, true)},
            {"--fix-storage-class --interpolate-fixup --legalize-multidim-array", optimize(false, true)},
            {"--ccp --cfg-cleanup --combine-access-chains --convert-local-access-chains --copy-propagate-arrays "
             "--eliminate-dead-branches --eliminate-dead-functions --eliminate-dead-inserts --eliminate-dead-members "
             "--eliminate-insert-extract --eliminate-local-multi-store --eliminate-local-single-block "
             "--eliminate-local-single-store --fold-spec-const-op-composite --if-conversion "
             "--inline-entry-points-exhaustive --inline-entry-points-opaque --local-redundancy-elimination "
             "--loop-unroll "
             "--merge-blocks --merge-return --private-to-local --reduce-load-size --reduce-load-size= "
             "--redundancy-elimination --scalar-replacement --scalar-replacement= --simplify-instructions "
             "--ssa-rewrite "
             "--vector-dce --wrap-opkill",
             optimize(false, false)},
            // muster's reader and writer do these at every level.
            {"--compact-ids --eliminate-dead-const --fix-opextinst-opcodes --flatten-decorations --remove-duplicates "
             "--unify-const",
             isImplied},

            {"--strip-debug", set(options.strip)},
            {"--strip-nonsemantic --strip-reflect", set(options.stripNonSemantic)},
            {"--freeze-spec-const", set(options.freezeSpecDefaults)},
            {"--set-spec-const-default-value --set-spec-const-default-value=",
             [this](FlagUse& use) { setDefaults(use); }},
            {"--preserve-bindings", set(options.preserveBindings)},
            {"--preserve-interface", set(options.preserveInterface)},
            {"--preserve-spec-constants", set(options.preserveSpecConstants)},

            // These let the validator pass what only legalization makes valid, and muster writes only valid modules.
            {"--before-hlsl-legalization --relax-logical-pointer --relax-struct-store", set(options.legalize)},
            {"--skip-validation", [this](FlagUse&) { options.validate = false; }},
            {"--skip-block-layout", set(skipsLayoutRules)},
            // muster never changes a layout and allows each that a device can, and it validates its output.
            {"--relax-block-layout --scalar-block-layout --workgroup-scalar-block-layout --validate-after-all",
             isImplied},
            // muster numbers ids afresh, so it needs no room above SPIR-V's limit, which the output must keep anyway.
            {"--max-id-bound=",
             [](FlagUse& use) {
                 if (use.number(use.attached()) < 0x3FFFFF) use.refuseValue(use.attached(), "4194303 or more");
             }},

            refused("--convert-to-sampled-image* --descriptor-scalar-replacement --descriptor-array-scalar-replacement "
                    "--descriptor-composite-scalar-replacement --eliminate-dead-input-components "
                    "--eliminate-dead-variables "
                    "--remove-unused-interface-variables --resolve-binding-conflicts --split-combined-image-sampler "
                    "--struct-packing* --switch-descriptorset* --trim-capabilities",
                    "it changes what the application sees, in a way that -O doesn't", keepSpirvOpt),
            refused("--amd-ext-to-khr --convert-relaxed-to-half --convert-to-untyped --fix-func-call-param "
                    "--graphics-robust-access --modify-maximal-reconvergence* --relax-float-ops --remove-dont-inline "
                    "--replace-desc-array-access-using-var-index --replace-invalid-opcode --spread-volatile-semantics "
                    "--upgrade-memory-model --workaround-1209",
                    "it changes what the shader does or asks of the device, which -O doesn't", keepSpirvOpt),
            refused(
                "--canonicalize-ids --code-sink --loop-fission* --loop-fusion* --loop-invariant-code-motion "
                "--loop-peeling --loop-peeling-threshold* --loop-unroll-partial* --loop-unswitch --strength-reduction",
                "it is an optimization that -O doesn't cover", keepSpirvOpt),
            refused("--print-all", "muster's passes are not spirv-opt's", "'muster inspect' shows what they make"),
            refused("--target-env=opencl* --target-env=opengl*", "muster checks and validates for Vulkan",
                    "keep spirv-opt for the modules of other APIs"),
        };
    }

    static void setOnce(std::optional<std::string>& path, const std::string& given, std::string_view what) {
        if (path)
            refuseCommandLine(fmt::format("both '{}' and '{}' are named as the {}", *path, given, what), "name one");
        path = given;
    }

    void readConfiguration(const std::string& path) {
        if (isInConfiguration)
            refuseCommandLine("-Oconfig can't stand in a configuration file", "put its flags in its place");
        std::string text = asUtf8(readFile(path), path);
        std::ranges::replace(text, '\r', '\n');
        std::vector<std::string> words;
        for (const std::string_view line : split(text, '\n')) {
            std::istringstream stream{std::string(line.starts_with('#') ? "" : line)};
            for (std::string word; stream >> word;) words.push_back(word);
        }
        isInConfiguration = true;
        table.read(words);
        isInConfiguration = false;
    }

    void setDefaults(FlagUse& use) {
        std::istringstream pairs(use.value());
        for (std::string pair; pairs >> pair;) {
            const size_t colon = pair.find(':');
            if (colon >= pair.size() - 1) use.refuseValue(pair, "ids with their values, such as \"1:100 2:0.5\"");
            const SpecValue value{use.number(pair.substr(0, colon)), pair.substr(colon + 1)};
            if (!options.freezeSpecDefaults) options.specDefaults.push_back(value); // Otherwise none is left by now.
        }
    }

    FlagTable table;
    Options options{.level = Level::O0, .targetEnv = "spv1.6"};
    std::optional<std::string> input;
    std::optional<std::string> output;
    std::string answer;
    bool removesUnused = false;
    bool skipsLayoutRules = false;
    bool isInConfiguration = false;
};

} // namespace

Invocation parseSpirvOpt(std::span<const std::string> arguments) { return SpirvOptLine().read(arguments); }

} // namespace muster::driver
