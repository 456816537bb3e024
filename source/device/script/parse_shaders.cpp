#include "device/script/parser.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace muster::device {
namespace {

constexpr const char* passThroughShader = R"(
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %vertex %position
OpDecorate %PerVertex Block
OpMemberDecorate %PerVertex 0 BuiltIn Position
OpMemberDecorate %PerVertex 1 BuiltIn PointSize
OpMemberDecorate %PerVertex 2 BuiltIn ClipDistance
OpDecorate %position Location 0
%void = OpTypeVoid
%Main = OpTypeFunction %void
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%Distances = OpTypeArray %float %one
%PerVertex = OpTypeStruct %vec4 %float %Distances
%PerVertexOut = OpTypePointer Output %PerVertex
%Vec4Out = OpTypePointer Output %vec4
%Vec4In = OpTypePointer Input %vec4
%vertex = OpVariable %PerVertexOut Output
%position = OpVariable %Vec4In Input
%main = OpFunction %void None %Main
%start = OpLabel
%value = OpLoad %vec4 %position
%target = OpAccessChain %Vec4Out %vertex %zero
OpStore %target %value
OpReturn
OpFunctionEnd
)";

enum class ShaderFormat : uint8_t { Glsl, Hlsl, Slang, Assembly, Hex, Binary, PassThrough };

struct FormatFacts {
    Language language;
    const char* extension;
};

constexpr FormatFacts formatFacts[] = {
    {Language::Glsl, "glsl"},
    {Language::Hlsl, "hlsl"},
    {Language::Slang, "slang"},
    {Language::SpirvAssembly, "spvasm"},
    {Language::Spirv, "spv"},
    {Language::Spirv, "spv"},
    {Language::SpirvAssembly, "spvasm"},
};

/// SPIRV-HEX lists the module's bytes.
std::string bytesFromHex(const Parser& parser, const Shader& shader, std::string_view text) {
    constexpr std::string_view separators = " \t\r\n,";
    std::string bytes;
    for (size_t at = text.find_first_not_of(separators); at != text.npos; at = text.find_first_not_of(separators, at)) {
        const std::string word(text.substr(at, text.find_first_of(separators, at) - at));
        char* end = nullptr;
        const unsigned long byte = std::strtoul(word.c_str(), &end, 16);
        if (*end != 0 || byte > 0xff)
            refuseScript(parser.script.path, shader.line, fmt::format("'{}' in this shader is not a byte", word),
                         "write bytes in hexadecimal, such as 0x03 0x02 0x23 0x07");
        bytes += static_cast<char>(byte);
        at += word.size();
    }
    return bytes;
}

/// The front end heeds the version that a disassembler wrote, but in AmberScript only TARGET_ENV counts.
void ignoreVersionComment(std::string& assembly) {
    if (const size_t at = assembly.find("; Version:"); at != assembly.npos) assembly[at + 2] = 'v';
}

std::string parseVirtualPath(Parser& parser) {
    return canonicalPath(joinPath(folderOf(parser.script.path), parser.lexer.word("a virtual file's path")));
}

} // namespace

Stage parseStage(Lexer& lexer) {
    for (const char* stage : {"ray_generation", "any_hit", "closest_hit", "miss", "intersection", "callable"})
        if (lexer.peek() == stage)
            lexer.unsupported(fmt::format("{} shaders (ray tracing)", stage), "use compute and graphics pipelines");
    return static_cast<Stage>(1U << lexer.oneOf({"vertex", "tessellation_control", "tessellation_evaluation",
                                                 "geometry", "fragment", "compute"}));
}

void parseShader(Parser& parser) {
    Lexer& lexer = parser.lexer;
    Shader shader{.line = lexer.line()};
    Source& source = shader.source;
    if (!lexer.accept("multi")) source.stage = parseStage(lexer);
    shader.name = parser.shaders.declare(lexer);
    if (lexer.peek() == "OPENCL-C") lexer.unsupported("OPENCL-C shaders", "compile it first, and use SPIRV-BIN");
    const size_t formatIndex =
        lexer.oneOf({"GLSL", "HLSL", "SLANG", "SPIRV-ASM", "SPIRV-HEX", "SPIRV-BIN", "PASSTHROUGH"});
    const auto format = static_cast<ShaderFormat>(formatIndex);
    source.language = formatFacts[formatIndex].language;
    source.path = fmt::format("{}.{}.{}", parser.script.path, shader.line, formatFacts[formatIndex].extension);
    if (source.stage == Stage::Unknown && format == ShaderFormat::Glsl)
        lexer.fail("a GLSL shader has one stage", "name the stage in place of 'multi'");

    if (format == ShaderFormat::PassThrough) {
        if (source.stage != Stage::Vertex)
            lexer.fail("only a vertex shader can be PASSTHROUGH", "write the shader out");
        source.contents = passThroughShader;
        shader.targetEnv = "spv1.0";
        return parser.script.shaders.push_back(std::move(shader));
    }
    if (lexer.accept("TARGET_ENV")) shader.targetEnv = lexer.word("a target environment, such as spv1.3");
    if (lexer.accept("FILE")) {
        std::tie(source.path, source.contents) = parser.readNamedFile();
    } else if (format == ShaderFormat::Binary) {
        lexer.unexpected();
    } else if (lexer.accept("VIRTUAL_FILE")) {
        source.path = parseVirtualPath(parser);
        const auto file = parser.script.virtualFiles.find(source.path);
        if (file == parser.script.virtualFiles.end())
            lexer.fail("there is no such virtual file", "declare it with VIRTUAL_FILE before this line");
        source.contents = file->second;
    } else {
        source.contents = lexer.textBlock("SHADER");
        shader.isEmbedded = true;
    }
    if (format == ShaderFormat::Assembly) ignoreVersionComment(*source.contents);
    if (format == ShaderFormat::Hex) source.contents = bytesFromHex(parser, shader, *source.contents);
    parser.script.shaders.push_back(std::move(shader));
}

void parseVirtualFile(Parser& parser) {
    const auto [file, isNew] = parser.script.virtualFiles.try_emplace(parseVirtualPath(parser));
    if (!isNew) parser.lexer.fail("there is already a virtual file with this path", "give this one another path");
    file->second = parser.lexer.textBlock("VIRTUAL_FILE");
}

} // namespace muster::device
