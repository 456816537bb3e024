// libFuzzer's entry points. MUSTER_FUZZ_TARGET names what they fuzz. A refusal is fine; any other exception is a
// finding.
#include "device/script/script.hpp"
#include "diagnostics/policy.hpp"
#include "diagnostics/refusal.hpp"
#include "driver/baseline.hpp"
#include "driver/project/manifest.hpp"
#include "execution.hpp"
#include "inspect/inspect.hpp"
#include "ir/reader.hpp"
#include "ir/writer.hpp"
#include "spirv_mutator.hpp"
#include "support/files.hpp"
#include "support/os.hpp"

#include <muster/instrument.hpp>
#include <muster/muster.hpp>

#include <map>
#include <stdexcept>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

namespace muster::fuzz {
namespace {

std::vector<uint32_t> wordsOf(std::string_view bytes) {
    std::vector<uint32_t> words(bytes.size() / 4);
    bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * 4);
    return words;
}

void fuzzReader(std::string_view bytes) {
    Module module;
    readModule(module, wordsOf(bytes));
    writeModule(module);
}

/// Whatever the validator lets in must come out valid, or be refused.
void fuzzPipeline(std::string_view bytes) {
    // The header's generator word means nothing to a compiler, so it chooses the options.
    const unsigned choice = bytes.size() > 8 ? static_cast<uint8_t>(bytes[8]) : 0;
    const unsigned task = bytes.size() > 9 ? static_cast<uint8_t>(bytes[9]) : 0;
    constexpr Level levels[] = {Level::O0, Level::O1, Level::O2, Level::O2};
    const Options options{.level = levels[choice & 3],
                          .check = (choice & 4) != 0,
                          .debugInfo = (choice & 8) != 0,
                          .strip = (choice & 48) == 48,
                          .preserveBindings = (choice & 192) == 192,
                          .maxInstructions = 50'000,
                          .instrument = (task & 3) == 2};
    const Source source{.path = "fuzzed.spv", .contents = std::string(bytes)};
    std::string view;
    const inspection::Request request{.view = static_cast<inspection::View>((task >> 2) % 3)};
    const Result result =
        (task & 3) == 3 ? inspection::inspect(source, options, request, view) : compile(source, options);
    if (const auto table = readInstrumentation(result.spirv)) decodeReport(*table, result.spirv);
    if (result.status == Status::InternalError) throw std::logic_error(result.diagnostics.back().message);
}

void fuzzAmber(std::string_view text) {
    // A script may name files. Those stay inside a folder that isn't there.
    if (text.find("FILE") != std::string_view::npos && text.find('/') != std::string_view::npos) return;
    // Filling larger buffers would take nearly all the time.
    device::parseScript("no such folder/fuzzed.amber", text, 1);
}

void fuzzManifest(std::string_view text) { project::parseManifest(text, "muster.toml"); }

void fuzzBaseline(std::string_view text) {
    driver::Job job{.units = {{.inputs = {{.path = "blur.comp"}}}}};
    driver::Baseline("baseline.json", text).applyTo(job);
    const Diagnostic finding{.notes = {{.location = {.file = "../shaders/blur.comp"}}},
                             .fingerprint = "0123456789abcdef"};
    Result result{.diagnostics = {finding}};
    applyPolicy(job.units[0].options, {}, result);
}

struct Target {
    void (*run)(std::string_view bytes);
    unsigned structuredPercent = 0; ///< How many of the mutations know SPIR-V.
};

const Target& target() {
    static const std::map<std::string, Target> targets{
        {"reader", {fuzzReader, 20}},     {"pipeline", {fuzzPipeline, 90}}, {"amber", {fuzzAmber}},
        {"executor", {fuzzExecutor, 90}}, {"manifest", {fuzzManifest}},     {"baseline", {fuzzBaseline}},
    };
    static const Target& chosen = targets.at(os::environmentVariable("MUSTER_FUZZ_TARGET"));
    return chosen;
}

} // namespace
} // namespace muster::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    try {
        muster::fuzz::target().run({reinterpret_cast<const char*>(data), size});
    } catch (const muster::Refusal& refusal) {
        if (refusal.diagnostic.rule.empty() || refusal.diagnostic.fix.empty()) throw;
    }
    return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
    using namespace muster::fuzz;
    if (seed % 100 >= target().structuredPercent) return LLVMFuzzerMutate(data, size, maxSize);
    std::vector<uint32_t> words = mutateModule(wordsOf({reinterpret_cast<const char*>(data), size}), seed);
    if (words.empty() || words.size() * 4 > maxSize) return LLVMFuzzerMutate(data, size, maxSize);
    words[2] = seed >> 8;
    return muster::asBytes(words).copy(reinterpret_cast<char*>(data), maxSize);
}
