// A script with a mistake gets its line, the cause and a fix.
#include "device/script/script.hpp"
#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "tests/device/samples.hpp"
#include "tests/support/paths.hpp"

#include <gmock/gmock.h>

#include <random>

namespace muster::test {
namespace {

using testing::HasSubstr;

struct Mistake {
    const char* text; ///< Follows a script that passes; the mistake is on the line given, counting from 1.
    uint32_t line;
    const char* explanation;
};

#define DRAWING "SHADER vertex v PASSTHROUGH\nPIPELINE graphics g\nATTACH v\n"
// Eight lines: a kernel that stores a value, and the start of its pipeline.
#define USING(declarations, value)                                                                                     \
    "SHADER compute s GLSL\n#version 450\nlayout(binding = 0) buffer D { uint data[]; };\n" declarations               \
    "\nvoid main() { data[0] = " value "; }\nEND\nDERIVE_PIPELINE p FROM pipeline\nATTACH s\n"
#define AT_1(kind) "BIND BUFFER data AS " kind " DESCRIPTOR_SET 0 BINDING 1"

const Mistake mistakes[] = {
    {"EXPCT data IDX 0 EQ 1", 1, "did you mean 'EXPECT'?"},
    {"EXPECT dta IDX 0 EQ 1", 1, "did you mean 'data'?"},
    {"EXPECT data IDX 0 EQ", 1, "the line ends too early"},
    {"EXPECT data IDX 2 EQ 1", 1, "no value starts at byte 2"},
    {"EXPECT data IDX 12 EQ 1 2", 1, "ends before these values do"},
    {"EXPECT data IDX 0 EQ 1.5", 1, "'1.5' is not an integer"},
    {"EXPECT data IDX 0 EQ 4294967296", 1, "doesn't fit in 32 bits"},
    {"EXPECT data IDX 0 TOLERANCE 1 LT 2", 1, "TOLERANCE only goes with EQ"},
    {"EXPECT data IDX 0 0 SIZE 5 1 EQ_RGB 0 0 0", 1, "ends before this rectangle does"},
    {"BUFFER b DATA_TYPE float SIZE 4 FILL 0\nEXPECT data EQ_BUFFER b", 2, "holds uint32, but 'b' holds float"},
    {"RUN pipeline 1 1", 1, "a number of workgroups"},
    {"RUN pipeline 1 1 1 1", 1, "unexpected '1'"},
    {"CLEAR pipeline", 1, "is a compute pipeline"},
    {"BUFFER data DATA_TYPE float DATA 1 END", 1, "already a buffer named 'data'"},
    {"BUFFER b DATA_TYPE vec5<float> DATA 1 END", 1, "unknown data type"},
    {"BUFFER b FORMAT BC1_RGB_UNORM_BLOCK", 1, "unknown format"},
    {"BUFFER b DATA_TYPE float DATA\n1 2", 1, "has no END"},
    {"BUFFER b DATA_TYPE float DATA\n1,5 END", 2, "'1,5' is not valid"},
    {"BUFFER b DATA_TYPE double SIZE 4000000000 FILL 0", 1, "past 1024 MiB"},
    {"BUFFER b DATA_TYPE float SIZE 1 FILE TEXT absent.txt", 1, "there is no file"},
    {"IMAGE i FORMAT R8_UINT DIM_2D WIDTH 2 HEIGHT 2 DATA 1 2 3 END", 1, "has 4 elements, but its data has 3"},
    {"IMAGE i FORMAT R8_UINT DIM_2D WIDTH 2", 1, "has no HEIGHT"},
    {"SAMPLER s MIN_FILTER lineer", 1, "did you mean 'linear'?"},
    {"STRUCT S\nfloat a\nfloat b OFFSET 2\nEND", 3, "overlaps"},
    {"STRUCT S\nS inner\nEND", 2, "can't hold itself"},
    {"DEVICE_FEATURE shaderInt65", 1, "did you mean 'shaderInt64'?"},
    {"REPEAT 2\nREPEAT 2\nEND\nEND", 2, "unknown word 'REPEAT'"},
    {"SHADER compute s GLSL\nvoid main() {}", 1, "this SHADER has no END"},
    {"SHADER compute s GLSL\n#version 450\nvoid main() { oops; }\nEND\nPIPELINE compute p\nATTACH s\nEND", 3, "oops"},
    {"PIPELINE compute p\nEND", 1, "has no compute shader"},
    {"PIPELINE graphics p\nATTACH kernel\nEND", 2, "doesn't belong in this pipeline"},
    {"PIPELINE compute p\nATTACH kernel ENTRY_POINT other\nEND", 2, "no entry point 'other'"},
    {"PIPELINE compute p\nATTACH kernel\nEND\nRUN p 1 1 1", 1, "BINDING 0, but nothing is bound there"},
    {"DERIVE_PIPELINE p FROM pipeline\nBIND BUFFER data AS uniform DESCRIPTOR_SET 0 BINDING 0\nEND\nRUN p 1 1 1", 2,
     "bind it as storage"},
    {"DERIVE_PIPELINE p FROM pipeline\nBIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0 DESCRIPTOR_RANGE 20\nEND",
     2, "ends before this range does"},
    {USING("layout(push_constant) uniform P { uint a, b[4]; };",
           "a") "BIND BUFFER data AS push_constant\nEND\nRUN p 1 1 1",
     7, "has 20 bytes of push constants, but 'data' holds only 16"},
    {USING("layout(binding = 1) uniform U { uvec4 a[16]; };", "a[1].y") AT_1("uniform") "\nEND\nRUN p 1 1 1", 9,
     "uses 'a[1].y', which ends at byte 24, but only 16 bytes of 'data' are bound"},
    {USING("layout(binding = 1) buffer B { uint a, b[]; };", "b[data[0]]")
         AT_1("storage") " DESCRIPTOR_RANGE 4\nEND\nRUN p 1 1 1",
     9, "uses 'b[0]', which ends at byte 8"},
    {USING("layout(binding = 1) buffer B { uint b[]; };", "b[4]") AT_1("storage") "\nEND\nRUN p 1 1 1", 9,
     "uses 'b[4]'"},
    {USING("layout(binding = 1, row_major) buffer B { mat2x4 m; };", "uint(m[0][2])")
         AT_1("storage") "\nEND\nRUN p 1 1 1",
     9, "uses 'm[0].z', which ends at byte 20"},
    {USING("layout(constant_id = 0) const int n = 1; layout(binding = 1) buffer B { uint x; } b[n * 2];", "b[0].x")
         AT_1("storage") "\nEND\nRUN p 1 1 1",
     9, "has an array of 2 here"},
    {USING("layout(constant_id = 3) const double d = 1;",
           "uint(d)") "ATTACH s SPECIALIZE 3 AS float 2\nEND\nRUN p 1 1 1",
     9, "constant 3 4 bytes, but it has 8"},
    {USING("layout(binding = 1, r32ui) uniform uimage3D t;", "imageSize(t).z")
         AT_1("storage_image") "\nEND\nRUN p 1 1 1",
     9, "differ in the dimensions"},
    {USING("layout(binding = 1, r32f) uniform image2D t;", "imageSize(t).x") AT_1("storage_image") "\nEND\nRUN p 1 1 1",
     9, "differ in whether its texels are integers"},
    {DRAWING "END\nRUN g DRAW_ARRAY AS POINT_LIST COUNT 1", 5, "reads vertex data at location 0, but there is none"},
    {DRAWING "VERTEX_DATA data LOCATION 0\nINDEX_DATA data\nEND\nRUN g DRAW_ARRAY AS POINT_LIST INDEXED", 7,
     "holds the index 4, but location 0 has only 4 vertices"},
    {DRAWING "VERTEX_DATA data LOCATION 0\nEND\nRUN g DRAW_ARRAY AS POINT_LIST COUNT 5", 6, "past the pipeline's 4"},
    {DRAWING "VERTEX_DATA data LOCATION 0 RATE instance\nEND\nRUN g DRAW_ARRAY AS POINT_LIST COUNT 1 START_INSTANCE 4",
     6, "past the instance data"},
    {"SHADER compute s SPIRV-HEX\n0x03 0x102\nEND", 1, "'0x102' in this shader is not a byte"},
    {DRAWING "END\nDERIVE_PIPELINE h FROM g\nFRAMEBUFFER_SIZE 1 1\nEND", 5, "the same FRAMEBUFFER_SIZE"},
    {"SHADER compute s OPENCL-C\nEND", 1, "doesn't run OPENCL-C shaders [unsupported-command]"},
    {"ACCELERATION_STRUCTURE TOP_LEVEL t\nEND", 1, "doesn't run ACCELERATION_STRUCTURE"},
    {DRAWING "SHADER_OPTIMIZATION v\n-O\nEND\nEND", 4, "doesn't run SHADER_OPTIMIZATION"},
};

TEST(ScriptMistakes, AreExplainedAtTheirLine) {
    for (const Mistake& mistake : mistakes) {
        SCOPED_TRACE(mistake.text);
        const device::Outcome outcome = device::runScript("a.amber", passingScript + mistake.text, onLavapipe());
        ASSERT_EQ(outcome.kind, device::Outcome::Kind::BadScript) << outcome.text();
        const Diagnostic& first = outcome.diagnostics.at(0);
        EXPECT_EQ(first.location.file, "a.amber");
        EXPECT_EQ(first.location.line, 13 + mistake.line);
        EXPECT_THAT(outcome.text(), HasSubstr(mistake.explanation));
        EXPECT_THAT(outcome.text(), HasSubstr("fix: "));
    }
}

TEST(ScriptMistakes, OtherLanguagesAreNamed) {
    EXPECT_THAT(device::runScript("a.amber", "[compute shader]\n[test]\n").text(), HasSubstr("VkScript"));
    EXPECT_THAT(device::runScript("a.amber", "").text(), HasSubstr("#!amber"));
}

TEST(ScriptMistakes, DataThatIsTooWideIsCutWithAWarning) {
    const device::Outcome outcome = device::runScript(
        "a.amber", "#!amber\nBUFFER b DATA_TYPE uint8 DATA 272 END\nEXPECT b IDX 0 EQ 16", onLavapipe());
    EXPECT_TRUE(outcome.passed());
    EXPECT_THAT(outcome.text(), HasSubstr("a.amber:2: '272' doesn't fit in 8 bits"));
}

TEST(ScriptMistakes, DamagedScriptsAreReadOrRefused) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    size_t refused = 0;
    for (const char* name : {"buffers", "descriptors", "depth_stencil_blend", "vertices", "mip_levels"}) {
        const std::string path = sourcePath(fmt::format("tests/device/scripts/{}.amber", name));
        const std::string whole = readFile(path);
        for (int round = 0; round < 200; ++round) {
            std::string text = whole;
            text.replace(random() % text.size(), random() % 12, whole.substr(random() % whole.size(), random() % 12));
            try {
                device::parseScript(path, text);
            } catch (const Refusal& refusal) {
                ++refused;
                EXPECT_NE(refusal.diagnostic.location.line, 0U) << text;
            }
        }
    }
    EXPECT_GT(refused, 300U);
}

} // namespace
} // namespace muster::test
