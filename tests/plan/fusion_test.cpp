#include "ir/builder.hpp"
#include "passes/transform/fold/find_known_constants.hpp"
#include "tests/plan/flattened.hpp"

#include <gtest/gtest.h>

namespace muster::test {
namespace {

/// A function that has nothing of the group's surroundings but what the layout names: `at` throws for anything else.
Id liftGroup(Module& module, const plan::FunctionPlan& plan, const plan::Group& group) {
    const auto idOf = [&](uint32_t value) { return plan.values[value].id; };
    std::vector<Operand> resultTypes;
    for (const uint32_t value : group.results.in(plan.lists)) resultTypes.emplace_back(module.type(idOf(value)));
    const Id returned = module.intern(OpTypeStruct, Id::None, resultTypes);
    std::vector<Operand> signature{returned};
    for (const uint32_t value : group.slots.in(plan.lists)) signature.emplace_back(module.type(idOf(value)));
    const Id function = module.create(
        OpFunction, returned, {spv::FunctionControlMask::MaskNone, module.intern(OpTypeFunction, Id::None, signature)});
    module.append(Id::Functions, function);

    std::map<Id, Id> inside;
    const auto inGroup = [&](Id id) {
        return module.isGlobal(id) || module.op(id) == OpExtInstImport ? id : inside.at(id);
    };
    for (const uint32_t value : group.slots.in(plan.lists)) {
        EXPECT_FALSE(inside.contains(idOf(value))) << "a value has two slots";
        module.append(function, inside[idOf(value)] = module.create(OpFunctionParameter, module.type(idOf(value))));
    }
    const Id block = module.create(OpLabel);
    module.append(function, block);
    const Builder code = Builder::atEnd(module, block);
    for (const plan::BoundInput& input : group.bound.in(plan.boundInputs)) {
        std::vector<Operand> path{input.variable};
        for (const uint32_t index : input.indices.in(plan.lists)) path.emplace_back(inGroup(idOf(index)));
        const Id type = pointerType(module, storageClassOf(module, input.variable), module.type(idOf(input.value)));
        inside[idOf(input.value)] = code.load(code.emit(OpAccessChain, type, path));
    }
    for (const uint32_t member : group.operations.in(plan.lists)) {
        const Id copy = module.clone(plan.operations[member].inst);
        for (uint32_t i = 0; i < module.count(copy); ++i)
            if (module.isIdAt(copy, i)) module.setOperand(copy, i, inGroup(module.arg(copy, i)));
        module.append(block, inside[plan.operations[member].inst] = copy);
    }
    std::vector<Operand> results;
    for (const uint32_t value : group.results.in(plan.lists)) results.emplace_back(inside.at(idOf(value)));
    code.emit(OpReturnValue, {code.emit(OpCompositeConstruct, returned, results)});
    return function;
}

void callInPlaceOf(Module& module, const plan::FunctionPlan& plan, const plan::Group& group, Id function) {
    const auto members = group.operations.in(plan.lists);
    const Builder code = Builder::before(module, module.next(plan.operations[members.back()].inst));
    if (function != Id::None) {
        std::vector<Operand> operands{function};
        for (const uint32_t value : group.slots.in(plan.lists)) operands.emplace_back(plan.values[value].id);
        const Id call = code.emit(OpFunctionCall, module.type(function), operands);
        for (uint32_t i = 0; i < group.results.count; ++i)
            module.replace(plan.values[plan.lists[group.results.first + i]].id, code.extract(call, i));
    }
    for (const uint32_t member : members)
        if (module.isAlive(plan.operations[member].inst)) module.erase(plan.operations[member].inst);
}

TEST(Fusion, GroupsCalledByTheirLayoutsGiveTheSameResults) {
    size_t groups = 0, slots = 0, bound = 0;
    for (uint64_t seed = 0; seed < seedCount(16); ++seed) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        const random::Shader shader = random::generateShader(seed);
        Module module = flattened(shader, seed % 4 == 0 ? Level::O2 : Level::O1);
        const auto expected = resultsOf(finished(module, shader.targetEnv), shader);
        const plan::FunctionPlan plan = plan::makePlan(module, findKnownConstants(module)).functions.at(0);
        std::vector<Id> functions;
        for (const plan::Group& group : plan.groups) {
            const auto ordered = group.slots.in(plan.lists);
            EXPECT_TRUE(std::is_sorted(ordered.begin(), ordered.end()));
            functions.push_back(group.results.count != 0 ? liftGroup(module, plan, group) : Id::None);
            slots += group.slots.count;
            bound += group.bound.count;
        }
        for (size_t i = 0; i < functions.size(); ++i) callInPlaceOf(module, plan, plan.groups[i], functions[i]);
        module.forEachInstruction(plan.function, [&](Id inst) {
            const bool isLeft =
                has(factsOf(module, inst), Fact::ElementWise) && bitWidth(module, module.type(inst)) != 0;
            EXPECT_FALSE(isLeft) << opcodeName(module, inst) << " is in no group";
        });
        ASSERT_TRUE(resultsOf(finished(module, shader.targetEnv), shader) == expected);
        groups += functions.size();
    }
    std::printf("%zu groups, with %zu slots and %zu bound inputs\n", groups, slots, bound);
    EXPECT_GT(slots, 100U);
    EXPECT_GT(bound, 100U);
}

} // namespace
} // namespace muster::test
