#pragma once

#include <muster/diagnostic.hpp>

#include <map>
#include <string_view>

namespace muster {

/// Names and lines come from the input, and must not be able to drive the terminal.
std::string printable(std::string_view text);

/// "blur.comp:31:5", or "blur.spv: in main, word 120".
std::string describe(const Location& location);

/// Writes diagnostics in the form that editors parse, with the source line under each where it can be read.
class TextRenderer {
public:
    explicit TextRenderer(bool withColour = false) : colour(withColour) {}

    /// For a source that isn't on disk.
    void addSource(const std::string& path, std::string_view text);

    /// Those that were read from disk.
    void forgetFiles();

    std::string render(const Diagnostic& diagnostic);

private:
    std::string renderMessage(Location location, Severity severity, const std::string& message);
    const std::string* sourceLine(const Location& location);
    std::string paint(std::string_view code, std::string_view text) const;

    bool colour;
    std::map<std::string, std::vector<std::string>> linesByFile;
};

} // namespace muster
