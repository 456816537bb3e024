#include "frontend/slang/messages.hpp"

#include "diagnostics/rules.hpp"
#include "frontend/call_errors.hpp"
#include "frontend/raw_module.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <tuple>

namespace muster::frontend {
namespace {

/// The fields of a record, which tabs separate.
enum SlangField : uint8_t { CodeField, KindField, FileField, LineField, ColumnField, MessageField = 7 };

uint32_t fieldNumber(std::string_view field) {
    uint32_t number = 0;
    std::from_chars(field.data(), field.data() + field.size(), number);
    return number;
}

Diagnostic slangDiagnostic(SlangCode code, bool isError, Location location, std::string message) {
    switch (isError ? code : SlangCode::None) {
    case SlangCode::Recursion:
        return diagnose(RuleId::CallCycle, std::move(message), recursionFix, std::move(location));
    case SlangCode::MissingReturn:
        return diagnose(RuleId::MissingResult, std::move(message), missingResultFix, std::move(location));
    default:
        return diagnose(isError ? RuleId::SourceError : RuleId::SourceWarning, std::move(message), {},
                        std::move(location));
    }
}

class ColumnConverter {
public:
    explicit ColumnConverter(const Request& asked) : request(asked) {}

    uint32_t inBytes(const std::string& path, uint32_t line, uint32_t column) {
        const auto [known, isNew] = linesByFile.try_emplace(path);
        if (isNew && (path == request.path || std::ranges::count(request.files.included(), path) != 0))
            known->second = split(*request.files.find(path), '\n');
        if (line == 0 || line > known->second.size() || column == 0) return column;
        uint32_t characters = 0;
        uint32_t continuations = 0;
        for (const char byte : known->second[line - 1]) {
            if ((byte & 0xC0) == 0x80)
                ++continuations;
            else if (++characters == column)
                break;
        }
        return column + continuations;
    }

private:
    const Request& request;
    std::map<std::string, std::vector<std::string_view>> linesByFile;
};

} // namespace

std::vector<SlangMessage> readSlangMessages(std::string_view log, const std::string& path, bool hasFailed) {
    std::vector<SlangMessage> messages;
    std::string* latest = nullptr;
    for (const std::string_view line : split(log, '\n')) {
        const auto fields = split(line, '\t');
        if (fields.size() <= MessageField) { // The rest of a message, or a report that a flag has asked for.
            if (trim(line).empty()) continue;
            if (latest == nullptr)
                latest = &messages
                              .emplace_back(SlangMessage{
                                  SlangCode::None, slangDiagnostic(SlangCode::None, hasFailed, {.file = path}, "")})
                              .diagnostic.message;
            latest->append(latest->empty() ? "" : "\n").append(line);
            continue;
        }
        const auto code =
            static_cast<SlangCode>(fieldNumber(fields[CodeField].substr(fields[CodeField].rfind('E') + 1)));
        const std::string_view kind = fields[KindField];
        const std::string text(trim(line.substr(static_cast<size_t>(fields[MessageField].data() - line.data()))));
        Location location{.file = std::string(fields[FileField]),
                          .line = fieldNumber(fields[LineField]),
                          .column = fieldNumber(fields[ColumnField])};
        const bool onlyConcludes =
            code == SlangCode::CompilationCeased || (code == SlangCode::NoOverloadOrFailedImport && location.line == 0);
        if (text.empty() || (onlyConcludes && !messages.empty())) continue;
        if (location.line == 0) location = {.file = path};
        if (location.file == "command line") location = {};
        if (kind == "span" && latest != nullptr) { // The same place, in more words.
            *latest = text.size() >= latest->size() ? text : fmt::format("{}: {}", *latest, text);
        } else if ((kind.starts_with("note") || kind.starts_with("span")) && !messages.empty()) {
            latest = &messages.back().diagnostic.notes.emplace_back(Note{std::move(location), text}).message;
        } else {
            messages.push_back({code, slangDiagnostic(code, kind.ends_with("error"), std::move(location), text)});
            latest = &messages.back().diagnostic.message;
        }
    }
    std::set<std::tuple<std::string, uint32_t, std::string>> seen; // Slang lays a program out twice, and warns twice.
    std::erase_if(messages, [&](const SlangMessage& each) {
        return !seen.emplace(each.diagnostic.location.file, each.diagnostic.location.line, each.diagnostic.message)
                    .second;
    });
    return messages;
}

bool hasSlangError(std::span<const SlangMessage> messages, SlangCode code) {
    return std::ranges::any_of(messages, [&](const SlangMessage& each) {
        return each.code == code && each.diagnostic.severity == Severity::Error;
    });
}

void countColumnsInBytes(const Request& request, std::vector<SlangMessage>& messages) {
    ColumnConverter converter(request);
    const auto convert = [&](Location& place) {
        place.column = converter.inBytes(place.file, place.line, place.column);
    };
    for (SlangMessage& message : messages) {
        convert(message.diagnostic.location);
        for (Note& note : message.diagnostic.notes) convert(note.location);
    }
}

void countColumnsInBytes(const Request& request, std::vector<uint32_t>& words) {
    if (words.empty()) return;
    ColumnConverter converter(request);
    RawModule module(words);
    std::map<uint32_t, std::string> strings;
    for (RawInstruction& each : module.instructions) {
        if (each.op == spv::Op::OpString) strings[each.at(0)] = each.stringAt(1);
        if (each.op == spv::Op::OpLine)
            each.operands.back() = converter.inBytes(strings[each.at(0)], each.at(1), each.at(2));
    }
    words = module.words();
}

} // namespace muster::frontend
