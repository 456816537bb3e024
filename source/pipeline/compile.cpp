// The API's entry points: front ends, reader, passes, writer and validator, and what their failures mean.
#include "diagnostics/refusal.hpp"
#include "frontend/frontend.hpp"
#include "frontend/target.hpp"
#include "ir/reader.hpp"
#include "ir/writer.hpp"
#include "passes/transform/legalize/resource_types.hpp"
#include "passes/transform/link/pick_entry_point.hpp"
#include "pipeline/blame.hpp"
#include "pipeline/compilation.hpp"
#include "pipeline/open_modules.hpp"
#include "pipeline/validation.hpp"

#include <algorithm>
#include <stdexcept>

namespace muster {
namespace {

class Compilation {
public:
    Compilation(const Options& chosen, Result& outcome, const Observer* onlooker)
        : options(chosen), result(outcome), runner(chosen, outcome), observer(onlooker) {}

    void run(std::span<const Source> inputs, Stop stop) {
        if (inputs.empty()) throw Refusal(RuleId::Usage, "there is no input", "name a shader to compile");
        if (options.level == Level::Untouched && stop == Stop::Output &&
            (inputs.size() > 1 || !options.libraries.empty()))
            throw Refusal(RuleId::Usage, "untouched output can't be linked", "use one input and no library, or -O0");
        if (options.instrument && stop == Stop::Output && (options.library || options.level == Level::Untouched))
            throw Refusal(RuleId::Usage,
                          options.library ? "a library can't be instrumented"
                                          : "untouched output can't be instrumented",
                          options.library ? "instrument the shaders that link it, which checks its code too"
                                          : "use -O0 or above");
        for (const std::string& name : options.disabledRules)
            if (findRule(name) == nullptr)
                throw Refusal(RuleId::Usage, "there is no rule '" + name + "' to disable",
                              "'muster explain' lists them");
        sources = inputs;
        targetEnv = frontend::environmentToValidate(options);
        for (const Source& input : inputs)
            translate(input, options.library ? frontend::Role::Library : frontend::Role::Shader);
        for (const Source& library : options.libraries) translate(library, frontend::Role::Library);
        if (result.status != Status::Ok) return;
        try {
            transform(stop);
        } catch (const PassFailure&) {
            // The fault may be an input's. Even a front end can emit anything, through inline assembly.
            for (const Unit& unit : units) requireValid(unit);
            if (!options.frozenSpecValues.empty()) requireValidSpecValues();
            throw;
        }
    }

private:
    struct Unit {
        std::string path;
        std::vector<uint32_t> words;
        bool fromSource;
    };

    void translate(const Source& source, frontend::Role role) {
        frontend::Translation translation;
        runner.step("front-end", [&] { translation = frontend::translate(source, options, role); });
        for (std::string& path : translation.dependencies)
            if (std::find(result.dependencies.begin(), result.dependencies.end(), path) == result.dependencies.end())
                result.dependencies.push_back(std::move(path));
        result.diagnostics.insert(result.diagnostics.end(), translation.diagnostics.begin(),
                                  translation.diagnostics.end());
        if (translation.words.empty()) result.status = Status::BadInput;
        units.push_back({source.path, std::move(translation.words), translation.fromSource});
    }

    void requireValid(const Unit& unit) const {
        const Strictness strictness = options.legalize ? Strictness::BeforeLegalization : Strictness::Full;
        const auto error = inputValidationError(unit.words, unit.path, targetEnv, strictness);
        if (!error) return;
        refuseKnownFaults(unit.words, unit.path);
        refuseAsInvalid(unit, *error, placeOfValidationError(unit.words, unit.path, targetEnv, strictness));
    }

    [[noreturn]] static void refuseAsInvalid(const Unit& unit, const std::string& error, const Location& place) {
        throw Refusal(RuleId::InvalidSpirv,
                      (unit.fromSource ? "the front end's SPIR-V is not valid: " : "the module is not valid: ") + error,
                      unit.fromSource ? "write that part of the shader another way, or choose a --target-env that "
                                        "allows what it uses"
                                      : "correct the module, or choose a --target-env that allows what it uses",
                      unit.fromSource ? place : Location{.file = unit.path});
    }

    /// The inputs after the fewest passes that make one module of them.
    Module linkedOnly(const std::vector<SpecValue>& frozen) {
        const Options plain{.level = Level::O0,
                            .targetEnv = targetEnv,
                            .check = false,
                            .frozenSpecValues = frozen,
                            .maxInstructions = options.maxInstructions};
        Module module;
        Result ignored;
        PassRunner untimed(plain, ignored);
        const std::vector<LinkInput> inputs = read(module, untimed);
        runPasses(module, {sources, inputs, plain}, untimed, ignored);
        return module;
    }

    /// If freezing alone makes the module invalid, the shader couldn't run with those values.
    void requireValidSpecValues() {
        const auto error = validationError(writeModule(linkedOnly(options.frozenSpecValues)), targetEnv);
        if (error && !options.library)
            throw Refusal(RuleId::Usage, "the frozen specialization constants make the module invalid: " + *error,
                          "pass --spec values that the shader could run with");
    }

    std::vector<LinkInput> read(Module& module, PassRunner& timer) const {
        std::vector<LinkInput> inputs;
        timer.step("read", [&] {
            using enum LinkInput::Role;
            for (const Unit& unit : units) {
                const auto role = inputs.size() >= sources.size() ? Library : options.library ? LibraryPart : Shader;
                inputs.push_back(readLinkInput(module, unit.words, {unit.path, !unit.fromSource || options.debugInfo},
                                               role, unit.fromSource));
            }
        });
        return inputs;
    }

    /// The Khronos validator is asked only where muster's own verifier has a doubt.
    void verify(const Unit& unit, const Module& allInputs) {
        bool isFit = false;
        runner.step("verify-input", [&] {
            Module alone;
            if (units.size() > 1) readModule(alone, unit.words, {unit.path});
            isFit = isFitForPasses(units.size() > 1 ? alone : allInputs);
        });
        if (!isFit) runner.step("validate-input", [&] { requireValid(unit); });
    }

    /// For output that the validator would be slow on: whether it accepts the module before inlining, and muster's own
    /// verifier the output.
    bool isValidInTwoSteps(std::span<const uint32_t> output, const Module& module) {
        constexpr size_t mostBlocksToValidate = 1'000;
        if (options.validateLargeOutput || options.legalize || options.level < Level::O1 || options.library)
            return false;
        const size_t blocks = longestFunction(module);
        bool isValid = false;
        if (blocks > mostBlocksToValidate)
            runner.step("validate-before-inlining", [&] {
                const Module withCalls = linkedOnly(options.frozenSpecValues);
                isValid =
                    2 * longestFunction(withCalls) < blocks && !validationError(writeModule(withCalls), targetEnv);
            });
        if (isValid) runner.step("verify-output", [&] { isValid = passesOwnVerifier(output); });
        return isValid;
    }

    void transform(Stop stop) {
        Module module;
        const std::vector<LinkInput> inputs = read(module, runner);
        for (const Unit& unit : units)
            if (options.validate && !unit.fromSource) verify(unit, module);
        if (stop == Stop::Check && !units.front().fromSource)
            pickEntryPoint(module, sources.front().entry, sources.front().stage);
        runPasses(module, {sources, inputs, options, stop, observer}, runner, result);
        if (stop != Stop::Output || result.status != Status::Ok) return;
        std::vector<uint32_t> output;
        if (options.level == Level::Untouched)
            output = units.front().words;
        else
            runner.step("write", [&] { output = writeModule(module); });
        if (options.validate && !isValidInTwoSteps(output, module))
            runner.step("validate", [&] { validateOutput(output, module); });
        result.spirv = std::move(output);
    }

    void validateOutput(std::span<const uint32_t> output, const Module& module) {
        const bool isLibrary = module.first(Id::EntryPoints) == Id::None;
        const auto error = isLibrary ? inputValidationError(output, units.front().path, targetEnv)
                                     : validationError(output, targetEnv);
        if (!error) return;
        for (const Unit& unit : units)
            if (!unit.fromSource) requireValid(unit);
        if (options.level == Level::Untouched)
            throw Refusal(RuleId::InvalidSpirv, "the untouched module is not valid: " + *error,
                          "compile it at -O0 or above if it asks for its stage", {.file = units.front().path});
        refuseWhatLegalizationLeft(module, *error);
        for (const Unit& unit : units) {
            if (unit.fromSource) requireValid(unit);
            if (const auto own = faultOnceClosed(unit.words, unit.path, stagesOf(module), targetEnv))
                refuseAsInvalid(unit, *own, {.file = unit.path});
        }
        if (units.size() > 1 && !isLibrary) {
            const Module linked = linkedOnly({});
            if (const auto clash = validationError(writeModule(linked), targetEnv))
                refuseClashOfInputs(linked, *clash, targetEnv);
        }
        throw std::logic_error("the validator rejects the output: " + *error);
    }

    /// The validator's first error about such an input is mostly one that legalization has mended.
    void refuseWhatLegalizationLeft(const Module& module, const std::string& outputError) const {
        for (const Unit& unit : units) {
            Module input;
            readModule(input, unit.words, {unit.path});
            if (!options.legalize && !storesResources(input)) continue;
            refuseIllegalResourceUse(module);
            if (!inputValidationError(unit.words, unit.path, targetEnv)) continue;
            Module withLines = module;
            for (Input& each : withLines.inputs) each.keepsLines = true;
            refuseAsInvalid(unit, "even after legalization, " + outputError,
                            placeOfValidationError(writeModule(withLines), unit.path, targetEnv, Strictness::Full));
        }
    }

    const Options& options;
    Result& result;
    PassRunner runner;
    const Observer* observer;
    std::string targetEnv;
    std::span<const Source> sources;
    std::vector<Unit> units; ///< Those of the sources, and then the libraries.
};

} // namespace

void catchFailures(std::span<const Source> inputs, Result& result, const std::function<void()>& work) {
    const auto fail = [&](Status status, Diagnostic diagnostic) {
        if (diagnostic.location.file.empty() && !inputs.empty()) diagnostic.location.file = inputs.front().path;
        result.status = status;
        result.diagnostics.push_back(std::move(diagnostic));
    };
    const auto failInternally = [&](const std::string& pass, const std::string& message) {
        fail(Status::InternalError,
             diagnose(RuleId::InternalError, "muster failed in '" + pass + "': " + message,
                      "this is muster's fault: report it to the project's issue tracker with the input, the flags and "
                      "the output of 'muster --version'; a lower -O level may get past it"));
    };
    try {
        work();
    } catch (const Refusal& refusal) {
        fail(Status::BadInput, refusal.diagnostic);
    } catch (const PassFailure& failure) {
        failInternally(failure.pass, failure.message);
    } catch (const std::exception& failure) {
        failInternally("pipeline", failure.what());
    }
}

Result runCompilation(std::span<const Source> inputs, const Options& options, Stop stop, const Observer* observer) {
    if (options.strict && options.checks != Checks::All) {
        Options implied = options;
        implied.checks = Checks::All;
        return runCompilation(inputs, implied, stop, observer);
    }
    Result result;
    catchFailures(inputs, result, [&] { Compilation(options, result, observer).run(inputs, stop); });
    return result;
}

Result compile(std::span<const Source> inputs, const Options& options) {
    return runCompilation(inputs, options, Stop::Output);
}

Result compile(const Source& input, const Options& options) { return compile(std::span(&input, 1), options); }

Result check(const Source& input, const Options& options) { return runCompilation({&input, 1}, options, Stop::Check); }

Result observe(const Source& input, const Options& options, const Observer& observer) {
    return runCompilation({&input, 1}, options, Stop::Plan, &observer);
}

} // namespace muster
