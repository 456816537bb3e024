#include "passes/transform/link/adapt_call.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/builder.hpp"
#include "ir/location.hpp"
#include "ir/views.hpp"
#include "passes/transform/link/resolve_imports.hpp"

namespace muster {
namespace {

class CallAdapter {
public:
    CallAdapter(Module& target, Id adapted)
        : module(target), call(adapted), callee(view::Call{target, adapted}.callee()),
          before(Builder::before(target, adapted)) {}

    void run() {
        uint32_t position = view::Call::argumentsAt;
        for (const Id parameter : module.parameters(callee)) {
            module.setOperand(call, position, adaptArgument(module.arg(call, position), parameter));
            ++position;
        }
        // The call's id has to end up on the converted result, so a copy makes the call.
        const Id made = before.emit(OpFunctionCall, module.type(callee), module.copyOperands(call));
        module[made].decorations = module[call].decorations;
        for (const auto& [pointer, temporary] : writtenBack)
            before.store(pointer, convert(before.load(temporary), pointeeOf(module, pointer)));
        module.replace(call, convert(made, module.type(call)));
    }

private:
    Id adaptArgument(Id argument, Id parameter) {
        if (module.type(argument) == module.type(parameter)) return argument;
        const bool givesPointer = isLogicalPointer(module, argument);
        if (!isLogicalPointer(module, parameter))
            return convert(givesPointer ? before.load(argument) : argument, module.type(parameter));
        if (storageClassOf(module, parameter) != spv::StorageClass::Function)
            return sourceOfHandle(argument, parameter);

        const Id type = pointeeOf(module, parameter);
        const Id temporary = before.emit(OpVariable, module.type(parameter), {spv::StorageClass::Function});
        module.prepend(module.entryBlock(module.parent(module.parent(call))), temporary);
        before.store(temporary, convert(givesPointer ? before.load(argument) : argument, type));
        if (givesPointer && storageClassOf(module, argument) != spv::StorageClass::UniformConstant)
            writtenBack.emplace_back(argument, temporary);
        return temporary;
    }

    /// Slang passes a texture's value, and GLSL its variable.
    Id sourceOfHandle(Id value, Id parameter) const {
        while (module.op(value) == OpCopyObject) value = view::Unary{module, value}.operand();
        if (const view::Load load{module, value}; load && module.type(load.pointer()) == module.type(parameter))
            return load.pointer();
        throw Refusal(
            RuleId::SignatureMismatch,
            "'" + describeSignature(module, callee) + "' takes a pointer into " +
                std::string(nameOf(storageClassOf(module, parameter))) + " storage, which this call can't give",
            "pass the global variable itself, or write the stub and the library in one language", locate(module, call));
    }

    /// Its length is a specialization constant, so it can't be taken apart.
    Id copyOpenArray(Id array, Id type) const {
        if (module.version >= 0x10400) return before.emit(OpCopyLogical, type, {array});
        throw Refusal(RuleId::SignatureMismatch,
                      "'" + describeSignature(module, callee) +
                          "' has an array of open length, whose elements the stub declares otherwise",
                      "give their struct the same names in both, or use --target-env vulkan1.2", locate(module, call));
    }

    /// Takes a value apart and puts it together as the other type, as deep as the two differ.
    Id convert(Id value, Id type) {
        struct Step {
            Id value;
            Id type;
            std::vector<Operand> parts;
        };
        std::vector<Step> open{{value, type, {}}};
        for (size_t steps = 0;; ++steps) {
            if (steps > maxConversionSteps)
                throw Refusal(RuleId::Limit,
                              "an argument of '" + describeSignature(module, callee) +
                                  "' has too many parts to convert",
                              "declare its type in the same way in the stub and the library", locate(module, call));
            const Step& step = open.back();
            const auto done = static_cast<uint32_t>(step.parts.size());
            Id converted = step.value;
            if (module.type(step.value) != step.type) {
                if (done < elementCount(module, step.type)) {
                    open.push_back({before.extract(step.value, done), elementType(module, step.type, done), {}});
                    continue;
                }
                converted = isPointerType(module, step.type) ? before.emit(OpBitcast, step.type, {step.value})
                            : module.op(step.type) == OpTypeArray && done == 0
                                ? copyOpenArray(step.value, step.type)
                                : before.emit(OpCompositeConstruct, step.type, step.parts);
            }
            open.pop_back();
            if (open.empty()) return converted;
            open.back().parts.emplace_back(converted);
        }
    }

    static constexpr size_t maxConversionSteps = 100'000;

    Module& module;
    Id call;
    Id callee;
    Builder before;
    std::vector<std::pair<Id, Id>> writtenBack;
};

} // namespace

void adaptCall(Module& module, Id call) { CallAdapter(module, call).run(); }

} // namespace muster
