#include "tools/muster/outputs.hpp"

#include "support/files.hpp"
#include "tools/muster/command.hpp"

#include <fmt/format.h>
#include <spirv-tools/libspirv.hpp>

#include <cctype>
#include <set>

namespace muster::cli {
namespace {

std::string numberList(std::span<const uint32_t> words) {
    constexpr size_t wordsPerLine = 8;
    std::string text;
    for (size_t index = 0; index < words.size(); ++index)
        fmt::format_to(std::back_inserter(text), "{}{:#010x}",
                       index == 0             ? ""
                       : index % wordsPerLine ? ","
                                              : ",\n",
                       words[index]);
    return text;
}

std::string identifier(std::string name) {
    for (char& c : name)
        if (!std::isalnum(static_cast<unsigned char>(c))) c = '_';
    return name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) ? "_" + name : name;
}

std::string disassemble(std::span<const uint32_t> words) {
    std::string text;
    if (!spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6)
             .Disassemble(words.data(), words.size(), &text,
                          SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT))
        refuseUsage("the module cannot be disassembled", "leave out --no-validate to see what is wrong with it");
    return text;
}

std::string escapedForMake(const std::string& path) {
    if (path.find_first_of("\r\n") != std::string::npos)
        refuseUsage(fmt::format("a depfile cannot name '{}'", path), "take the line break out of the file's name");
    std::string escaped;
    for (const char c : path) {
        if (c == ' ' || c == '#' || c == ':') escaped += '\\';
        if (c == '$') escaped += '$';
        escaped += c;
    }
    return escaped;
}

} // namespace

std::string encodeModule(std::span<const uint32_t> words, Emit form, const std::string& variable) {
    switch (form) {
    case Emit::Assembly: return disassemble(words);
    case Emit::Initializer: return fmt::format("{{{}}}\n", numberList(words));
    case Emit::Numbers: return numberList(words) + "\n";
    case Emit::Header:
        return fmt::format("#pragma once\n#include <stdint.h>\n\nstatic const uint32_t {}[] = {{\n{}\n}};\n",
                           identifier(variable), numberList(words));
    case Emit::Binary: break;
    }
    return std::string(asBytes(words));
}

std::string dependencyRule(const std::string& target, std::span<const std::string> dependencies) {
    std::string rule = escapedForMake(target) + ":";
    std::set<std::string_view> seen;
    for (const std::string& dependency : dependencies)
        if (seen.insert(dependency).second) rule += " " + escapedForMake(dependency);
    return rule + "\n";
}

std::string outputName(const std::string& inputName, Emit form) {
    const std::string module = extension(inputName) == ".spv" ? inputName : inputName + ".spv";
    return module + (form == Emit::Binary ? "" : form == Emit::Assembly ? "asm" : form == Emit::Header ? ".h" : ".inc");
}

} // namespace muster::cli
