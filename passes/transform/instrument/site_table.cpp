// The table of sites, as OpSourceExtension strings: those are valid in every version and need no extension.
#include "ir/views.hpp"
#include "passes/transform/instrument/report_format.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>

namespace muster {
namespace {

constexpr std::string_view headerPrefix = "muster.report ";
constexpr std::string_view textPrefix = "muster.text ";
constexpr std::string_view sitePrefix = "muster.site ";
constexpr size_t longestText = 4096;
constexpr size_t siteFields = 5;
constexpr size_t locationFields = 5;

/// Empty if anything else is there.
std::vector<uint32_t> parseNumbers(std::string_view text) {
    std::vector<uint32_t> numbers;
    for (const std::string_view piece : split(text, ' ')) {
        const auto [end, error] = std::from_chars(piece.data(), piece.data() + piece.size(), numbers.emplace_back());
        if (error != std::errc() || end != piece.data() + piece.size()) return {};
    }
    return numbers;
}

std::optional<Site> parseSite(std::string_view line, std::span<const std::string> texts) {
    const std::vector<uint32_t> fields = parseNumbers(line);
    if (fields.size() < siteFields + locationFields || (fields.size() - siteFields) % locationFields != 0) return {};
    bool isValid = true;
    const auto atMost = [&]<class Enum>(size_t field, Enum last) {
        isValid &= fields[field] <= static_cast<uint32_t>(last);
        return isValid ? static_cast<Enum>(fields[field]) : last;
    };
    const auto text = [&](size_t field) {
        isValid &= fields[field] < texts.size();
        return isValid ? texts[fields[field]] : "";
    };
    Site site{.condition = text(0),
              .severity = atMost(1, Severity::Error),
              .subject = text(2),
              .operandTypes = {atMost(3, Site::OperandType::Float32), atMost(4, Site::OperandType::Float32)}};
    for (size_t at = siteFields; at < fields.size(); at += locationFields) {
        (at == siteFields ? site.location : site.callers.emplace_back()) =
            Location{text(at), fields[at + 1], fields[at + 2], text(at + 3), fields[at + 4]};
    }
    return isValid ? std::optional(site) : std::nullopt;
}

std::vector<std::string> sourceExtensions(std::span<const uint32_t> spirv) {
    constexpr size_t headerWords = 5;
    std::vector<std::string> lines;
    if (spirv.empty() || spirv[0] != spv::MagicNumber) return lines;
    for (size_t at = headerWords; at < spirv.size();) {
        const size_t length = spirv[at] >> 16;
        if (length == 0 || length > spirv.size() - at) break;
        if (static_cast<Op>(spirv[at] & 0xFFFF) == OpSourceExtension) {
            std::string& line = lines.emplace_back();
            for (size_t byte = 4; byte < 4 * length; ++byte)
                line += static_cast<char>(spirv[at + byte / 4] >> byte % 4 * 8);
            line.resize(std::min(line.size(), line.find('\0')));
        }
        at += length;
    }
    return lines;
}

} // namespace

bool plan::hasSiteTable(const Module& module) {
    for (const Id inst : module.children(Id::Sources))
        if (module.op(inst) == OpSourceExtension && view::Text{module, inst}.text().starts_with(headerPrefix))
            return true;
    return false;
}

void plan::addSiteTable(Module& module, const Instrumentation& instrumentation) {
    const auto addLine = [&](std::string_view prefix, std::string_view rest) {
        std::vector<Operand> words;
        appendString(words, std::string(prefix).append(rest));
        module.append(Id::Sources, module.create(OpSourceExtension, Id::None, words));
    };
    std::map<std::string, size_t> texts;
    const auto text = [&](const std::string& wanted) {
        const auto [entry, isNew] = texts.try_emplace(wanted, texts.size());
        if (isNew) addLine(textPrefix, wanted.substr(0, longestText));
        return entry->second;
    };
    const auto place = [&](const Location& location) {
        const size_t file = text(location.file);
        return fmt::format(" {} {} {} {} {}", file, location.line, location.column, text(location.function),
                           location.wordOffset);
    };
    addLine(headerPrefix, fmt::format("{} {} {} {}", reportVersion, instrumentation.set, instrumentation.binding,
                                      instrumentation.reportBytes));
    for (const Site& site : instrumentation.sites) {
        const size_t condition = text(site.condition);
        std::string line = fmt::format("{} {} {} {} {}", condition, fmt::underlying(site.severity), text(site.subject),
                                       fmt::underlying(site.operandTypes[0]), fmt::underlying(site.operandTypes[1]));
        line += place(site.location);
        for (const Location& caller : site.callers) line += place(caller);
        addLine(sitePrefix, line);
    }
}

std::optional<Instrumentation> readInstrumentation(std::span<const uint32_t> spirv) {
    std::optional<Instrumentation> result;
    std::vector<std::string> texts;
    for (const std::string& line : sourceExtensions(spirv)) {
        if (line.starts_with(headerPrefix)) {
            const auto fields = parseNumbers(std::string_view(line).substr(headerPrefix.size()));
            if (result || fields.size() < 4) return std::nullopt;
            result = Instrumentation{fields[1], fields[2], fields[3]};
            if (fields[0] != plan::reportVersion) return result;
        } else if (line.starts_with(textPrefix)) {
            texts.push_back(line.substr(textPrefix.size()));
        } else if (line.starts_with(sitePrefix)) {
            const auto site = parseSite(std::string_view(line).substr(sitePrefix.size()), texts);
            if (!result || !site) return std::nullopt;
            result->sites.push_back(*site);
        }
    }
    return result;
}

} // namespace muster
