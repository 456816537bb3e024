#include "driver/dialects/slangc_outputs.hpp"

#include "driver/forms.hpp"
#include "frontend/raw_module.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <set>
#include <string_view>

namespace muster::driver {
namespace {

using frontend::RawInstruction;
using frontend::RawModule;

constexpr std::string_view debugInfoSetName = "NonSemantic.Shader.DebugInfo.100";

std::string embedAsNumbers(std::string_view bytes, const std::string& name, size_t width) {
    std::string text =
        fmt::format("const {} {}[] = \n{{", width == 1 ? "unsigned char" : fmt::format("uint{}_t", 8 * width), name);
    for (size_t at = 0; at < bytes.size(); at += width) {
        uint64_t number = 0;
        std::memcpy(&number, &bytes[at], std::min(width, bytes.size() - at));
        fmt::format_to(std::back_inserter(text), "{}{:#0{}x},", at % (8 * width) == 0 ? "\n    " : " ", number,
                       2 * width + 2);
    }
    return text + "\n};\n\n";
}

std::string embedAsString(std::string_view bytes, const std::string& name) {
    std::string text = fmt::format("const char {}[] = \n    \"", name);
    for (size_t at = 0; at < bytes.size(); ++at) {
        const auto byte = static_cast<unsigned char>(bytes[at]);
        if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?')
            text += bytes[at];
        else
            fmt::format_to(std::back_inserter(text), "\\{:03o}", byte);
        if (at % 32 == 31) text += "\"\n    \"";
    }
    return text + "\"\n;\n";
}

std::pair<std::string, std::string> fileOfModule(std::span<const uint32_t> words, std::string path,
                                                 const Output& output) {
    const std::string bytes = encodeModule(words, output);
    if (output.embedding.empty()) return {path, bytes};

    const std::set<std::string> headerExtensions{".h", ".hpp", ".hxx", ".h++", ".hh"};
    if (path != "-" && !headerExtensions.contains(extension(path))) path += ".h";
    const std::string name = output.name.empty() ? "data" : output.name;
    const bool isNumbers =
        output.embedding.starts_with('u') || (output.embedding != "binary-text" && output.form == Form::Binary);
    const size_t width =
        output.embedding.starts_with('u') ? std::stoul(output.embedding.substr(1)) / 8 : sizeof(uint32_t);
    return {path, (isNumbers ? embedAsNumbers(bytes, name, width) : embedAsString(bytes, name)) +
                      fmt::format("const size_t {}_sizeInBytes = {};\n\n", name, bytes.size())};
}

/// The id of a declaration with this opcode and these operands, which is added if the module has none. `idAt` is the
/// place of the id among the operands.
uint32_t findOrDeclare(RawModule& module, RawInstruction wanted, size_t idAt) {
    for (const RawInstruction& each : module.instructions) {
        wanted.operands[idAt] = each.at(idAt);
        if (each.op == wanted.op && each.operands == wanted.operands) return each.at(idAt);
    }
    const uint32_t id = wanted.operands[idAt] = module.newId();
    module.declare(std::move(wanted));
    return id;
}

/// A debugger finds the file with the debug information by this identifier, which both files carry.
void addBuildIdentifier(RawModule& module, const std::string& identifier) {
    using enum spv::Op;
    if (module.version() < 0x10600) module.addExtension("SPV_KHR_non_semantic_info");
    const uint32_t set = findOrDeclare(module, RawInstruction{OpExtInstImport, {0}}.withString(debugInfoSetName), 0);
    const uint32_t text = findOrDeclare(module, RawInstruction{OpString, {0}}.withString(identifier), 0);
    const uint32_t voidType = findOrDeclare(module, {OpTypeVoid, {0}}, 0);
    const uint32_t uintType = findOrDeclare(module, {OpTypeInt, {0, 32, 0}}, 0);
    const uint32_t noFlags = findOrDeclare(module, {OpConstant, {uintType, 0, 0}}, 1);
    module.declare(
        {OpExtInst, {voidType, module.newId(), set, NonSemanticShaderDebugInfo100DebugBuildIdentifier, text, noFlags}});
}

/// Every id stays as it is, so that the two files describe each other.
void stripKeepingIds(RawModule& module) {
    using enum spv::Op;
    constexpr size_t setAt = 2, numberAt = 3, argumentsAt = 4;
    std::set<uint32_t> debugSets;
    std::set<uint32_t> usedStrings; // Such as the format of a printf.
    const auto isExtended = [](const RawInstruction& each) {
        return each.op == OpExtInst || each.op == OpExtInstWithForwardRefsKHR;
    };
    const auto describes = [&](const RawInstruction& each) {
        return isExtended(each) && debugSets.contains(each.at(setAt)) &&
               each.at(numberAt) != NonSemanticShaderDebugInfo100DebugBuildIdentifier;
    };
    for (const RawInstruction& each : module.instructions) {
        if (each.op == OpExtInstImport && each.stringAt(1) == debugInfoSetName) debugSets.insert(each.at(0));
        if (isExtended(each) && !describes(each))
            usedStrings.insert(each.operands.begin() + argumentsAt, each.operands.end());
    }
    const std::set<spv::Op> debugOpcodes{OpSource, OpSourceContinued, OpName, OpMemberName, OpModuleProcessed,
                                         OpLine,   OpNoLine};
    std::erase_if(module.instructions, [&](const RawInstruction& each) {
        return describes(each) || debugOpcodes.contains(each.op) ||
               (each.op == OpString && !usedStrings.contains(each.at(0)));
    });
}

} // namespace

std::vector<std::pair<std::string, std::string>> slangcFiles(std::span<const uint32_t> words, const Output& output) {
    if (!output.debugPath) return {fileOfModule(words, output.path, output)};

    RawModule module(words);
    std::string debugPath = *output.debugPath;
    // As in slangc, only a module with lines gets an identifier, and its debug file is named after that.
    if (std::ranges::find(module.instructions, spv::Op::OpString, &RawInstruction::op) != module.instructions.end()) {
        constexpr size_t identifierLength = 40;
        const std::string hash = contentHash(asBytes(words));
        const std::string identifier = (hash + contentHash(hash)).substr(0, identifierLength);
        addBuildIdentifier(module, identifier);
        if (debugPath.empty()) debugPath = identifier + ".dbg.spv";
    }
    if (debugPath.empty())
        debugPath = output.path.substr(0, output.path.size() - (output.path.ends_with(".spv") ? 4 : 0)) + ".dbg.spv";
    auto debugFile = fileOfModule(module.words(), debugPath, output);
    stripKeepingIds(module);
    return {fileOfModule(module.words(), output.path, output), std::move(debugFile)};
}

} // namespace muster::driver
