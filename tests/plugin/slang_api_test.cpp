// The plugin inside a program that uses Slang's API. tests/command/test_plugin.py has it inside slangc.
#include "frontend/slang/session.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"
#include "tests/support/paths.hpp"

#include <gmock/gmock.h>
#include <slang.h>

namespace muster::frontend {
namespace {

/// The module's bytes, or else Slang's messages.
std::string compileThroughPlugin(const std::string& body) {
    const SlangSession global(false);
    const auto folder = os::run(std::vector<std::string>{test::buildPath("bin/muster"), "plugin-dir", "--slang-version",
                                                         global->getBuildTagString()});
    global->setDownstreamCompilerPath(SLANG_PASS_THROUGH_SPIRV_OPT, std::string(trim(folder.output)).c_str());

    const slang::TargetDesc target{.format = SLANG_SPIRV};
    slang::ISession* created = nullptr;
    global->createSession({.targets = &target, .targetCount = 1}, &created);
    const SlangPointer<slang::ISession> session(created);
    const std::string source =
        "[vk::constant_id(1398030663)] const uint stage = 0; RWStructuredBuffer<uint> data;"
        "[shader(\"compute\")] [numthreads(8, 1, 1)] void main(uint id : SV_DispatchThreadID) {" +
        body + "}";
    ISlangBlob* code = nullptr;
    ISlangBlob* messages = nullptr;
    session->loadModuleFromSourceString("kernel", "kernel.slang", source.c_str())->getTargetCode(0, &code, &messages);
    const SlangPointer<ISlangBlob> blobs[] = {SlangPointer<ISlangBlob>(code), SlangPointer<ISlangBlob>(messages)};
    ISlangBlob& result = code ? *code : *messages;
    return {static_cast<const char*>(result.getBufferPointer()), result.getBufferSize()};
}

TEST(PluginThroughSlangApi, SpecializesTheStage) {
    const uint32_t folded[] = {0x20 * 1001};
    EXPECT_THAT(compileThroughPlugin("data[id] = stage * 1001;"), testing::HasSubstr(std::string(asBytes(folded))));
}

TEST(PluginThroughSlangApi, RefusesABarrierBug) {
    EXPECT_THAT(compileThroughPlugin("if (id > 3) return; GroupMemoryBarrierWithGroupSync(); data[id] = 1;"),
                testing::HasSubstr("[divergent-barrier]"));
}

} // namespace
} // namespace muster::frontend
