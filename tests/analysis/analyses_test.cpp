// Each analysis, asked directly about a small kernel.
#include "ir/call_graph.hpp"
#include "ir/reader.hpp"
#include "ir/types.hpp"
#include "passes/analysis/control/barrier.hpp"
#include "passes/analysis/memory/access_path.hpp"
#include "passes/analysis/uniformity/uniformity.hpp"

#include <gmock/gmock.h>
#include <muster/muster.hpp>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

namespace muster::analysis {
namespace {

using testing::ElementsAre;

/// A workgroup of 64, inlined and in SSA form. Stores to shared memory stay only if something reads it.
class Kernel {
public:
    Kernel(const std::string& declarations, const std::string& body)
        : module(compiled(declarations, body)), function(entryFunction(module, module.first(Id::EntryPoints))),
          cfg(module, function), workgroup(module, module.first(Id::EntryPoints)), uniformity(module, cfg, workgroup) {}

    std::vector<Id> all(Op op) const {
        std::vector<Id> found;
        module.forEachInstruction(function, [&](Id inst) {
            if (module.op(inst) == op) found.push_back(inst);
        });
        return found;
    }
    view::Store store(size_t number) const { return {module, all(OpStore).at(number)}; }

    const Module module;
    const Id function;
    const Cfg cfg;
    const Workgroup workgroup;
    Uniformity uniformity;

private:
    static Module compiled(const std::string& declarations, const std::string& body) {
        const std::string text = "#version 460\n#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                                 "#define lane gl_LocalInvocationIndex\nlayout(local_size_x = 64) in;\n"
                                 "layout(push_constant) uniform Push { uint count; };\n"
                                 "layout(binding = 9) buffer Out { uint results[]; };\n" +
                                 declarations + "\nvoid main() {\n" + body + "\n}\n";
        const Result result = compile({.path = "kernel.comp", .contents = text}, {.check = false, .validate = false});
        if (result.status != Status::Ok) throw std::runtime_error(result.diagnostics.at(0).message);
        Module read;
        readModule(read, result.spirv);
        return read;
    }
};

TEST(Parts, LeadThroughConstructsShufflesAndInserts) {
    Kernel kernel("", "uvec3 v = uvec3(lane, count, 7u); uvec3 w = v.zxy; w.x = gl_WorkGroupID.x; results[0] = lane;"
                      "uvec3 u = w.yzx; results[1] = u.x; results[2] = u.y; results[3] = u.z;");
    const auto describe = [&](size_t number) {
        const Part source = kernel.uniformity.parts.resolve({kernel.store(number).value()});
        const AccessPath path(kernel.module, view::Load{kernel.module, source.value}.pointer());
        return path.describe(kernel.module, path.indices.size());
    };
    EXPECT_EQ(describe(1), "gl_LocalInvocationIndex");
    EXPECT_EQ(describe(2), "count");
    EXPECT_EQ(describe(3), "gl_WorkGroupID.x");
}

TEST(Aliasing, DependsOnThePolicyOnlyBetweenDescriptors) {
    const Kernel kernel(
        "layout(binding = 0) buffer A { uint a[]; }; layout(binding = 0) buffer B { uint b[]; };"
        "layout(binding = 1) buffer C { uint c[]; } list[2]; shared uint s[2], t;",
        "a[0] = 1u; a[1] = 1u; b[1] = 1u; list[0].c[0] = 1u; list[1].c[1] = 1u; list[1].c[0] = 1u; s[0] = 1u; t = 1u;"
        "results[0] = s[lane] + t;");
    const Module& module = kernel.module;
    const auto byPolicy = [&](size_t first, size_t second) {
        const AccessPath a(module, kernel.store(first).pointer());
        const AccessPath b(module, kernel.store(second).pointer());
        std::vector<bool> answers;
        for (const AliasPolicy policy : {AliasPolicy::AnyBuffersOverlap, AliasPolicy::BindingsAreSeparate})
            answers.push_back(mayAlias(allocationOf(module, spaceOf(module, a.base), a.base, policy),
                                       allocationOf(module, spaceOf(module, b.base), b.base, policy),
                                       std::min(a.indices.size(), b.indices.size()), [&](size_t level) {
                                           return a.indices[level] == b.indices[level] ? IndexRelation::Equal
                                                                                       : IndexRelation::Different;
                                       }));
        return answers;
    };
    EXPECT_THAT(byPolicy(0, 0), ElementsAre(true, true));
    EXPECT_THAT(byPolicy(0, 1), ElementsAre(false, false)) << "two elements";
    EXPECT_THAT(byPolicy(0, 2), ElementsAre(true, true)) << "two blocks with one binding";
    EXPECT_THAT(byPolicy(0, 3), ElementsAre(true, false)) << "two bindings";
    EXPECT_THAT(byPolicy(3, 4), ElementsAre(true, false)) << "two descriptors of an array";
    EXPECT_THAT(byPolicy(4, 5), ElementsAre(false, false)) << "two elements of one descriptor";
    EXPECT_THAT(byPolicy(0, 6), ElementsAre(false, false)) << "a buffer and shared memory";
    EXPECT_THAT(byPolicy(6, 7), ElementsAre(false, false)) << "two shared variables";
}

TEST(Phases, EndAtBarriersThatOrderTheSpace) {
    Kernel kernel("shared uint s;", "s = 0u; results[0] = 0u; barrier(); s = 1u; results[1] = 1u; "
                                    "memoryBarrierBuffer(); barrier(); results[2] = s;");
    const Memory memory(kernel.module, kernel.cfg, kernel.uniformity.parts);
    Phases phases(kernel.module, kernel.cfg, kernel.workgroup, kernel.uniformity.branches, memory);
    const auto phaseOf = [&](size_t store, Space space) {
        return phases.numberOf(memory.eventOf(kernel.store(store).id), space);
    };
    EXPECT_NE(phaseOf(0, Space::Shared), phaseOf(2, Space::Shared));
    EXPECT_EQ(phaseOf(1, Space::Buffer), phaseOf(3, Space::Buffer));
    EXPECT_NE(phaseOf(3, Space::Buffer), phaseOf(4, Space::Buffer));

    const BarrierEffects control(kernel.module, kernel.all(OpControlBarrier).at(0));
    EXPECT_TRUE(control.execution == Reach::Workgroup && control.releases && control.orders(Space::Shared));
    EXPECT_FALSE(control.orders(Space::Buffer));
    EXPECT_FALSE(BarrierEffects(kernel.module, kernel.all(OpMemoryBarrier).at(0)).arrives);
}

TEST(Phases, JoinTheEndOfALoopToItsStart) {
    Kernel kernel("shared uint s;",
                  "for (uint i = 0u; i < count; ++i) { s = 0u; barrier(); s = 1u; barrier(); s = 2u; }"
                  "results[0] = s;");
    EXPECT_EQ(kernel.uniformity.phaseOf(kernel.store(0).id), kernel.uniformity.phaseOf(kernel.store(2).id));
    EXPECT_NE(kernel.uniformity.phaseOf(kernel.store(0).id), kernel.uniformity.phaseOf(kernel.store(1).id));
}

TEST(Uniformity, GivesEachValueItsWidestScope) {
    Kernel kernel("", "results[0] = 3u; results[1] = count + 1u; results[2] = gl_GlobalInvocationID.x / 64u;"
                      "results[3] = subgroupMax(lane); results[4] = lane;"
                      "uint i = 0u; while (i < lane) ++i; results[5] = i + 1u;");
    std::vector<Scope> scopes;
    for (size_t store = 0; store < 6; ++store) scopes.push_back(kernel.uniformity.scopeOf(kernel.store(store).value()));
    using enum Scope;
    EXPECT_THAT(scopes, ElementsAre(Constant, Dispatch, Workgroup, Subgroup, Invocation, Invocation));
}

TEST(Uniformity, KnowsWhereInvocationsHaveReconverged) {
    Kernel kernel("", "if (lane < 8u) results[0] = 0u; results[1] = 1u;"
                      "for (uint i = 0u; i < count; ++i) { results[2] = 2u; if (lane == i) continue; results[3] = 3u; }"
                      "if (lane == 0u) return; results[4] = 4u;");
    std::vector<bool> areApart;
    for (const Id store : kernel.all(OpStore))
        areApart.push_back(kernel.uniformity.controlScopeOf(kernel.cfg.blockOf(store)) > Scope::Workgroup);
    EXPECT_THAT(areApart, ElementsAre(true, false, false, true, true));
}

TEST(Workgroup, UsesOnlyTheAxesThatReachSomething) {
    Kernel kernel("", "uvec3 corner = gl_WorkGroupID * 8u; results[corner.x] = gl_GlobalInvocationID.z;");
    EXPECT_EQ(axesInUse(kernel.module, kernel.function, kernel.uniformity.parts), 0b101U);
}

} // namespace
} // namespace muster::analysis
