// What the parser's files share. Each `parse` function starts after its command's first word.
#pragma once

#include "device/script/lexer.hpp"
#include "device/script/script.hpp"

namespace muster::device {

/// The names of one kind of thing, with their indices.
class Names {
public:
    explicit Names(const char* ofKind) : kind(ofKind) {}
    /// Reads a new name, and gives it the next index.
    std::string declare(Lexer& lexer);
    /// Reads a name that was declared.
    uint32_t use(Lexer& lexer) const;
    std::optional<uint32_t> find(std::string_view name) const;

private:
    const char* kind;
    std::map<std::string, uint32_t, std::less<>> indices;
};

struct Parser {
    Lexer lexer;
    Script script{};
    Names shaders{"shader"};
    Names buffers{"buffer"};
    Names samplers{"sampler"};
    Names pipelines{"pipeline"};
    Names structs{"struct"};
    std::vector<std::array<DataType, 2>> structTypes{}; ///< By `BufferLayout`.
    std::map<uint32_t, uint32_t> sizedByPipeline{};     ///< The line of the pipeline that gave a buffer its size.
    size_t bufferBytes = 0;
    size_t maxBufferBytes = 0;

    void need(std::string name) { script.requirements.push_back({std::move(name), lexer.line()}); }
    /// The path and contents of a file that the script names next.
    std::pair<std::string, std::string> readNamedFile();
    /// Sizes a buffer, within the limit for all of a script's buffers.
    void resize(Buffer& buffer, double elements);
    void resize(Buffer& buffer, VkExtent3D extent);
};

Stage parseStage(Lexer& lexer);
DataType parseFormat(Lexer& lexer);

void parseShader(Parser& parser);
void parseVirtualFile(Parser& parser);
void parseStruct(Parser& parser);
void parseBuffer(Parser& parser);
void parseImage(Parser& parser);
void parseSampler(Parser& parser);
void parsePipeline(Parser& parser);
void parseDerivedPipeline(Parser& parser);
void parseBind(Parser& parser, Pipeline& pipeline);
/// The state that only graphics pipelines have; refuses the word that was last looked at for a compute pipeline.
GraphicsState& graphicsOf(const Parser& parser, Pipeline& pipeline);

/// Nothing if the next word starts none of the commands that REPEAT can hold.
std::optional<Command> parseCommand(Parser& parser);

/// Gives each graphics pipeline without a color attachment the default one.
void addDefaultAttachments(Parser& parser);

/// Refuses what can only be seen to be wrong once every buffer has its size.
void checkScript(const Script& script);

} // namespace muster::device
