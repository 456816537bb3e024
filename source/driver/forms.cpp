#include "driver/forms.hpp"

#include "diagnostics/refusal.hpp"
#include "frontend/frontend.hpp"
#include "reflect/describe.hpp"
#include "support/files.hpp"
#include "support/os.hpp"

#include <fmt/format.h>
#include <spirv-tools/libspirv.hpp>

#include <cctype>
#include <iterator>
#include <set>
#include <string_view>

namespace muster::driver {
namespace {

std::string numberList(std::span<const uint32_t> words, Style style) {
    const size_t wordsPerLine = style == Style::Glslc ? 4 : 8;
    std::string text;
    for (size_t index = 0; index < words.size(); ++index)
        fmt::format_to(std::back_inserter(text), "{}{:#010x}",
                       index == 0             ? ""
                       : index % wordsPerLine ? ","
                                              : ",\n",
                       words[index]);
    return text;
}

/// In C23 or C++20.
bool isReservedWord(const std::string& name) {
    constexpr std::string_view words =
        " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t char8_t class"
        " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype"
        " default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline"
        " int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
        " register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast"
        " struct switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual union"
        " unsigned using virtual void volatile wchar_t while xor xor_eq main ";
    return words.find(" " + name + " ") != std::string_view::npos;
}

std::string disassemble(std::span<const uint32_t> words) {
    std::string text;
    if (!spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6)
             .Disassemble(words.data(), words.size(), &text,
                          SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT))
        throw Refusal(RuleId::Usage, "the module cannot be disassembled",
                      "leave out --no-validate to see what is wrong with it");
    return text;
}

/// `special` holds what needs a backslash.
std::string escapedForMake(const std::string& path, std::string_view special) {
    if (path.find_first_of("\r\n") != std::string::npos)
        throw Refusal(RuleId::Usage, fmt::format("a depfile cannot name '{}'", path),
                      "take the line break out of the file's name");
    // Make, Ninja and CMake all know a drive's colon. They differ in what a backslash before a blank or # means.
    const size_t drive = startsWithDrive(path) ? 2 : 0;
    std::string escaped = path.substr(0, drive);
    size_t backslashes = 0;
    for (const char c : (os::conventions.hasDrives ? withSlashes(path) : path).substr(drive)) {
        // Make halves the backslashes before a special character, and does so twice before a semicolon.
        if (special.find(c) != std::string_view::npos)
            escaped.append((backslashes + 1) * (c == ';' ? 4 : 2) - 1 - backslashes, '\\');
        if (c == '$') escaped += '$';
        escaped += c;
        backslashes = c == '\\' ? backslashes + 1 : 0;
    }
    return escaped;
}

} // namespace

std::string cIdentifier(std::string name) {
    for (char& c : name)
        if (!std::isalnum(static_cast<unsigned char>(c))) c = '_';
    if (isReservedWord(name)) return name + "_";
    return name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) ? "_" + name : name;
}

std::string encodeModule(std::span<const uint32_t> words, const Output& output) {
    // Scripts that read glslang's numbers skip its first line, which is a comment.
    const std::string firstLine = output.style == Style::Glslang ? "\t// muster\n" : "";
    switch (output.form) {
    case Form::Assembly: return disassemble(words);
    case Form::Reflection: return reflectionAsJson(reflection::describeValidModule(words));
    case Form::Listing: return frontend::glslangListing(words);
    case Form::Initializer: return fmt::format("{{{}}}\n", numberList(words, output.style));
    case Form::Numbers: return firstLine + numberList(words, output.style) + "\n";
    case Form::Header:
        if (output.style == Style::Glslang) // In C, other files can link to this array.
            return fmt::format("{}\t #pragma once\nconst uint32_t {}[] = {{\n{}\n}};\n", firstLine,
                               cIdentifier(output.name), numberList(words, output.style));
        return fmt::format("#pragma once\n#include <stdint.h>\n\nstatic const uint32_t {}[] = {{\n{}\n}};\n",
                           cIdentifier(output.name), numberList(words, output.style));
    default: return std::string(asBytes(words));
    }
}

std::string dependencyRules(const Depfile& depfile, std::span<const std::string> dependencies) {
    std::string prerequisites;
    std::set<std::string_view> seen;
    for (const std::string& dependency : dependencies)
        if (seen.insert(dependency).second)
            prerequisites +=
                " " +
                escapedForMake(depfile.style == Style::Slangc ? canonicalPath(dependency) : dependency, " #:;|\t");
    std::string rules;
    for (const std::string& target : depfile.targets)
        rules += escapedForMake(target, " #:;") + ":" + prerequisites + "\n";
    return rules;
}

std::string outputName(const std::string& inputName, Form form) {
    const std::string module = extension(inputName) == ".spv" ? inputName : inputName + ".spv";
    return module + (form == Form::Binary ? "" : form == Form::Assembly ? "asm" : form == Form::Header ? ".h" : ".inc");
}

} // namespace muster::driver
