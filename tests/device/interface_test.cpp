// The analyses that say what a shader binds and where its bytes lie, on modules straight from the front end.
#include "ir/decorations.hpp"
#include "ir/reader.hpp"
#include "ir/types.hpp"
#include "passes/analysis/interface/locations.hpp"
#include "passes/execute/spec_constant_values.hpp"

#include <muster/muster.hpp>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <string>

namespace muster::test {
namespace {

struct Analyzed {
    Analyzed(const char* path, const std::string& text) {
        const Result result = compile({.path = path, .contents = "#version 460\n" + text},
                                      {.level = Level::Untouched, .check = false, .validate = false});
        if (result.spirv.empty()) throw std::runtime_error(result.diagnostics.at(0).message);
        readModule(module, result.spirv);
        entryPoint = module.first(Id::EntryPoints);
        variables = variablesOfEntryPoint(module, CallGraph(module), entryPoint);
    }

    const InterfaceVariable& operator[](const std::string& name) const {
        for (const InterfaceVariable& each : variables)
            if (nameOf(module, each.variable) == name) return each;
        throw std::runtime_error("no variable " + name);
    }

    Module module;
    Id entryPoint = Id::None;
    std::vector<InterfaceVariable> variables;
};

TEST(Layout, FollowsTheDecorations) {
    const Analyzed shader("a.comp", R"(
        struct Light { vec3 color; bool isOn; double range; };
        layout(binding = 0, std140) buffer B {
            float scale; layout(row_major) mat2x3 rows[2]; mat2x3 columns; Light lights[];
        } b;
        void main() { b.scale = 1; })");
    const Layout layout(shader.module, Layout::Rules::Explicit);
    const Layout::Part block{shader["b"].type};
    const Layout::Part rows = layout.part(layout.part(block, 1), 1);
    EXPECT_EQ(rows.offset, 64U);
    EXPECT_EQ(layout.size(rows), 48U);
    EXPECT_EQ(layout.extent(rows), 40U);
    EXPECT_EQ(layout.part(layout.part(rows, 1), 2).offset, 64U + 2 * 16 + 4);
    EXPECT_EQ(layout.extent(layout.part(block, 2)), 28U);
    EXPECT_EQ(layout.size(block), 144U);
    EXPECT_FALSE(layout.count(layout.part(block, 3).type));
    EXPECT_EQ(layout.describe(block, 100), ".rows[1][1].z");
    EXPECT_EQ(layout.describe(block, 144 + 5 * 32 + 19), ".lights[5].range");
    EXPECT_EQ(layout.describe(block, 8), "") << "padding";

    const Layout natural(shader.module, Layout::Rules::Natural);
    EXPECT_EQ(natural.part(block, 2).offset, 4U + 2 * 24);
    EXPECT_EQ(natural.part(block, 3).offset, 80U);
    EXPECT_EQ(natural.stride(natural.part(block, 3)), 24U);
}

TEST(Layout, EveryByteOfRandomBlocksLeadsToItsScalar) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    std::string text = "#extension GL_EXT_scalar_block_layout : require\n";
    std::vector<std::string> types{"float", "double", "vec2", "vec3", "dvec3", "mat2x3", "mat4x2", "dmat3"};
    const auto members = [&](bool inBlock) {
        std::string list;
        for (uint32_t i = 0, count = 1 + random() % 3; i < count; ++i) {
            list += inBlock && random() % 2 == 0 ? "layout(row_major) " : "";
            list += fmt::format("{} m{}", types[random() % types.size()], i);
            for (uint32_t depth = random() % 3; depth > 0; --depth) list += fmt::format("[{}]", 1 + random() % 2);
            list += ";";
        }
        return list;
    };
    for (int i = 0; i < 3; ++i) {
        text += fmt::format("struct S{} {{ {} }};\n", i, members(false));
        types.push_back(fmt::format("S{}", i));
    }
    std::string body;
    for (int i = 0; i < 18; ++i) {
        constexpr const char* packings[] = {"std140", "std430", "scalar"};
        text += fmt::format("layout(binding = {0}, {1}) buffer B{0} {{ {2} uint last; }} b{0};\n", i, packings[i % 3],
                            members(true));
        body += fmt::format("b{}.last = 0;", i);
    }
    const Analyzed shader("a.comp", text + "void main() {" + body + "}");
    ASSERT_EQ(shader.variables.size(), 18U);
    for (const Layout::Rules rules : {Layout::Rules::Explicit, Layout::Rules::Natural}) {
        const Layout layout(shader.module, rules);
        for (const InterfaceVariable& each : shader.variables) {
            std::map<uint64_t, Layout::Part> owners;
            for (const Layout::Part& scalar : layout.scalars({each.type}))
                for (uint64_t byte = 0; byte < layout.size(scalar); ++byte)
                    ASSERT_TRUE(owners.emplace(scalar.offset + byte, scalar).second) << "two scalars overlap";
            ASSERT_EQ(layout.extent({each.type}), owners.rbegin()->first + 1);
            for (uint64_t byte = 0; byte < layout.size(each.type) + 8; byte += 4) {
                const Layout::Part end = layout.pathAt({each.type}, byte).end;
                ASSERT_TRUE(owners.contains(byte) ? end == owners[byte] : layout.count(end.type) != 0) << byte;
            }
        }
    }
}

TEST(Layout, TakesLengthsFromSpecializationConstants) {
    const Analyzed shader("a.comp", R"(
        layout(local_size_x_id = 0, local_size_y = 2) in;
        layout(constant_id = 1) const bool isWide = false;
        shared vec3 tile[gl_WorkGroupSize.x * (isWide ? 3 : 1) + 1];
        shared bool flag;
        void main() { tile[0].x = 1; flag = true; })");
    const SpecConstantValues chosen(shader.module, {{0, 10}, {1, 1}});
    EXPECT_EQ(sharedMemoryBytes(shader.module, shader.variables, SpecConstantValues(shader.module)), 2U * 12 + 4);
    EXPECT_EQ(sharedMemoryBytes(shader.module, shader.variables, chosen), 31U * 12 + 4);
    EXPECT_EQ(chosen.workgroupSize(shader.entryPoint), (std::array<uint64_t, 3>{10, 2, 1}));
    EXPECT_FALSE(Layout(shader.module, Layout::Rules::Natural).count(shader["tile"].type));
}

TEST(Interface, ClassifiesWhatAnEntryPointUses) {
    const Analyzed shader("a.frag", R"(
        layout(set = 2, binding = 3) readonly buffer In { float x; } ins[2];
        layout(binding = 1) uniform U { float x; } u;
        layout(binding = 2) uniform samplerBuffer texels;
        layout(binding = 3) uniform writeonly image2D picture;
        layout(binding = 4) uniform sampler2D combined;
        layout(binding = 5, input_attachment_index = 0) uniform subpassInput earlier;
        layout(binding = 6) uniform sampler unused;
        layout(push_constant) uniform P { float x; } push;
        layout(location = 1, component = 2) out float result;
        float inCallee() { return ins[1].x + u.x + push.x + texelFetch(texels, 0).x; }
        void main() {
            imageStore(picture, ivec2(0), texture(combined, gl_FragCoord.xy) + subpassLoad(earlier));
            result = inCallee();
        })");
    EXPECT_EQ(shader.variables.size(), 9U);
    using enum DescriptorKind;
    for (const auto& [name, kind] : {std::pair{"ins", StorageBuffer},
                                     {"u", UniformBuffer},
                                     {"texels", UniformTexelBuffer},
                                     {"picture", StorageImage},
                                     {"combined", CombinedImageSampler},
                                     {"earlier", InputAttachment}})
        EXPECT_EQ(shader[name].descriptor, kind) << name;
    const InterfaceVariable& ins = shader["ins"];
    EXPECT_TRUE(ins.set == 2 && ins.binding == 3U && ins.isArray() && ins.isReadable && !ins.isWritable);
    EXPECT_TRUE(shader["picture"].isWritable && !shader["picture"].isReadable);
    EXPECT_EQ(shader["push"].role, VariableRole::PushConstants);
    EXPECT_EQ(shader["gl_FragCoord"].builtIn, spv::BuiltIn::FragCoord);
    EXPECT_TRUE(shader["result"].location == 1U && shader["result"].component == 2);
}

TEST(Interface, CountsLocationsWithoutTheArrayOfVertices) {
    const Analyzed shader("a.tesc", R"(
        layout(vertices = 3) out;
        layout(location = 2) in Vertex { dvec3 wide; mat3 basis[2]; layout(location = 20) float late; } vertices[];
        layout(location = 4) patch out vec2 corners[3];
        void main() { corners[0].x = vertices[0].late; })");
    const Layout layout(shader.module, Layout::Rules::Natural);
    const auto ranges = [&](const char* name) {
        std::string text;
        for (const LocationRange& each :
             locationsOf(shader.module, layout, shader[name], spv::ExecutionModel::TessellationControl))
            text += fmt::format("{}+{} ", each.first, each.count);
        return text;
    };
    EXPECT_EQ(ranges("vertices"), "2+2 4+6 20+1 ");
    EXPECT_EQ(ranges("corners"), "4+3 ");
}

} // namespace
} // namespace muster::test
