// The API's entry points: front ends, reader, passes, writer and validator, and what their failures mean.
#include "diagnostics/refusal.hpp"
#include "frontend/frontend.hpp"
#include "frontend/target.hpp"
#include "ir/writer.hpp"
#include "pipeline/blame.hpp"
#include "pipeline/pass_list.hpp"
#include "pipeline/validation.hpp"

#include <stdexcept>

namespace muster {
namespace {

class Compilation {
public:
    Compilation(const Options& chosen, Result& outcome, const Observer* onlooker)
        : options(chosen), result(outcome), runner(chosen, outcome), observer(onlooker) {}

    void run(std::span<const Source> inputs, Goal goal) {
        if (inputs.empty()) throw Refusal("usage", "there is no input", "name a shader to compile");
        if (options.level == Level::Untouched && goal == Goal::Compile &&
            (inputs.size() > 1 || !options.libraries.empty()))
            throw Refusal("usage", "untouched output can't be linked", "use one input and no library, or -O0");
        if (options.instrument && goal == Goal::Compile && (options.library || options.level == Level::Untouched))
            throw Refusal(
                "usage", options.library ? "a library can't be instrumented" : "untouched output can't be instrumented",
                options.library ? "instrument the shaders that link it, which checks its code too"
                                : "use -O0 or above");
        targetEnv = frontend::environmentToValidate(options);
        for (const Source& input : inputs)
            translate(input, options.library ? frontend::Role::Library : frontend::Role::Shader);
        inputCount = inputs.size();
        for (const Source& library : options.libraries) translate(library, frontend::Role::Library);
        if (result.status != Status::Ok) return;
        for (const Unit& unit : units)
            if (options.validate && !unit.fromSource) runner.step("validate-input", [&] { requireValid(unit); });
        try {
            transform(goal);
        } catch (const PassFailure&) {
            // Inline assembly lets a front end emit anything.
            for (const Unit& unit : units)
                if (unit.fromSource || !options.validate) requireValid(unit);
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
        const auto error = inputValidationError(unit.words, unit.path, targetEnv);
        if (!error) return;
        refuseKnownFaults(unit.words, unit.path);
        refuseAsInvalid(unit, *error);
    }

    [[noreturn]] static void refuseAsInvalid(const Unit& unit, const std::string& error) {
        throw Refusal("invalid-spirv",
                      (unit.fromSource ? "the front end's SPIR-V is not valid: " : "the module is not valid: ") + error,
                      unit.fromSource
                          ? "correct the shader's inline SPIR-V, or choose a --target-env that allows what it uses"
                          : "correct the module, or choose a --target-env that allows what it uses",
                      {.file = unit.path});
    }

    /// If freezing alone makes the module invalid, the shader couldn't run with those values.
    void requireValidSpecValues() {
        const Options plain{
            .level = Level::O0, .targetEnv = targetEnv, .check = false, .frozenSpecValues = options.frozenSpecValues};
        Module module;
        Result ignored;
        runPasses(module, read(module), plain, Goal::Compile, runner, ignored);
        if (const auto error = validationError(writeModule(module), targetEnv); error && !options.library)
            throw Refusal("usage", "the frozen specialization constants make the module invalid: " + *error,
                          "pass --spec values that the shader could run with");
    }

    std::vector<LinkInput> read(Module& module) {
        std::vector<LinkInput> inputs;
        runner.step("read", [&] {
            using enum LinkInput::Role;
            for (const Unit& unit : units) {
                const auto role = inputs.size() >= inputCount ? Library : options.library ? LibraryPart : Shader;
                inputs.push_back(readLinkInput(module, unit.words, {unit.path, !unit.fromSource || options.debugInfo},
                                               role, unit.fromSource));
            }
        });
        return inputs;
    }

    void transform(Goal goal) {
        Module module;
        const std::vector<LinkInput> inputs = read(module);
        if (observer != nullptr) return observePasses(module, inputs, options, *observer, runner, result);
        runPasses(module, inputs, options, goal, runner, result);
        if (goal == Goal::Check || result.status != Status::Ok) return;
        std::vector<uint32_t> output;
        if (options.level == Level::Untouched)
            output = units.front().words;
        else
            runner.step("write", [&] { output = writeModule(module); });
        if (options.validate)
            runner.step("validate", [&] { validateOutput(output, module.first(Id::EntryPoints) == Id::None); });
        result.spirv = std::move(output);
    }

    void validateOutput(std::span<const uint32_t> output, bool isLibrary) const {
        const auto error = isLibrary ? inputValidationError(output, units.front().path, targetEnv)
                                     : validationError(output, targetEnv);
        if (!error) return;
        if (options.level == Level::Untouched)
            throw Refusal("invalid-spirv", "the untouched module is not valid: " + *error,
                          "compile it at -O0 or above if it asks for its stage", {.file = units.front().path});
        if (units.size() > 1) refuseClashOfInputs(*error);
        for (const Unit& unit : units)
            if (const auto own = causeInInput(*error, unit.words, unit.path, targetEnv)) refuseAsInvalid(unit, *own);
        for (const Unit& unit : units) {
            if (const auto own = faultThatNoStageExcuses(unit.words, unit.path, targetEnv)) refuseAsInvalid(unit, *own);
            refuseInvalidStageValues(output, *error, unit.words, unit.path, targetEnv);
        }
        throw std::logic_error("the validator rejects the output: " + *error);
    }

    const Options& options;
    Result& result;
    PassRunner runner;
    const Observer* observer;
    std::string targetEnv;
    std::vector<Unit> units;
    size_t inputCount = 0; ///< The units after these are libraries.
};

Result runCompilation(std::span<const Source> inputs, const Options& options, Goal goal,
                      const Observer* observer = nullptr) {
    Result result;
    const auto fail = [&](Status status, Diagnostic diagnostic) {
        if (diagnostic.location.file.empty() && !inputs.empty()) diagnostic.location.file = inputs.front().path;
        result.status = status;
        result.diagnostics.push_back(std::move(diagnostic));
    };
    const auto failInternally = [&](const std::string& pass, const std::string& message) {
        fail(Status::InternalError,
             {.rule = "internal-error",
              .message = "muster failed in '" + pass + "': " + message,
              .fix = "this is muster's fault: report it to the project's issue tracker with the input, the flags and "
                     "the output of 'muster --version'; a lower -O level may get past it"});
    };
    try {
        Compilation(options, result, observer).run(inputs, goal);
    } catch (const Refusal& refusal) {
        fail(Status::BadInput, refusal.diagnostic);
    } catch (const PassFailure& failure) {
        failInternally(failure.pass, failure.message);
    } catch (const std::exception& failure) {
        failInternally("pipeline", failure.what());
    }
    return result;
}

} // namespace

Result compile(std::span<const Source> inputs, const Options& options) {
    return runCompilation(inputs, options, Goal::Compile);
}

Result compile(const Source& input, const Options& options) { return compile(std::span(&input, 1), options); }

Result check(const Source& input, const Options& options) { return runCompilation({&input, 1}, options, Goal::Check); }

Result observe(const Source& input, const Options& options, const Observer& observer) {
    return runCompilation({&input, 1}, options, Goal::Check, &observer);
}

} // namespace muster
