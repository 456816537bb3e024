#pragma once

#include "device/script/data_type.hpp"

#include <muster/diagnostic.hpp>

#include <initializer_list>

namespace muster::device {

/// Reads AmberScript's words. Each method that takes something throws a `Refusal` if it finds anything else; `what`
/// names the thing for that message.
class Lexer {
public:
    Lexer(std::string file, std::string_view contents);

    /// The next word on this line, or an empty one at its end.
    std::string_view peek();
    bool atEndOfLine() { return peek().empty(); }
    bool atNumber();
    /// Moves past blank lines and comments. False at the end of the file.
    bool nextStatement();
    void endLine();
    /// Moves to the next word of a block that began on `firstLine`. False once its END has been taken.
    bool inBlock(std::string_view block, uint32_t firstLine);

    /// The keyword must outlive the lexer.
    bool accept(std::string_view keyword);
    void expect(std::string_view keyword) { oneOf({keyword}); }
    /// The index of the keyword that comes next.
    size_t oneOf(std::initializer_list<std::string_view> keywords);
    /// Refuses the next word, and offers the keywords that were tried on it.
    [[noreturn]] void unexpected() { unexpected(std::vector<std::string>(tried.begin(), tried.end())); }

    /// A name or a path, with or without quotes.
    std::string word(std::string_view what);
    uint32_t integer(std::string_view what, uint32_t min = 0, uint32_t max = UINT32_MAX);
    double real(std::string_view what);
    float single(std::string_view what) { return static_cast<float>(real(what)); }
    bool onOrOff() { return oneOf({"off", "on"}) == 1; }
    /// A number, as the bit pattern of this component. Given `warnings`, an integer that is too large is cut to size,
    /// as Amber does it, and the first of a script is noted there.
    uint64_t value(const Component& component, std::vector<Diagnostic>* warnings = nullptr);
    uint64_t peekValue(const Component& component);

    /// The Vulkan enumerant whose name is the prefix and the next word.
    template <class Enum>
    Enum enumerant(std::string_view prefix) {
        return static_cast<Enum>(enumerantValue(prefix));
    }

    /// The lines after this one, as they are, up to a line with END.
    std::string textBlock(std::string_view block);

    uint32_t line() const { return currentLine; }
    /// Refuses the word that was last looked at.
    [[noreturn]] void fail(std::string message, std::string fix) const;
    [[noreturn]] void unsupported(std::string_view what, std::string fix) const;

private:
    std::string_view take(std::string_view what);
    int32_t enumerantValue(std::string_view prefix);
    [[noreturn]] void unexpected(const std::vector<std::string>& keywords);
    [[noreturn]] void missing(std::string_view what);
    [[noreturn]] void unclosed(std::string_view block, uint32_t firstLine) const;

    std::string path;
    std::string text;
    size_t position = 0;
    size_t lineStart = 0;
    uint32_t currentLine = 1;
    uint32_t wordLine = 1;
    uint32_t wordColumn = 1;
    std::vector<std::string_view> tried;
    size_t triedAt = 0;
};

/// Refuses a script for a mistake on the given line.
[[noreturn]] void refuseScript(const std::string& path, uint32_t line, std::string message, std::string fix);

} // namespace muster::device
