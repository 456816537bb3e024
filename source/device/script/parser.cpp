#include "device/script/parser.hpp"

#include "device/registry/registry.hpp"
#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::device {
namespace {

void parseFlagRequirement(Parser& parser) {
    std::string name = parser.lexer.word("the name of a feature or property");
    if (registry::flagsNamed(name).empty()) {
        std::vector<std::string> known;
        for (const registry::Flag& flag : registry::flags) known.emplace_back(flag.name);
        const std::string nearest = nearestName(name.substr(name.find('.') + 1), known);
        parser.lexer.fail(fmt::format("Vulkan has no feature or property '{}'", name),
                          nearest.empty() ? "spell it as Vulkan does, such as shaderInt64"
                                          : fmt::format("did you mean '{}'?", nearest));
    }
    parser.need(std::move(name));
}

void parseExtension(Parser& parser) {
    std::string name = parser.lexer.word("the name of an extension");
    if (!name.starts_with("VK_"))
        parser.lexer.fail(fmt::format("'{}' is not the name of a Vulkan extension", name), "such names start with VK_");
    parser.need(std::move(name));
}

void parseEngineData(Parser& parser) {
    parser.lexer.expect("ENGINE_DATA");
    parser.lexer.expect("fence_timeout_ms");
    parser.script.timeoutMilliseconds = parser.lexer.integer("a time in milliseconds", 1);
}

void parseRepeat(Parser& parser) {
    Lexer& lexer = parser.lexer;
    const uint32_t line = lexer.line();
    CommandGroup group{.repeats = lexer.integer("a number of repeats", 1)};
    while (lexer.inBlock("REPEAT", line)) {
        auto command = parseCommand(parser);
        if (!command) lexer.unexpected();
        group.commands.push_back(std::move(*command));
        lexer.endLine();
    }
    parser.script.groups.push_back(std::move(group));
}

constexpr std::pair<std::string_view, void (*)(Parser&)> declarations[] = {
    {"BUFFER", parseBuffer},
    {"DERIVE_PIPELINE", parseDerivedPipeline},
    {"DEVICE_EXTENSION", parseExtension},
    {"DEVICE_FEATURE", parseFlagRequirement},
    {"DEVICE_PROPERTY", parseFlagRequirement},
    {"IMAGE", parseImage},
    {"INSTANCE_EXTENSION", parseExtension},
    {"PIPELINE", parsePipeline},
    {"REPEAT", parseRepeat},
    {"SAMPLER", parseSampler},
    {"SET", parseEngineData},
    {"SHADER", parseShader},
    {"STRUCT", parseStruct},
    {"VIRTUAL_FILE", parseVirtualFile},
};

void parseStatement(Parser& parser) {
    Lexer& lexer = parser.lexer;
    for (const auto& [keyword, parse] : declarations)
        if (lexer.accept(keyword)) return parse(parser);
    if (auto command = parseCommand(parser)) return parser.script.groups.push_back({1, {std::move(*command)}});
    if (lexer.peek() == "ACCELERATION_STRUCTURE")
        lexer.unsupported("ACCELERATION_STRUCTURE (ray tracing)", "use compute and graphics pipelines");
    lexer.unexpected();
}

void checkHeader(const std::string& path, std::string_view text) {
    if (trim(text).starts_with("#!amber")) return;
    if (text.find("[test]") != text.npos)
        throw Refusal(RuleId::UnsupportedCommand, "muster doesn't run VkScript", "rewrite the test in AmberScript",
                      {path, 1});
    refuseScript(path, 1, "this is not an AmberScript", "start the file with the line #!amber");
}

} // namespace

std::string Names::declare(Lexer& lexer) {
    std::string name = lexer.word(fmt::format("a name for the {}", kind));
    if (!indices.emplace(name, static_cast<uint32_t>(indices.size())).second)
        lexer.fail(fmt::format("there is already a {} named '{}'", kind, name), "give this one another name");
    return name;
}

uint32_t Names::use(Lexer& lexer) const {
    const std::string name = lexer.word(fmt::format("the name of a {}", kind));
    if (const auto index = find(name)) return *index;
    std::vector<std::string> known;
    known.reserve(indices.size());
    for (const auto& entry : indices) known.push_back(entry.first);
    const std::string nearest = nearestName(name, known);
    lexer.fail(fmt::format("there is no {} named '{}'", kind, name),
               nearest.empty() ? "declare it before this line" : fmt::format("did you mean '{}'?", nearest));
}

std::optional<uint32_t> Names::find(std::string_view name) const {
    const auto found = indices.find(name);
    return found == indices.end() ? std::nullopt : std::optional(found->second);
}

std::pair<std::string, std::string> Parser::readNamedFile() {
    std::string path = joinPath(folderOf(script.path), lexer.word("a file's path"));
    if (!isFile(path)) lexer.fail(fmt::format("there is no file '{}'", path), "give its path from the script's folder");
    std::string contents = readFile(path);
    return {std::move(path), std::move(contents)};
}

void Parser::resize(Buffer& buffer, double elements) {
    bufferBytes -= buffer.bytes.size();
    if (elements * buffer.type.size > static_cast<double>(maxBufferBytes - bufferBytes))
        throw Refusal(RuleId::Limit,
                      fmt::format("'{}' takes the script's buffers past {} MiB", buffer.name, maxBufferBytes >> 20),
                      "make the buffers smaller", {script.path, lexer.line()});
    buffer.bytes.resize(static_cast<size_t>(elements) * buffer.type.size);
    bufferBytes += buffer.bytes.size();
}

void Parser::resize(Buffer& buffer, VkExtent3D extent) {
    buffer.extent = extent;
    resize(buffer, 1.0 * extent.width * extent.height * extent.depth);
}

bool Script::asksFor(std::string_view name) const {
    return std::ranges::any_of(requirements, [&](const Requirement& each) {
        return std::string_view(each.name).substr(each.name.find('.') + 1) == name;
    });
}

Script parseScript(const std::string& path, std::string_view bytes, size_t maxBufferMiB) {
    const std::string text = asUtf8(bytes);
    checkHeader(path, text);
    Parser parser{.lexer = Lexer(path, text), .script = {.path = path}, .maxBufferBytes = maxBufferMiB << 20};
    while (parser.lexer.nextStatement()) {
        parseStatement(parser);
        parser.lexer.endLine();
    }
    addDefaultAttachments(parser);
    checkScript(parser.script);
    return std::move(parser.script);
}

} // namespace muster::device
