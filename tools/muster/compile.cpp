#include "tools/muster/compile.hpp"

#include "support/os.hpp"
#include "tools/muster/reporter.hpp"
#include "tools/muster/words.hpp"

#include <fmt/format.h>

#include <memory>

namespace muster::cli {
namespace {

using driver::Form;

struct CompileSettings : ModuleSettings {
    driver::Destination destination;
    std::vector<std::string> outputs;
    ReportFormat format = ReportFormat::Text;
};

Status runCompile(CompileSettings& settings) {
    driver::Destination& to = settings.destination;
    // slangc takes one -o per entry point, and would write them all.
    for (const std::string& output : settings.outputs) {
        if (!to.file.empty() && to.file != output && !settings.isPipeline)
            refuseUsage(fmt::format("-o names both '{}' and '{}'", to.file, output), "run muster once for each output");
        if (to.file != "-") to.file = output;
    }
    if (settings.format != ReportFormat::Text && (to.file == "-" || to.depfile == "-"))
        refuseUsage("the report and an output would both go to standard output", "write the output to a file");
    Reporter reporter(settings.format);
    const std::vector<Source> operands = operandsOf(settings);
    return runAndReport(settings.isPipeline
                            ? driver::pipelineJob(operands, settings, to, settings.outputs, settings.arrayNames)
                            : driver::compileJobs(operands, settings, to),
                        settings, reporter);
}

Level parseLevel(const std::string& name) {
    const size_t level = parseChoice("-O", name, {"0", "1", "2", "3", "s"});
    return level == 0 ? Level::O0 : level == 1 ? Level::O1 : Level::O2;
}

BindingPoint parseBindingPoint(const std::string& place) {
    const size_t colon = place.find(':');
    if (colon == std::string::npos)
        refuseUsage(fmt::format("--report-binding cannot be '{}'", place), "give SET:BINDING, such as 3:0");
    return {static_cast<uint32_t>(parseCount("the set of --report-binding", place.substr(0, colon))),
            static_cast<uint32_t>(parseCount("the binding of --report-binding", place.substr(colon + 1)))};
}

Form parseEmit(const std::string& name) {
    if (name == "spirv") return Form::Binary; // These two are slangc's.
    if (name == "spirv-asm" || name == "spirv-assembly") return Form::Assembly;
    return static_cast<Form>(parseChoice("the output's form", name, {"bin", "asm", "c", "num", "header"}));
}

} // namespace

void applyModuleFlags(const std::vector<std::string>& words, ModuleSettings& settings) {
    Command command{.name = "compile"};
    addModuleFlags(command, settings);
    if (!parseArguments(command, words) || !settings.paths.empty())
        refuseUsage("options holds something that is not a flag",
                    "list files under sources, and write each word as a string of its own");
}

std::vector<std::string> flagsFromEnvironment() { return splitWords(os::environmentVariable("MUSTER_FLAGS")); }

void addModuleFlags(Command& command, ModuleSettings& settings) {
    Options& options = settings.options;
    command.flags.insert(
        command.flags.end(),
        {{"-O", "LEVEL",
          "-O0: link and specialize; -O1 (default): also inline, and promote to SSA; -O, -O2, -O3, -Os: also optimize",
          [&](const std::string& name) { options.level = parseLevel(name); }},
         {"--library", "", "Compile a library: exports are kept and stage queries stay open",
          setTo(options.library, true)},
         {"--no-check", "", "Skip all checks", setTo(options.check, false)},
         {"--baseline", "FILE", "Accept the findings in this file, which 'muster check --write-baseline' makes",
          storeIn(settings.baseline)},
         {"--write-baseline", "", "Accept all findings, and add them to the file of --baseline",
          setTo(settings.writesBaseline, true)},
         {"--instrument", "", "Check runtime conditions on the device", setTo(options.instrument, true)},
         {"--report-binding", "SET:BINDING", "Where --instrument puts its buffer (default: the next binding of set 0)",
          [&](const std::string& place) { options.reportBinding = parseBindingPoint(place); }},
         {"-g", "", "Keep debug information", setTo(options.debugInfo, true)},
         {"--strip", "", "Remove names too", setTo(options.strip, true)},
         {"--preserve-bindings", "", "Keep unused resources", setTo(options.preserveBindings, true)},
         {"--preserve-interface", "", "Keep unused inputs and outputs", setTo(options.preserveInterface, true)},
         {"--preserve-spec-constants", "", "Keep unused specialization constants",
          setTo(options.preserveSpecConstants, true)},
         {"--reflect", "", "Beside each output, write what 'muster reflect' says of it: a.spv gets a.spv.json",
          setTo(settings.writesReflection, true)},
         {"--emit", "FORM", "bin, asm, header (a C array), c (its initializer) or num (its numbers)",
          [&](const std::string& name) { settings.form = parseEmit(name); }},
         {"--variable-name", "NAME", "Write a header whose array has this name",
          [&](const std::string& name) { settings.arrayName = settings.arrayNames.emplace_back(name); }}});
    addInputFlags(command, settings);
}

Command compileCommand() {
    const auto settings = std::make_shared<CompileSettings>();
    driver::Destination& to = settings->destination;
    Command command{
        .name = "compile",
        .summary = "Compile shaders to checked, validated SPIR-V",
        .examples = "muster compile blur.comp -o blur.spv\n"
                    "muster compile -O -DTILE=16 --target-env vulkan1.2 shaders --out-dir spv\n"
                    "muster compile -O --pipeline water.vert water.frag --out-dir spv\n"
                    "muster compile water.frag --link noise.glsl -o water.spv --depfile water.d",
        .flags = {{"-o,--output", "FILE", "Write one module from all the inputs; - is standard output",
                   appendTo(settings->outputs)},
                  {"--out-dir", "FOLDER", "Write one module per input: a.comp gives FOLDER/a.comp.spv",
                   storeIn(to.folder)},
                  {"-c", "", "As --out-dir . where no output is named", setTo(to.isCurrentFolder, true)},
                  {"--depfile", "FILE", "Write the files that were read as a Make rule", storeIn(to.depfile)},
                  pipelineFlag(*settings),
                  formatFlag(settings->format),
                  {"--depfile-target", "NAME", "", storeIn(to.depfileTarget)},
                  {"--write-depfiles", "", "", setTo(to.writesDepfiles, true)},
                  {"--dependencies-only", "", "", setTo(to.isDependenciesOnly, true)}},
        .run = [settings] { return runCompile(*settings); }};
    addModuleFlags(command, *settings);
    return command;
}

} // namespace muster::cli
