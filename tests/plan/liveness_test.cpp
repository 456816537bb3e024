#include "ir/cfg.hpp"
#include "passes/transform/fold/find_known_constants.hpp"
#include "tests/plan/flattened.hpp"

#include <gtest/gtest.h>

#include <set>
#include <utility>

namespace muster::test {
namespace {

/// The textbook way: a set for each instruction, swept until nothing changes.
class ReferenceLiveness {
public:
    ReferenceLiveness(const Module& source, const plan::FunctionPlan& function) : module(source) {
        for (const plan::Value& value : function.values)
            if (value.producer != plan::none && value.constness == plan::Constness::NotConstant && value.bytes != 0)
                bytes[value.id] = value.bytes;
        for (const plan::Operation& operation : function.operations)
            if (operation.hints.dead) dead.insert(operation.inst);
        for (bool changed = true; changed;) {
            changed = false;
            for (size_t i = function.blocks.size(); i-- > 0;) changed |= sweep(function.blocks[i].label);
        }
    }

    std::map<Id, uint32_t> bytes;
    std::map<Id, std::set<Id>> after;

private:
    bool sweep(Id block) {
        std::set<Id> live;
        const auto use = [&](Id user, Id value) {
            if (bytes.contains(value) && !dead.contains(user)) live.insert(value);
        };
        const Id exit = module.terminator(block);
        forEachTargetOperand(module, exit, [&](uint32_t operand) {
            const Id target = module.arg(exit, operand);
            live.insert(entering[target].begin(), entering[target].end());
            for (const Id phi : module.phis(target))
                for (uint32_t i = 0; i < module.count(phi); i += 2)
                    if (module.arg(phi, i + 1) == block) use(phi, module.arg(phi, i));
        });
        for (Id inst = exit; inst != Id::None; inst = module.previous(inst)) {
            after[inst] = live;
            live.erase(inst);
            if (module.op(inst) != OpPhi) module.forEachArg(inst, [&](Id value) { use(inst, value); });
        }
        return std::exchange(entering[block], live) != live;
    }

    const Module& module;
    std::set<Id> dead;
    std::map<Id, std::set<Id>> entering;
};

TEST(Liveness, AgreesWithAPlainComputationOnRandomControlFlow) {
    size_t blocksInNestedLoops = 0;
    for (uint64_t seed = 0; seed < seedCount(60); ++seed) {
        Module module = flattened(random::generateShader(seed), seed % 3 == 0 ? Level::O2 : Level::O1);
        const plan::FunctionPlan function = plan::makePlan(module, findKnownConstants(module)).functions.at(0);
        ReferenceLiveness reference(module, function);
        uint64_t most = 0;
        for (const plan::Operation& operation : function.operations) {
            uint64_t expected = 0;
            for (const Id value : reference.after[operation.inst]) expected += reference.bytes[value];
            ASSERT_EQ(operation.liveBytes, expected) << "seed " << seed << ", instruction " << indexOf(operation.inst);
            most = std::max(most, expected);
        }
        const plan::Operation& peak = function.operations[function.peak];
        std::set<Id> listed;
        for (const uint32_t value : function.liveAtPeak.in(function.lists)) listed.insert(function.values[value].id);
        ASSERT_EQ(peak.liveBytes, most) << "seed " << seed;
        ASSERT_TRUE(listed == reference.after[peak.inst]) << "seed " << seed;
        for (const plan::Block& block : function.blocks) blocksInNestedLoops += block.outerLoop != plan::none ? 1 : 0;
    }
    EXPECT_GT(blocksInNestedLoops, 10U);
}

} // namespace
} // namespace muster::test
