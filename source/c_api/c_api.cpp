#include "c_api/owned_results.hpp"
#include "diagnostics/refusal.hpp"

#include <muster/instrument.hpp>
#include <muster/muster.h>
#include <muster/muster.hpp>

#include <algorithm>
#include <cstring>
#include <new>

namespace muster {
namespace {

std::string textOrEmpty(const char* text) { return text ? text : ""; }

std::vector<std::string> listOf(const char* const* texts) {
    std::vector<std::string> list;
    for (; texts && *texts; ++texts) list.emplace_back(*texts);
    return list;
}

void requireOfCaller(bool holds, const char* message, const char* fix) {
    if (!holds) throw Refusal(RuleId::Usage, message, fix);
}

std::vector<Source> convertSources(const muster_source* given, size_t count) {
    requireOfCaller(given || count == 0, "a list of sources is null", "pass as many sources as its count says");
    std::vector<Source> sources;
    for (const muster_source& each : std::span(given, count)) {
        requireOfCaller(each.language <= MUSTER_LANGUAGE_SPIRV_ASSEMBLY, "unknown language", "use a muster_language");
        Source& source = sources.emplace_back(Source{.path = textOrEmpty(each.path),
                                                     .language = static_cast<Language>(each.language),
                                                     .stage = static_cast<Stage>(each.stage),
                                                     .entry = textOrEmpty(each.entry)});
        if (each.contents) source.contents.emplace(static_cast<const char*>(each.contents), each.size);
    }
    return sources;
}

std::vector<SpecValue> convertSpecValues(const muster_spec_value* given, size_t count) {
    requireOfCaller(given || count == 0, "a list of specialization values is null", "pass as many as its count says");
    std::vector<SpecValue> values;
    for (const muster_spec_value& each : std::span(given, count))
        values.push_back({.id = each.id, .value = textOrEmpty(each.value)});
    return values;
}

/// Ignoring what a newer header added would give another result than the caller asked for.
void refuseNewerOptions(const muster_options& given, const muster_options* original) {
    const std::string_view bytes(reinterpret_cast<const char*>(original), original->struct_size);
    requireOfCaller(given.switches < 2 * MUSTER_VALIDATE_LARGE_OUTPUT &&
                        bytes.find_first_not_of('\0', sizeof given) == std::string_view::npos,
                    "the options ask for something that this version of muster lacks",
                    "ship the library that belongs to your muster.h, and zero the options before you fill them in");
}

Options convertOptions(const muster_options* pointer) {
    if (!pointer) return {};
    requireOfCaller(pointer->struct_size >= sizeof(size_t), "the options' struct_size is not set",
                    "set it to sizeof(muster_options)");
    muster_options given{};
    std::memcpy(&given, pointer, std::min(pointer->struct_size, sizeof given));
    refuseNewerOptions(given, pointer);
    requireOfCaller(given.level <= MUSTER_LEVEL_O2, "unknown level", "use a muster_level");
    const auto isSet = [&](muster_switch bit) { return (given.switches & bit) != 0; };

    Options options;
    if (given.level != MUSTER_LEVEL_DEFAULT) options.level = static_cast<Level>(given.level);
    if (given.max_instructions != 0) options.maxInstructions = given.max_instructions;
    options.targetEnv = textOrEmpty(given.target_env);
    options.libraries = convertSources(given.libraries, given.library_count);
    options.library = isSet(MUSTER_LIBRARY);
    options.check = !isSet(MUSTER_NO_CHECK);
    options.validate = !isSet(MUSTER_NO_VALIDATE);
    options.debugInfo = isSet(MUSTER_DEBUG_INFO);
    options.strip = isSet(MUSTER_STRIP);
    options.preserveBindings = isSet(MUSTER_PRESERVE_BINDINGS);
    options.preserveInterface = isSet(MUSTER_PRESERVE_INTERFACE);
    options.preserveSpecConstants = isSet(MUSTER_PRESERVE_SPEC_CONSTANTS);
    options.instrument = isSet(MUSTER_INSTRUMENT);
    if (isSet(MUSTER_CHECK_ALL)) options.checks = Checks::All;
    options.strict = isSet(MUSTER_STRICT);
    options.warningsAsErrors = isSet(MUSTER_WARNINGS_AS_ERRORS);
    options.disabledRules = listOf(given.disabled_rules);
    options.legalize = isSet(MUSTER_LEGALIZE_HLSL);
    options.specDefaults = convertSpecValues(given.spec_defaults, given.spec_default_count);
    options.freezeSpecDefaults = isSet(MUSTER_FREEZE_SPEC_CONSTANTS);
    options.stripNonSemantic = isSet(MUSTER_STRIP_NON_SEMANTIC);
    options.validateLargeOutput = isSet(MUSTER_VALIDATE_LARGE_OUTPUT);
    if (given.report_binding) options.reportBinding = {given.report_binding->set, given.report_binding->binding};
    options.frozenSpecValues = convertSpecValues(given.frozen_spec_values, given.frozen_spec_value_count);
    options.acceptedFindings = listOf(given.accepted_findings);
    options.assumptions = {.subgroupSize = static_cast<uint32_t>(given.assumed_subgroup_size),
                           .oneWorkgroup = isSet(MUSTER_ASSUME_ONE_WORKGROUP),
                           .specValues = convertSpecValues(given.assumed_spec_values, given.assumed_spec_value_count)};

    for (const std::string& define : listOf(given.defines)) {
        const size_t equals = define.find('=');
        options.frontEnd.defines.push_back(
            {define.substr(0, equals), equals == std::string::npos ? "" : define.substr(equals + 1)});
    }
    options.frontEnd.includeDirectories = listOf(given.include_directories);
    options.frontEnd.flags = listOf(given.front_end_flags);
    if (given.include)
        options.frontEnd.include = [given](const std::string& path) -> std::optional<std::string> {
            size_t size = 0;
            const char* text = given.include(given.include_user_data, path.c_str(), &size);
            return text ? std::optional(std::string(text, size)) : std::nullopt;
        };
    return options;
}

muster_result* handOver(const auto& work) noexcept try {
    try {
        return new OwnedResult(work());
    } catch (const Refusal& refusal) {
        return new OwnedResult(Result{.status = Status::BadInput, .diagnostics = {refusal.diagnostic}});
    }
} catch (...) {
    return nullptr;
}

} // namespace
} // namespace muster

// NOLINTBEGIN(readability-identifier-naming)
muster_result* muster_compile(const muster_source* inputs, size_t input_count, const muster_options* options) {
    using namespace muster;
    return handOver([&] { return compile(convertSources(inputs, input_count), convertOptions(options)); });
}

muster_result* muster_check(const muster_source* input, const muster_options* options) {
    using namespace muster;
    return handOver([&] { return check(convertSources(input, 1)[0], convertOptions(options)); });
}

muster_result* muster_compile_pipeline(const muster_source* inputs, size_t input_count, const muster_options* options) {
    using namespace muster;
    return handOver([&] { return compilePipeline(convertSources(inputs, input_count), convertOptions(options)); });
}

muster_result* muster_check_pipeline(const muster_source* inputs, size_t input_count, const muster_options* options) {
    using namespace muster;
    return handOver([&] { return checkPipeline(convertSources(inputs, input_count), convertOptions(options)); });
}

void muster_free_result(muster_result* result) { delete static_cast<muster::OwnedResult*>(result); }

muster_instrumentation* muster_read_instrumentation(const uint32_t* spirv, size_t word_count) try {
    auto table = muster::readInstrumentation({spirv, spirv ? word_count : 0});
    return table ? new muster::OwnedInstrumentation(std::move(*table)) : nullptr;
} catch (const std::bad_alloc&) {
    return nullptr;
}

void muster_free_instrumentation(muster_instrumentation* instrumentation) {
    delete static_cast<muster::OwnedInstrumentation*>(instrumentation);
}

muster_result* muster_decode_report(const muster_instrumentation* instrumentation, const uint32_t* report,
                                    size_t word_count) {
    using namespace muster;
    return handOver([&] {
        requireOfCaller(instrumentation && (report || word_count == 0), "the table of sites or the report is null",
                        "pass what muster_read_instrumentation gave, and the report buffer's contents");
        Result result;
        const auto& table = static_cast<const OwnedInstrumentation*>(instrumentation)->owned;
        for (Violation& violation : decodeReport(table, {report, word_count})) {
            if (violation.diagnostic.severity == Severity::Error) result.status = Status::Findings;
            result.diagnostics.push_back(std::move(violation.diagnostic));
        }
        return result;
    });
}
// NOLINTEND(readability-identifier-naming)
