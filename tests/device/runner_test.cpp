#include "device/compare.hpp"
#include "device/dispatch.hpp"
#include "device/png.hpp"
#include "device/script/data_type.hpp"
#include "support/files.hpp"
#include "tests/device/samples.hpp"
#include "tests/support/temporary_folder.hpp"

#include <gmock/gmock.h>

namespace muster::test {
namespace {

using device::Outcome;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Outcome runText(const std::string& text, const device::RunOptions& options = onLavapipe()) {
    return device::runScript("a.amber", text, options);
}

TEST(Expectations, EveryFormCanFail) {
    const std::string buffers = R"(#!amber
BUFFER ints DATA_TYPE int32 DATA -1 5 END
BUFFER others DATA_TYPE int32 DATA -1 9 END
BUFFER floats DATA_TYPE float DATA 1 nan 3e38 END
BUFFER wide DATA_TYPE uint64 DATA 0x8000000000000001 END
IMAGE dark FORMAT B8G8R8A8_UNORM DIM_2D WIDTH 2 HEIGHT 1 DATA 0 0 0 255  3 2 1 255 END
IMAGE light FORMAT B8G8R8A8_UNORM DIM_2D WIDTH 2 HEIGHT 1 FILL 255
EXPECT )";
    const std::pair<const char*, const char*> failures[] = {
        {"ints IDX 0 EQ -1 6", "index 1 (byte 4): expected 6, actual 5"},
        {"ints IDX 0 NE -1", "expected other than -1, actual -1"},
        {"ints IDX 0 LT -1", "expected less than -1"},
        {"ints IDX 4 LE -6", "expected at most -6"},
        {"ints IDX 0 GT 0", "expected more than 0, actual -1"},
        {"ints IDX 4 GE 6", "expected at least 6"},
        {"wide IDX 0 EQ 0x8000000000000000", "actual 9223372036854775809"},
        {"floats IDX 0 EQ 1.0000001", "expected 1.0000001, actual 1"},
        {"floats IDX 0 TOLERANCE 0.1 EQ 1.2", "expected about 1.2"},
        {"floats IDX 0 TOLERANCE 5% EQ 1.2", "expected about 1.2"},
        {"floats IDX 4 TOLERANCE 1 EQ 0", "actual nan"},
        {"floats IDX 4 LT 0", "actual nan"},
        {"floats IDX 8 EQ inf", "expected inf"},
        {"ints EQ_BUFFER others", "index 1 (byte 4): expected 9, actual 5"},
        {"ints RMSE_BUFFER others TOLERANCE 2.8", "root mean square error is 2.82843"},
        {"dark IDX 0 0 SIZE 2 1 EQ_RGB 0 0 0", "pixel (1, 0): expected 0 0 0, actual 1 2 3"},
        {"dark IDX 0 0 SIZE 1 1 EQ_RGBA 0 0 0 254", "expected 0 0 0 254, actual 0 0 0 255"},
        {"dark EQ_HISTOGRAM_EMD_BUFFER light TOLERANCE 0.99", "histograms is 0.994141"},
    };
    for (const auto& [expectation, explanation] : failures) {
        const Outcome outcome = runText(buffers + expectation);
        EXPECT_EQ(outcome.kind, Outcome::Kind::Failed) << expectation;
        EXPECT_THAT(outcome.text(), AllOf(HasSubstr("a.amber:8:"), HasSubstr(explanation)));
    }
}

TEST(Expectations, AWrongImageIsWrittenAsPictures) {
    const TemporaryFolder folder;
    writeFile(folder / "in.png", device::encodePng({2, 1, {{10, 20, 30, 255}, {40, 50, 60, 255}}}));
    device::RunOptions options = onLavapipe();
    options.picturePrefix = folder / "out";
    const char* script = "#!amber\nBUFFER image FORMAT B8G8R8A8_UNORM FILE PNG in.png\n"
                         "EXPECT image IDX 0 0 SIZE 2 1 EQ_RGB 10 20 30";
    EXPECT_THAT(device::runScript(folder / "a.amber", script, options).text(), HasSubstr("wrong in 1 of 2 pixels"));

    using Pixel = device::Picture::Pixel;
    const auto pixels = [&](const char* name) { return device::decodePng(readFile(folder / name)).value().pixels; };
    EXPECT_THAT(pixels("out.3.actual.png"), ElementsAre(Pixel{10, 20, 30, 255}, Pixel{40, 50, 60, 255}));
    EXPECT_THAT(pixels("out.3.expected.png"), ElementsAre(Pixel{10, 20, 30, 255}, Pixel{10, 20, 30, 255}));
    EXPECT_THAT(pixels("out.3.difference.png"), ElementsAre(Pixel{5, 5, 5, 255}, Pixel{143, 0, 0, 255}));
}

TEST(DataTypes, EveryHalfSurvivesItsNumber) {
    const device::Component half{.bits = 16, .numeric = device::Numeric::Float};
    for (uint64_t pattern = 0; pattern <= 0x7c00; ++pattern)
        ASSERT_EQ(half.floatPattern(half.number(pattern)), pattern);
    EXPECT_EQ(half.number(0xc100), -2.5);
    EXPECT_EQ(half.number(1), 0x1p-24);
    EXPECT_EQ(half.floatPattern(1.0009), 0x3c00U) << "Amber rounds toward zero";
}

TEST(Runner, ReadsFilesAsEditorsSaveThem) {
    for (const char* lineEnd : {"\r\n", "\r", " \t\n"}) {
        std::string text = "\xEF\xBB\xBF";
        for (const char c : failingScript) text += c == '\n' ? lineEnd : std::string(1, c);
        EXPECT_EQ(runText(text).text(), runText(failingScript).text());
    }
    std::string wide = "\xFF\xFE";
    for (const char c : failingScript) wide += {c, '\0'};
    EXPECT_EQ(runText(wide).text(), runText(failingScript).text());
}

TEST(Runner, IgnoresTheVersionCommentInAssembly) {
    const Outcome outcome = runText(R"(#!amber
SHADER compute kernel SPIRV-ASM TARGET_ENV spv1.3
; Version: 1.0
OpCapability Shader
OpCapability GroupNonUniform
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%Main = OpTypeFunction %void
%main = OpFunction %void None %Main
%start = OpLabel
OpReturn
OpFunctionEnd
END
PIPELINE compute pipeline
ATTACH kernel
END
RUN pipeline 1 1 1)");
    EXPECT_TRUE(outcome.passed()) << outcome.text();
}

TEST(Runner, TakesCompiledShadersAndBinaryData) {
    const TemporaryFolder folder;
    const Result compiled =
        compile({.path = "a.comp",
                 .contents = "#version 450\nlayout(binding = 0) buffer B { uint x; };\nvoid main() { x += 1; }"});
    writeFile(folder / "a.spv", asBytes(compiled.spirv));
    writeFile(folder / "data.bin", std::string("\1\2\0\0", 4));
    std::string hex;
    for (const char byte : asBytes(compiled.spirv)) hex += fmt::format("{:#04x} ", static_cast<uint8_t>(byte));
    for (const std::string& shader : {std::string("SPIRV-BIN FILE a.spv"), "SPIRV-HEX\n" + hex + "\nEND"}) {
        const std::string script = "#!amber\nSHADER compute s " + shader + R"(
            BUFFER b DATA_TYPE uint32 SIZE 1 FILE BINARY data.bin
            PIPELINE compute p
              ATTACH s
              BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0
            END
            RUN TIMED_EXECUTION p 1 1 1
            EXPECT b IDX 0 EQ 0x202)";
        const Outcome outcome = device::runScript(folder / "a.amber", script, onLavapipe());
        EXPECT_TRUE(outcome.passed()) << outcome.text();
        EXPECT_EQ(outcome.timings.size(), 1U);
    }
}

TEST(Runner, ASkipNamesWhatIsMissing) {
    const std::pair<std::string, const char*> skips[] = {
        {skippedScript, "lacks VK_MUSTER_imaginary"},
        {passingScript + "DEVICE_FEATURE protectedMemory", "lacks protectedMemory"},
        {passingScript + "RUN pipeline 1 4000000000 1", "maxComputeWorkGroupCount"},
        {passingScript + "IMAGE i FORMAT R64G64B64_SFLOAT DIM_1D WIDTH 1\nDERIVE_PIPELINE p FROM pipeline\n"
                         "BIND BUFFER i AS storage_image DESCRIPTOR_SET 0 BINDING 1\nEND\nRUN p 1 1 1",
         "the format R64G64B64_SFLOAT"},
        {"#!amber\nSHADER compute s GLSL TARGET_ENV spv1.3\n#version 450\n#extension GL_NV_shader_sm_builtins : "
         "require\n"
         "shared uint x; void main() { x = gl_SMIDNV; }\nEND\nPIPELINE compute p\nATTACH s\nEND",
         "shaderSMBuiltins (for the capability ShaderSMBuiltinsNV)"},
    };
    for (const auto& [script, reason] : skips) {
        const Outcome outcome = runText(script);
        EXPECT_EQ(outcome.kind, Outcome::Kind::Skipped);
        EXPECT_THAT(outcome.text(), HasSubstr(reason));
    }
    EXPECT_EQ(runText(failingScript + "RUN pipeline 1 4000000000 1").kind, Outcome::Kind::Failed);
}

TEST(Runner, SkipsWhatIsPastALimit) {
    const auto shader = [](const char* stage, const char* text) {
        return fmt::format("SHADER {0} {0} GLSL\n#version 450\n{1}\nEND\n", stage, text);
    };
    const auto dispatching = [&](const char* text, const std::string& rest = "") {
        return shader("compute", text) + "PIPELINE compute p\nATTACH compute " + rest + "\nEND\nRUN p 1 1 1";
    };
    const auto drawing = [&](const char* stage, const char* text, const char* rest = "") {
        return "SHADER vertex v PASSTHROUGH\n" + shader(stage, text) +
               fmt::format("PIPELINE graphics p\nATTACH v\nATTACH {}\n{}\nEND\nRUN p DRAW_RECT POS 0 0 SIZE 1 1", stage,
                           rest);
    };
    const std::pair<std::string, const char*> skips[] = {
        {dispatching("layout(local_size_x_id = 0) in; void main() {}", "SPECIALIZE 0 AS uint32 5000"),
         "maxComputeWorkGroupSize[0] of 5000"},
        {dispatching("layout(constant_id = 0) const int n = 1; shared vec4 s[n * n + 1];"
                     "void main() { s[gl_LocalInvocationIndex].x = 1; }",
                     "SPECIALIZE 0 AS int32 100"),
         "maxComputeSharedMemorySize of 160016"},
        {"IMAGE i FORMAT R32_SFLOAT DIM_2D WIDTH 1 HEIGHT 1\nSAMPLER s\n" +
             dispatching("layout(binding = 0) uniform sampler2D t; shared vec4 s;"
                         "void main() { s = textureGatherOffset(t, vec2(0), ivec2(0, -500)); }",
                         "\nBIND BUFFER i AS combined_image_sampler SAMPLER s DESCRIPTOR_SET 0 BINDING 0"),
         "minTexelGatherOffset of -500"},
        {drawing("fragment", "layout(location = 9) out vec4 c; void main() { c = vec4(1); }"),
         "maxFragmentOutputAttachments of 10"},
        {drawing("fragment",
                 "layout(location = 30) in mat4 m[2]; layout(location = 0) out vec4 c; void main() { c = m[0][0]; }"),
         "maxFragmentInputComponents of 152"},
        {drawing("fragment", "void main() {}", "VIEWPORT 0 0 SIZE 1000000 1"), "maxViewportDimensions[0] of 1000000"},
        {drawing("geometry",
                 "layout(triangles) in; layout(points, max_vertices = 200) out; layout(location = 0) out mat4 m;"
                 "void main() { m = mat4(1); EmitVertex(); }"),
         "maxGeometryTotalOutputComponents of 3200"},
    };
    for (const auto& [script, reason] : skips) {
        const Outcome outcome =
            runText("#!amber\n" + script, {.compile = {.level = Level::Untouched}, .device = onLavapipe().device});
        EXPECT_EQ(outcome.kind, Outcome::Kind::Skipped);
        EXPECT_THAT(outcome.text(), HasSubstr(reason));
    }
}

TEST(Runner, RunsAShaderThatStaysInsideAShortBuffer) {
    const Outcome outcome =
        runText(kernelScript("if (data.length() > 9) data[9] = 0; data[id] = 7;", "EXPECT data IDX 12 EQ 7"));
    EXPECT_TRUE(outcome.passed()) << outcome.text();
}

TEST(Runner, FailsOnEveryValidationErrorAndRecovers) {
    const std::string script = passingScript + "SAMPLER s UNNORMALIZED_COORDS\nDERIVE_PIPELINE p FROM pipeline\n"
                                               "BIND SAMPLER s DESCRIPTOR_SET 0 BINDING 1\nEND\nRUN p 1 1 1";
    for (int round = 0; round < 12; ++round) { // Left alone, the layers give each message ten times.
        const Outcome outcome = runText(script);
        ASSERT_EQ(outcome.kind, Outcome::Kind::DeviceFailed);
        ASSERT_THAT(outcome.text(), HasSubstr("VUID-VkSamplerCreateInfo-unnormalizedCoordinates"));
    }
    EXPECT_TRUE(runText(passingScript).passed());
    EXPECT_TRUE(runText(script, {.device = {.selector = "lavapipe"}}).passed());
}

TEST(Runner, DispatchesNoShaderWithAFinding) {
    // Every invocation takes the branch, so it is safe to run, but the check can't know that.
    const std::string script = kernelScript("if (data[id] > 0) barrier(); data[id] = 9;", "EXPECT data IDX 0 EQ 9");
    device::RunOptions options = onLavapipe();
    for (const Level level : device::allLevels) {
        options.compile.level = level;
        const Outcome outcome = runText(script, options);
        EXPECT_EQ(outcome.kind, Outcome::Kind::Findings);
        // An untouched module has no lines, so its finding is put where the shader starts.
        const char* place = level == Level::Untouched ? "a.amber:2:" : "a.amber:5:";
        EXPECT_THAT(outcome.text(), AllOf(HasSubstr(place), HasSubstr("divergent-barrier")));
    }
    options.compile.check = false;
    EXPECT_TRUE(runText(script, options).passed());
}

TEST(Dispatch, RunsAKernelFromTheSameContentsEachTime) {
    const Result compiled = compile({.path = "a.comp", .contents = R"(#version 450
        layout(constant_id = 7) const uint factor = 1;
        layout(push_constant) uniform Push { uint added; };
        layout(binding = 3) buffer Data { uint data[]; };
        void main() { data[gl_WorkGroupID.x] = data[gl_WorkGroupID.x] * factor + added; })"});
    const device::KernelResult result = device::dispatch({.spirv = compiled.spirv,
                                                          .buffers = {{3, {1, 2, 3}}},
                                                          .workgroups = {2, 1, 1},
                                                          .pushConstants = {5},
                                                          .specialization = {{7, 10}},
                                                          .timings = 3});
    EXPECT_THAT(result.buffers.at(3), ElementsAre(15, 25, 3));
    EXPECT_THAT(result.nanoseconds, AllOf(testing::SizeIs(3), testing::Each(testing::Gt(0))));
}

/// The culprits are played by kernels that store different numbers where the script expects 1.
class Compare : public testing::Test {
protected:
    Outcome storing(uint32_t first, uint32_t second = 2) const {
        device::RunOptions options = onLavapipe();
        options.keepBuffers = true;
        return runText(
            kernelScript(fmt::format("data[0] = {}; data[1] = {};", first, second), "EXPECT data IDX 0 EQ 1"), options);
    }

    using Runs = std::array<Outcome, 4>;
    Outcome verdict(const Runs& runs, const std::optional<Runs>& secondDriver = {},
                    const std::optional<Runs>& again = {}) {
        writeFile(folder / "a.amber", passingScript);
        const auto from = [](const Runs& all) {
            return [all](Level level) { return all[static_cast<size_t>(level)]; };
        };
        device::Comparison comparison{
            .path = folder / "a.amber", .outcomes = runs, .runAgain = from(again.value_or(runs))};
        if (secondDriver) comparison.runOnSecondDriver = from(*secondDriver);
        if (onReference) comparison.runOnReference = from(*onReference);
        return device::judge(comparison);
    }

    std::optional<Runs> onReference;
    TemporaryFolder folder;
    Outcome right = storing(1);
    Outcome wrong = storing(7);
    Runs allRight{right, right, right, right};
};

TEST_F(Compare, NamesTheLikelyCulprit) {
    const Runs wrongWhenOptimized{right, right, right, wrong};
    const Runs allWrong{wrong, wrong, wrong, wrong};
    const Outcome refused{.kind = Outcome::Kind::InternalError};
    EXPECT_TRUE(verdict(allRight).passed());
    EXPECT_THAT(verdict(wrongWhenOptimized).text(), AllOf(HasSubstr("at -O: 'data'"), HasSubstr("culprit is muster")));
    EXPECT_THAT(verdict(wrongWhenOptimized, wrongWhenOptimized).text(), HasSubstr("culprit is muster"));
    EXPECT_THAT(verdict({right, right, refused, refused}).text(), HasSubstr("culprit is muster"));
    EXPECT_THAT(verdict(wrongWhenOptimized, allRight).text(), HasSubstr("culprit is the driver"));
    EXPECT_THAT(verdict(allWrong, allRight).text(), HasSubstr("culprit is the driver"));
    EXPECT_THAT(verdict({wrong, wrong, right, right}).text(), HasSubstr("culprit is the driver"));
    EXPECT_THAT(verdict(allWrong, allWrong).text(), HasSubstr("culprit is the script"));
    EXPECT_THAT(verdict(wrongWhenOptimized, {}, allRight).text(), HasSubstr("change from one run to the next"));
}

TEST_F(Compare, AsksTheReferenceDeviceWhoIsRight) {
    const Runs allWrong{wrong, wrong, wrong, wrong};
    const Outcome folded = storing(1, 5); // No expectation tells it from the other.
    const Runs allFolded{folded, folded, folded, folded};
    const Runs differWhenFolded{right, right, folded, folded};
    onReference = allRight;
    EXPECT_THAT(verdict({right, right, right, wrong}).text(), HasSubstr("culprit is the driver:"));
    EXPECT_THAT(verdict(allWrong).text(), HasSubstr("culprit is the driver:"));
    onReference = allWrong;
    EXPECT_THAT(verdict(allWrong).text(), HasSubstr("culprit is the script"));
    onReference = differWhenFolded;
    EXPECT_THAT(verdict(differWhenFolded).text(), HasSubstr("culprit is muster:"));
    onReference = allFolded;
    EXPECT_THAT(verdict(differWhenFolded).text(), HasSubstr("culprit is the driver, or muster's evaluator:"));
    EXPECT_THAT(verdict(differWhenFolded, allRight).text(), HasSubstr("the driver, or muster's evaluator:"));
    EXPECT_THAT(verdict(differWhenFolded, allFolded).text(), HasSubstr("culprit is the driver:"));
    (*onReference)[0].isUndefined = true;
    EXPECT_THAT(verdict(differWhenFolded).text(), HasSubstr("culprit is the script"));
    EXPECT_TRUE(verdict(allRight).passed());
}

TEST_F(Compare, SeesWhatNoExpectationCovers) {
    const Outcome outcome = verdict({right, right, storing(1, 5), right});
    EXPECT_EQ(outcome.kind, Outcome::Kind::Failed);
    EXPECT_THAT(outcome.text(), AllOf(HasSubstr(":7: at -O1: 'data' differs"), HasSubstr("expected 2, actual 5")));
}

} // namespace
} // namespace muster::test
