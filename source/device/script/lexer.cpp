#include "device/script/lexer.hpp"

#include "device/registry/registry.hpp"
#include "diagnostics/refusal.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace muster::device {
namespace {

constexpr std::string_view blanks = " \t\f\v";

/// Where AmberScript's spelling isn't Vulkan's.
constexpr std::pair<std::string_view, std::string_view> respellings[] = {
    {"substract", "subtract"},
    {"reverse_substract", "reverse_subtract"},
    {"invert_org", "invert_ovg"},
    {"mirrored_clamp_to_edge", "mirror_clamp_to_edge"},
};

template <class Number, class... Base>
std::optional<Number> wholeNumber(std::string_view word, Base... base) {
    Number number{};
    const char* end = word.data() + word.size();
    const auto result = std::from_chars(&*word.begin(), end, number, base...);
    return result.ec == std::errc{} && result.ptr == end ? std::optional(number) : std::nullopt;
}

std::optional<uint64_t> unsignedIn(std::string_view word) {
    if (word.size() > 2 && (word.starts_with("0x") || word.starts_with("0X")))
        return wholeNumber<uint64_t>(word.substr(2), 16);
    return word.empty() ? std::nullopt : wholeNumber<uint64_t>(word);
}

std::optional<double> realIn(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    if (const auto integer = unsignedIn(word)) return static_cast<double>(*integer);
    return word.empty() ? std::nullopt : wholeNumber<double>(word);
}

std::string withoutUnderscores(std::string name) {
    std::erase(name, '_');
    return name;
}

std::string shown(std::string_view word) {
    constexpr size_t longest = 60;
    return fmt::format("'{}{}'", word.substr(0, longest), word.size() > longest ? "..." : "");
}

} // namespace

Lexer::Lexer(std::string file, std::string_view contents) : path(std::move(file)) {
    text.reserve(contents.size() + 1);
    for (size_t at = 0; at < contents.size(); ++at)
        if (contents.substr(at, 2) != "\r\n") text += contents[at] == '\r' ? '\n' : contents[at];
    text += '\n';
}

std::string_view Lexer::peek() {
    while (true) {
        position = text.find_first_not_of(blanks, position);
        if (text[position] == '#') position = text.find('\n', position);
        const size_t afterBackslash = text[position] == '\\' ? text.find_first_not_of(blanks, position + 1) : position;
        if (afterBackslash == position || text[afterBackslash] != '\n' || afterBackslash + 1 == text.size()) break;
        position = lineStart = afterBackslash + 1;
        ++currentLine;
    }
    if (text[position] == '\n') return {};
    wordLine = currentLine;
    wordColumn = static_cast<uint32_t>(position - lineStart + 1);
    size_t end = position + 1;
    if (text[position] == '"') {
        end = text.find_first_of("\"\n", end);
        if (text[end++] != '"') fail("this quotation mark is never closed", "close it on the same line");
    } else if (text[position] != '%') {
        end = text.find_first_of(" \t\f\v\n#%", end);
    }
    return std::string_view(text).substr(position, end - position);
}

bool Lexer::atNumber() { return realIn(peek()).has_value(); }

bool Lexer::nextStatement() {
    while (atEndOfLine()) {
        if (position + 1 == text.size()) return false;
        lineStart = ++position;
        ++currentLine;
    }
    return true;
}

void Lexer::endLine() {
    if (!atEndOfLine()) fail(fmt::format("unexpected {} after a complete command", shown(peek())), "remove it");
}

bool Lexer::inBlock(std::string_view block, uint32_t firstLine) {
    if (!nextStatement()) unclosed(block, firstLine);
    return !accept("END");
}

bool Lexer::accept(std::string_view keyword) {
    const bool found = peek() == keyword;
    if (std::exchange(triedAt, position) != position) tried.clear();
    tried.push_back(keyword);
    if (found) position += keyword.size();
    return found;
}

size_t Lexer::oneOf(std::initializer_list<std::string_view> keywords) {
    for (size_t index = 0; index < keywords.size(); ++index)
        if (accept(keywords.begin()[index])) return index;
    unexpected();
}

void Lexer::unexpected(const std::vector<std::string>& keywords) {
    const std::string choices = fmt::format("{}{}", keywords.size() > 1 ? "one of " : "", fmt::join(keywords, ", "));
    if (atEndOfLine()) missing(choices);
    const std::string nearest = nearestName(peek(), keywords);
    fail(fmt::format("unknown word {} here", shown(peek())),
         nearest.empty() ? "write " + choices : fmt::format("did you mean '{}'?", nearest));
}

std::string_view Lexer::take(std::string_view what) {
    const std::string_view next = peek();
    if (next.empty()) missing(what);
    position += next.size();
    return next;
}

std::string Lexer::word(std::string_view what) {
    const std::string_view next = take(what);
    return std::string(next.starts_with('"') ? next.substr(1, next.size() - 2) : next);
}

uint32_t Lexer::integer(std::string_view what, uint32_t min, uint32_t max) {
    const std::string_view next = take(what);
    const auto number = unsignedIn(next);
    if (!number || *number < min || *number > max)
        fail(fmt::format("{} is not valid as {}", shown(next), what),
             fmt::format("write a whole number from {} to {}", min, max));
    return static_cast<uint32_t>(*number);
}

double Lexer::real(std::string_view what) {
    const std::string_view next = take(what);
    const auto number = realIn(next);
    if (!number)
        fail(fmt::format("{} is not valid as {}", shown(next), what),
             "write a number such as -1.5 or 2e3, with spaces between numbers");
    return *number;
}

uint64_t Lexer::value(const Component& component, std::vector<Diagnostic>* warnings) {
    if (component.isFloat()) return component.floatPattern(real("a value"));
    const std::string_view next = take("a value");
    const bool negative = next.starts_with('-');
    std::string_view digits = next.substr(negative || next.starts_with('+'));
    if (const size_t point = digits.find('.'); digits.find_first_not_of('0', point + 1) == digits.npos)
        digits = digits.substr(0, point);
    const auto magnitude = unsignedIn(digits);
    // Either reading of the bits will do: scripts write -1 for 0xffffffff, and the reverse.
    const uint64_t mask = ~uint64_t{0} >> (64 - component.bits);
    if (!magnitude)
        fail(fmt::format("{} is not an integer", shown(next)),
             "correct the value or the type, and close data with END");
    if (*magnitude > (negative ? mask / 2 + 1 : mask)) {
        const std::string message = fmt::format("{} doesn't fit in {} bits", shown(next), component.bits);
        if (!warnings) fail(message, "correct the value or the type");
        if (warnings->empty())
            warnings->push_back({std::string(nameOf(RuleId::ScriptError)),
                                 Severity::Warning,
                                 {path, wordLine, wordColumn},
                                 message + ", so its low bits are used"});
    }
    return (negative ? 0 - *magnitude : *magnitude) & mask;
}

uint64_t Lexer::peekValue(const Component& component) {
    const size_t length = peek().size();
    const uint64_t pattern = value(component);
    position -= length;
    return pattern;
}

int32_t Lexer::enumerantValue(std::string_view prefix) {
    std::string wanted = lowerCase(peek());
    for (const auto& [amber, vulkan] : respellings)
        if (wanted == amber) wanted = vulkan;
    std::vector<std::string> names;
    for (const registry::Enumerant& each : registry::enumerants) {
        if (!each.name.starts_with(prefix)) continue;
        names.push_back(lowerCase(each.name.substr(prefix.size(), each.name.rfind("_EXT") - prefix.size())));
        if (withoutUnderscores(names.back()) != withoutUnderscores(wanted)) continue;
        take({});
        return each.value;
    }
    unexpected(names);
}

std::string Lexer::textBlock(std::string_view block) {
    endLine();
    const uint32_t firstLine = currentLine;
    const size_t start = position + 1;
    while (position + 1 < text.size()) {
        lineStart = position + 1;
        ++currentLine;
        position = text.find('\n', lineStart);
        const std::string_view content = std::string_view(text).substr(lineStart, position - lineStart);
        if (trim(content.substr(0, content.find('#'))) == "END") return text.substr(start, lineStart - start);
    }
    unclosed(block, firstLine);
}

void Lexer::fail(std::string message, std::string fix) const {
    throw Refusal(RuleId::ScriptError, std::move(message), std::move(fix), {path, wordLine, wordColumn});
}

void Lexer::unsupported(std::string_view what, std::string fix) const {
    throw Refusal(RuleId::UnsupportedCommand, fmt::format("muster doesn't run {}", what), std::move(fix),
                  {path, wordLine, wordColumn});
}

void Lexer::missing(std::string_view what) {
    wordLine = currentLine;
    wordColumn = static_cast<uint32_t>(position - lineStart + 1);
    fail("the line ends too early", fmt::format("add {}", what));
}

void Lexer::unclosed(std::string_view block, uint32_t firstLine) const {
    refuseScript(path, firstLine, fmt::format("this {} has no END", block), "close it with a line that says END");
}

void refuseScript(const std::string& path, uint32_t line, std::string message, std::string fix) {
    throw Refusal(RuleId::ScriptError, std::move(message), std::move(fix), {path, line});
}

} // namespace muster::device
