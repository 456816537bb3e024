// Reflection and pipelines, as an engine calls them at run time.
#include <muster/pipeline.hpp>
#include <muster/reflect.h>
#include <muster/reflect.hpp>

#include <gtest/gtest.h>

#include <cstring>
#include <vector>

namespace muster {
namespace {

constexpr const char* skinnedVertex = R"(#version 450
struct Bone { mat4 turn; vec2 range; };
layout(set = 2, binding = 1) uniform Skin { float weight; Bone bones[3]; };
layout(location = 4) in vec3 at;
layout(location = 0) out float unread;
void main() { gl_Position = bones[1].turn * at.xyzz; unread = weight; })";

muster_source textSource(const char* path, const char* text) { return {path, text, std::strlen(text)}; }

TEST(EngineApi, CompilesAPipelineAndReflectsItInC) {
    const muster_source stages[] = {textSource("a.vert", skinnedVertex),
                                    textSource("a.frag", "#version 450\nvoid main() {}")};
    const muster_options options{.struct_size = sizeof(muster_options), .level = MUSTER_LEVEL_O2};
    muster_result* result = muster_compile_pipeline(stages, 2, &options);
    ASSERT_EQ(result->module_count, 2U);
    muster_reflection* reflection = muster_reflect(result->modules[0].spirv, result->modules[0].word_count);
    muster_free_result(result);

    ASSERT_EQ(reflection->entry_point_count, 1U);
    const muster_reflected_entry_point& entry = reflection->entry_points[0];
    ASSERT_EQ(entry.resource_count, 1U);
    EXPECT_EQ(entry.resources[0].set, 2U);
    EXPECT_EQ(entry.resources[0].descriptor_type, 6U); // VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
    const muster_member& bones = entry.resources[0].members[1];
    EXPECT_EQ(bones.type.array_lengths[0], 3U);
    EXPECT_EQ(bones.array_strides[0], 80U);
    EXPECT_STREQ(bones.members[1].name, "range");
    EXPECT_EQ(bones.members[1].absolute_offset, 80U);
    EXPECT_EQ(entry.inputs[0].location, 4U);
    EXPECT_EQ(entry.inputs[0].format, 106U); // VK_FORMAT_R32G32B32_SFLOAT
    EXPECT_EQ(entry.outputs[0].location, MUSTER_NONE);
    EXPECT_STREQ(entry.requirements.capabilities[0], "Shader");
    EXPECT_EQ(entry.requirements.features[0], nullptr);
    EXPECT_NE(std::strstr(reflection->json, "\"binding\": 1"), nullptr);
    muster_free_reflection(reflection);
}

TEST(EngineApi, AMismatchGivesNoModules) {
    const char* fragment = "#version 450\nlayout(location = 0) in vec2 a;\nvoid main() { gl_FragDepth = a.y; }";
    const Source stages[] = {{"a.frag", fragment}, {"a.vert", skinnedVertex}};
    const PipelineResult whole = compilePipeline(stages);
    EXPECT_EQ(whole.result.status, Status::Findings);
    EXPECT_EQ(whole.result.diagnostics.at(0).rule, "interface-mismatch");
    EXPECT_TRUE(whole.modules.empty());
    EXPECT_EQ(whole.moduleOfVerdict, (std::vector<uint32_t>{0, 1}));

    const muster_source same[] = {textSource("a.frag", fragment), textSource("a.vert", skinnedVertex)};
    muster_result* result = muster_check_pipeline(same, 2, nullptr);
    EXPECT_EQ(result->status, MUSTER_FINDINGS);
    muster_free_result(result);
    EXPECT_EQ(compilePipeline({}).result.status, Status::BadInput);
}

TEST(EngineApi, ReflectionRefusesEveryCutOfAModule) {
    const std::vector<uint32_t> words = compile({"a.vert", skinnedVertex}).spirv;
    EXPECT_EQ(reflect(words).entryPoints.at(0).stage, Stage::Vertex);
    for (size_t size = 0; size < words.size(); size += 7) {
        const Reflection reflection = reflect({words.data(), size});
        EXPECT_EQ(reflection.status, Status::BadInput) << size;
        EXPECT_EQ(reflection.diagnostics.size(), 1U) << size;
    }
}

} // namespace
} // namespace muster
