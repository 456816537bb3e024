// What the executor reports. A body starts on line 1, so one that starts with a new line has its first statement on 2.
#include "kernel.hpp"

#include <gtest/gtest.h>

#include <array>

namespace muster::test {
namespace {

using Faults = std::vector<std::string>;

Faults faultsIn(const std::string& body, uint32_t workgroups = 1) {
    const std::string glsl = mainOf(64, "shared uint x, s[64]; shared uvec2 v[4];", body);
    const Faults untouched = Kernel(glsl).faults(workgroups);
    EXPECT_EQ(Kernel(glsl, Level::O1).faults(workgroups), untouched) << "inlined and in SSA form";
    return untouched;
}

TEST(Races, OnlyABarrierOfTheRightKindOrders) {
    const auto exchange = [](const std::string& memory, const std::string& between) {
        return faultsIn(memory + "[lane] = lane;\n" + between + "data[100 + lane] = " + memory + "[lane ^ 1];");
    };
    const Faults race{"data-race 1 2"};
    EXPECT_EQ(exchange("s", "barrier();"), Faults{});
    EXPECT_EQ(exchange("s", "subgroupBarrier();"), Faults{});
    EXPECT_EQ(exchange("s", "memoryBarrierShared();"), race);
    EXPECT_EQ(exchange("data", "barrier();"), race);
    EXPECT_EQ(exchange("data", "memoryBarrierBuffer(); barrier();"), Faults{});
    EXPECT_EQ(exchange("data", "barrier(); memoryBarrierBuffer();"), race);
    EXPECT_EQ(exchange("data", "if (lane != 5) memoryBarrierBuffer(); barrier();"), race);
    EXPECT_EQ(faultsIn("s[lane] = 1; subgroupBarrier();\n data[lane] = s[lane ^ 32];"), race);
}

TEST(Races, AStoreAfterALoadDoesHarmOnlyIfThatValueIsUsed) {
    const std::string start = "s[lane] = lane; barrier(); uint t = s[(lane + 1) % 64];\n if (lane == 9) s[lane] = 0;";
    EXPECT_EQ(faultsIn(start + "data[lane] += t;"), Faults{"data-race 1 2"});
    EXPECT_EQ(faultsIn(start + "data[lane] += lane != 8 ? t : 0;"), Faults{"harmless-race 1 2"});

    Kernel kernel(mainOf(64, "shared uint s[64];", start + "data[lane] += t;"));
    kernel.run();
    EXPECT_EQ(kernel.data[3], 4U) << "the second run starts from the first one's inputs";
}

TEST(Races, ReadersOfOtherSubgroupsAreRemembered) {
    EXPECT_EQ(faultsIn("if (lane == 0) x = 1; barrier(); data[lane] = x; subgroupBarrier();\n if (lane == 63) x = 2;"),
              Faults{"data-race 1 2"});
}

TEST(Races, EqualStoresAreHarmless) {
    EXPECT_EQ(faultsIn("x = 7; barrier(); data[lane] = x;"), Faults{"harmless-race 1 1"});
    EXPECT_EQ(faultsIn("x = 7;\n data[lane] = x;"), (Faults{"harmless-race 1 1", "harmless-race 1 2"}));
    EXPECT_EQ(faultsIn("if (lane < 9) x = 7;\n data[lane] = x;"), Faults{"data-race 1 2"});
    EXPECT_EQ(faultsIn("x = lane; barrier(); data[lane] = x;"), Faults{"data-race 1 1"});
    EXPECT_EQ(faultsIn("s[lane / 2] = lane; s[32] = 1; barrier(); data[lane] = s[32];"),
              Faults(2, "harmless-race 1 1"));
}

TEST(Races, TheLatestStoreDoesNotHideItsRivals) {
    EXPECT_EQ(faultsIn("x = 0;\n if (lane == 63) x = 5; barrier(); data[lane] = x;"), Faults{"data-race 1 2"});
}

TEST(Races, ComponentsAreApart) {
    EXPECT_EQ(faultsIn("if (lane < 8) v[lane / 2][lane % 2] = lane; barrier(); data[lane] = v[1].y;"), Faults{});
}

TEST(Races, BetweenWorkgroups) {
    EXPECT_EQ(faultsIn("data[lane] = group;", 2), Faults{"data-race 1 1"});
    EXPECT_EQ(faultsIn("atomicAdd(data[0], 1);", 3), Faults{});
    EXPECT_EQ(faultsIn("uint t = data[lane ^ 1]; barrier();\n data[lane] = t + 1;"), Faults{"harmless-race 1 2"});
}

// Bytes have the largest shadow for their size. These need more than its limit, unless loads make way for stores.
TEST(Races, BetweenTheEndsOfALargeRun) {
    constexpr uint32_t workgroups = 1280;
    const auto run = [](const std::string& body) {
        Kernel kernel(mainOf(1024, "layout(binding = 0) buffer Bytes { uint8_t bytes[]; };",
                             "uint at = gl_GlobalInvocationID.x; " + body));
        kernel.data.resize(size_t{workgroups} * 1024 / 4 + 1024);
        kernel.dispatch.maxSteps = UINT64_MAX;
        return kernel.run(workgroups);
    };
    const execute::Outcome inPlace = run("bytes[at] += uint8_t(1); if (at == 1280 * 1024 - 1) bytes[0] = uint8_t(7);");
    EXPECT_FALSE(inPlace.hasForgotten);
    ASSERT_EQ(inPlace.faults.size(), 1U);
    EXPECT_EQ(inPlace.faults[0].harmless, execute::Harmless::No);
    EXPECT_EQ(inPlace.faults[0].second->invocation.workgroup[0], workgroups - 1);
    EXPECT_TRUE(run("if (bytes[at] == uint8_t(0) && lane % 32 == 0) bytes[at] = uint8_t(1);").hasForgotten);
}

TEST(Races, AFlagOrdersWithAReleaseAndAnAcquire) {
    // The first workgroup waits for the second, which runs only if the first yields.
    const auto message = [](const std::string& send, const std::string& receive) {
        return faultsIn("if (lane != 0) return; if (group == 1) { data[1] = 5; " + send + " } else {\n" + receive +
                            " data[2] = data[1]; }",
                        2);
    };
    const std::string release = "memoryBarrierBuffer(); atomicExchange(data[0], 1);";
    const std::string poll = "while (atomicOr(data[0], 0) == 0) {}";
    EXPECT_EQ(message(release, poll + "memoryBarrierBuffer();"), Faults{});
    EXPECT_EQ(message(release, poll), Faults{"data-race 1 2"});
    EXPECT_EQ(message("groupMemoryBarrier(); atomicExchange(data[0], 1);", poll + "memoryBarrierBuffer();"),
              Faults{"data-race 1 2"});
    EXPECT_EQ(message("memoryBarrierBuffer(); data[0] = 1;", "while (data[0] == 0) {} memoryBarrierBuffer();"),
              Faults{"harmless-race 2 1"});
}

TEST(Races, OneInvocationMayRaiseTheFlagForThoseThatItMet) {
    const auto message = [](const std::string& meet) {
        return faultsIn("if (group == 1) { if (lane == 5) data[1] = 5; " + meet +
                            " if (lane == 0) atomicExchange(data[0], 1); } else if (lane == 0) {\n"
                            "while (atomicOr(data[0], 0) == 0) {} memoryBarrierBuffer(); data[2] = data[1]; }",
                        2);
    };
    const std::string both = "controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, gl_StorageSemanticsBuffer, "
                             "gl_SemanticsAcquireRelease);";
    for (const std::string meet : {"memoryBarrierBuffer(); barrier();", "if (lane == 5) memoryBarrier(); barrier();",
                                   "memoryBarrierBuffer(); subgroupBarrier();", both.c_str()})
        EXPECT_EQ(message(meet), Faults{}) << meet;
    for (const std::string meet : {"memoryBarrierBuffer();", "barrier();", "groupMemoryBarrier(); barrier();",
                                   "if (lane != 5) memoryBarrier(); barrier();", "barrier(); memoryBarrierBuffer();"})
        EXPECT_EQ(message(meet), Faults{"data-race 1 2"}) << meet;
    EXPECT_EQ(faultsIn("if (lane == 0) x = 0; barrier(); s[lane] = lane; memoryBarrierShared(); subgroupBarrier();"
                       "if (subgroupElect()) atomicAdd(x, 1);"
                       "while (atomicOr(x, 0) < 2) {} memoryBarrierShared(); data[lane] = s[63 - lane];"),
              Faults{});
}

TEST(Races, ASampleReadsItsTexels) {
    const auto sampleAt = [](const std::string& texel) {
        Kernel kernel(mainOf(
            2, "layout(binding = 1, r32ui) uniform uimage1D to; layout(binding = 2) uniform usampler1D from;",
            "imageStore(to, int(lane), uvec4(7));\n data[lane] = textureLod(from, (" + texel + " + 0.5) / 2, 0).x;"));
        std::array<std::byte, 8> texels{};
        const execute::TexelFormat format{execute::TexelFormat::Numeric::UInt, 4, {{{0, 32}}}};
        kernel.dispatch.memory = {texels};
        kernel.dispatch.images = {{{0, 1}, format, {{0, 0, {2, 1, 1}}}}, {{0, 2}, format, {{0, 0, {2, 1, 1}}}}};
        kernel.dispatch.samplers = {{{0, 2}}};
        return kernel.faults();
    };
    EXPECT_EQ(sampleAt("lane"), Faults{});
    EXPECT_EQ(sampleAt("(1 - lane)"), Faults{"data-race 1 2"});
}

TEST(Races, TheLastWorkgroupMaySumAndResetTheCounter) {
    Kernel kernel(mainOf(4, "shared bool isLast;", R"(
        data[8 + 4 * group + lane] = group; memoryBarrierBuffer(); barrier();
        if (lane == 0) { memoryBarrierBuffer(); isLast = atomicAdd(data[0], 1) == gl_NumWorkGroups.x - 1; }
        barrier();
        if (!isLast) return;
        memoryBarrierBuffer();
        for (uint i = 0; i < gl_NumWorkGroups.x; ++i) data[4 + lane] += data[8 + 4 * i + lane];
        if (lane == 1) data[0] = 0;)"));
    EXPECT_EQ(kernel.words(5, 200), (std::vector<uint32_t>{0, 0, 0, 0, 199 * 100}));
}

TEST(Races, SubgroupsTakeALockInTurn) {
    Kernel kernel(mainOf(128, "shared uint lock, total;", R"(
        if (lane == 0) lock = total = 0;
        barrier();
        if (subgroupElect()) {
            while (atomicCompSwap(lock, 0, 1) != 0) {}
            memoryBarrierShared(); total += 1; memoryBarrierShared();
            atomicExchange(lock, 0);
        }
        barrier();
        if (lane == 0) data[0] = total;)"));
    EXPECT_EQ(kernel.words(1), std::vector<uint32_t>{4});
}

TEST(Faults, UninitializedValuesCountWhereTheyMatter) {
    EXPECT_EQ(faultsIn("uint t = s[lane];\n if (t > 3) data[lane] = 1;"), Faults{"uninitialized-read 1 2"});
    EXPECT_EQ(faultsIn("uvec2 t = uvec2(s[lane], 1) + 1; data[lane] = t.y + t.x * data[99];"), Faults{});
    EXPECT_EQ(faultsIn("atomicAdd(x, 1); barrier();\n data[lane] = x;"), Faults{"uninitialized-read 1 2"});
    EXPECT_EQ(faultsIn("uint t = s[lane ^ 1];\n s[lane] = 1; data[lane] = t;"), Faults{"data-race 1 2"});
    EXPECT_EQ(faultsIn("uint t; if (lane < 9) t = 1;\n data[lane] = t;"), Faults{"uninitialized-local 2"});
}

TEST(Faults, RuntimeConditions) {
    EXPECT_EQ(faultsIn("data[lane] = 9 / lane;"), Faults{"non-zero-divisor 1"});
    EXPECT_EQ(faultsIn("uint t = 1 << lane;\n data[lane] = t;"), Faults{"shift-in-range 1 2"});
    EXPECT_EQ(faultsIn("uint t = 1 << lane; if (lane < 32) data[lane] = t;"), Faults{});
    EXPECT_EQ(faultsIn("data[lane] = subgroupShuffleUp(lane, 1);"), Faults{"undefined-value 1 1"});
    EXPECT_EQ(faultsIn("data[lane] = clock2x32ARB().x;"), Faults{"stopped"});
}

TEST(Faults, AnAccessOutOfBoundsIsDropped) {
    Kernel kernel(mainOf(4, "", "uint a[2][3], b = 7; a[1][lane] = 9; data[1021 + lane] = b;"));
    const execute::Outcome outcome = kernel.run();
    ASSERT_EQ(outcome.faults.size(), 2U);
    EXPECT_EQ(outcome.faults[1].index, 1024);
    EXPECT_EQ(outcome.faults[1].bound, execute::Fault::Bound::RuntimeArray);
    EXPECT_EQ(kernel.data[1023], 7U);
    EXPECT_EQ(kernel.diagnostic().message, "index 3 is outside 'a[1]', whose length is 3, in invocation 3");
}

TEST(Faults, AnArrayOfDescriptorsIsAsLongAsWhatIsBound) {
    Kernel kernel(
        mainOf(2, "layout(binding = 0) buffer B { uint v; } blocks[];", "blocks[nonuniformEXT(lane)].v = 1;"));
    EXPECT_EQ(kernel.diagnostic().message, "index 1 is outside 'blocks', whose length is 1, in invocation 1");
}

TEST(Faults, InvocationsPartAtABarrier) {
    for (const Level level : {Level::Untouched, Level::O1}) {
        Kernel kernel(mainOf(64, "", "if (lane >= 37)\n return;\n if (lane % 2 == 0) data[lane] = 1;\n barrier();"),
                      level);
        EXPECT_EQ(kernel.faults(), Faults{"divergent-barrier 4 1"});
        EXPECT_EQ(kernel.diagnostic().message, "invocation 36 reaches this barrier and invocation 37 returns");
    }
    EXPECT_EQ(faultsIn("for (uint i = 0; i < 2; ++i)\n if ((i + lane) % 2 == 0)\n barrier();"),
              Faults{"divergent-barrier 3 2"});
}

TEST(Faults, ALoopThatNeverEndsUsesUpTheBudget) {
    Kernel kernel(mainOf(4, "", "\n while (data[0] == 0)\n for (uint i = 0; i < 3; ++i) data[1 + lane] = i;"));
    kernel.dispatch.maxStepsPerWorkgroup = 100'000;
    EXPECT_EQ(kernel.faults(), (Faults{"endless-loop 2", "stopped"}));
    EXPECT_LE(kernel.run().steps, 100'000U);
}

TEST(Faults, WaitingInVainEndsSoonAndWaitingLongDoesNot) {
    Kernel stuck(mainOf(4, "", "\n while (atomicCompSwap(data[0], 0, 1) != 0) {}\n atomicExchange(data[0], 0);"));
    stuck.dispatch.maxSteps = UINT64_MAX;
    EXPECT_EQ(stuck.faults(2), (Faults{"endless-loop 2", "stopped"}));
    EXPECT_LT(stuck.run(2).steps, stuck.dispatch.maxStepsPerWorkgroup / 100);
    // What changes meanwhile is a local variable, a buffer, or shared memory.
    for (const std::string count : {"++own", "atomicAdd(data[1], 1)", "++tally"}) {
        Kernel patient(
            mainOf(1, "shared uint tally;",
                   "uint own = tally = 0; while (atomicOr(data[0], 0) == 0) if (" + count + " == 20000) break;"));
        EXPECT_EQ(patient.faults(), Faults{}) << count;
    }
}

TEST(Races, AFlagThatIsRaisedOftenTakesNoMoreRoom) {
    Kernel kernel(mainOf(1, "", "for (uint i = 0; i < 200000 && data[1] == 0; ++i) { memoryBarrier(); data[0] = i; }"));
    kernel.dispatch.maxSteps = UINT64_MAX;
    EXPECT_FALSE(kernel.run().hasForgotten);
}

TEST(Faults, ARaceIsToldInTheUsersNames) {
    Kernel kernel(mainOf(4, "struct P { vec2 at; }; shared P tile[4];", R"(
        for (uint i = 0; i < 3; ++i) {
            if (i == 1) tile[lane].at.y = 1;
            if (i == 2) data[lane] = uint(tile[3].at.y);
        })"));
    const Diagnostic race = kernel.diagnostic();
    EXPECT_EQ(race.message, "invocation 0 reads 'tile[3].at.y' while invocation 3 writes it");
    EXPECT_EQ(race.location.line, 4U);
    EXPECT_EQ(race.notes.at(0).message, "invocation 3 writes it here, in turn 2 of the loop at line 2");
    ASSERT_TRUE(race.witness);
    EXPECT_EQ(race.witness->element, "tile[3].at.y");
    EXPECT_EQ(race.witness->iterations.at(1).turn, 3U);
}

TEST(Stages, APatchSharesItsOutputs) {
    const auto patch = [](const std::string& between) {
        Kernel kernel(Source{"patch.tesc", "#version 450\nlayout(vertices = 3) out; layout(location = 0) in float a[]; "
                                           "layout(location = 0) out float b[];"
                                           "void main() { b[gl_InvocationID] = a[gl_InvocationID];\n" +
                                               between + "gl_TessLevelOuter[gl_InvocationID] = b[0]; }"});
        kernel.dispatch.makeUp = [](const execute::Question& question) { return question.offset; };
        return kernel.faults();
    };
    EXPECT_EQ(patch("barrier();"), Faults{});
    EXPECT_EQ(patch(""), Faults{"data-race 2 3"});
}

TEST(MadeUpInputs, AreAskedForOnceAndKeepWhatIsWritten) {
    Kernel kernel(mainOf(4,
                         "layout(buffer_reference) buffer B { uint v[]; }; layout(push_constant) uniform P { uint n; B "
                         "a; uint64_t b; };",
                         "a.v[lane] = data[1000000] + n; B(b).v[3 - lane] = lane; data[lane] = 5; if (data[lane] == 5) "
                         "a.v[lane + 4 * n] = 0;"));
    kernel.data.clear();
    std::vector<uint64_t> offsets;
    kernel.dispatch.makeUp = [&](const execute::Question& question) {
        offsets.push_back(question.offset);
        return 1;
    };
    EXPECT_EQ(kernel.faults(), Faults{});
    EXPECT_EQ(offsets, (std::vector<uint64_t>{4000000, 0}));
    EXPECT_EQ(kernel.diagnostic(2).rule, "harmless-race") << "both workgroups store the same values";
}

TEST(Slices, SkippedValuesStillRace) {
    Kernel kernel(mainOf(4, "shared uint x;", "x = 1 + group; barrier(); data[0] = 9 / data[1];"));
    const IdSet nothing;
    kernel.setup.slice = &nothing;
    EXPECT_EQ(kernel.faults(), (Faults{"data-race 1 1", "data-race 1 1"}));
}

} // namespace
} // namespace muster::test
