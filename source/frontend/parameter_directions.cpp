#include "frontend/parameter_directions.hpp"

#include "frontend/raw_module.hpp"
#include "frontend/stubs.hpp"
#include "ir/library_notes.hpp"

#include <algorithm>
#include <map>
#include <string>

namespace muster::frontend {
namespace {

using Overload = std::vector<SourceParameter>;

struct EmittedParameter {
    std::string_view name;
    bool isPointer;
    std::string type; ///< As `plainTypeName` gives it.
};

/// One spelling for a type's names in the three languages, without array sizes: "float3" for vec3 and for f32vec3.
std::string plainTypeName(std::string name) {
    constexpr std::pair<std::string_view, std::string_view> starts[] = {
        {"vec", "float"},      {"ivec", "int"},        {"uvec", "uint"},        {"bvec", "bool"},
        {"dvec", "double"},    {"mat", "float"},       {"dmat", "double"},      {"f16vec", "half"},
        {"f32vec", "float"},   {"f64vec", "double"},   {"i32vec", "int"},       {"u32vec", "uint"},
        {"i64vec", "int64_t"}, {"u64vec", "uint64_t"}, {"i16vec", "int16_t"},   {"u16vec", "uint16_t"},
        {"float16_t", "half"}, {"float32_t", "float"}, {"float64_t", "double"}, {"int32_t", "int"},
        {"uint32_t", "uint"}};
    for (const auto& [start, plain] : starts) {
        if (!name.starts_with(start) || name.find_first_not_of("234x", start.size()) != std::string::npos) continue;
        const std::string size = name.substr(start.size());
        return std::string(plain) + size + (start.ends_with("mat") && size.size() == 1 ? "x" + size : "");
    }
    return name;
}

/// The functions of a module, with as much of their parameters as tells overloads apart.
class EmittedFunctions {
public:
    explicit EmittedFunctions(const RawModule& module) {
        using enum spv::Op;
        uint32_t function = 0;
        for (const RawInstruction& each : module.instructions) {
            const uint32_t id = each.at(0);
            const uint32_t width = each.at(1);
            if (each.op == OpName) names[id] = each.stringAt(1);
            if (each.op == OpTypeBool) types[id] = "bool";
            if (each.op == OpTypeFloat) types[id] = width == 16 ? "half" : width == 64 ? "double" : "float";
            if (each.op == OpTypeInt)
                types[id] = (each.at(2) != 0 ? "int" : "uint") + (width == 32 ? "" : std::to_string(width) + "_t");
            if (each.op == OpTypeVector) types[id] = types[each.at(1)] + std::to_string(each.at(2));
            if (each.op == OpTypeMatrix && !types[each.at(1)].empty()) {
                types[id] = types[each.at(1)];
                types[id].insert(types[id].size() - 1, std::to_string(each.at(2)) + "x");
            }
            if (each.op == OpTypeArray) types[id] = types[each.at(1)];
            if (each.op == OpTypeStruct) types[id] = names[id];
            if (each.op == OpTypePointer) pointees[id] = each.at(2);
            if (each.op == OpFunction) function = each.at(1);
            if (each.op == OpFunctionParameter)
                parameters[function].push_back(
                    {names[each.at(1)], pointees.contains(id), types[pointees.contains(id) ? pointees[id] : id]});
        }
    }

    /// Without glslang's list of types, Slang's namespaces and the prefix of a wrapped stub.
    std::string_view sourceName(uint32_t function) {
        std::string_view name = names[function].substr(0, names[function].find('('));
        name.remove_prefix(name.rfind('.') + 1);
        return name.substr(name.starts_with(wrappedStubPrefix) ? wrappedStubPrefix.size() : 0);
    }

    std::map<uint32_t, std::vector<EmittedParameter>> parameters;

private:
    std::map<uint32_t, std::string_view> names;
    std::map<uint32_t, std::string> types;
    std::map<uint32_t, uint32_t> pointees;
};

/// Slang adds `this` to a method's parameters and splits a struct that holds textures, so names count before places.
const SourceParameter* counterpartOf(const std::vector<EmittedParameter>& emitted, size_t position,
                                     const Overload& declared) {
    const auto named = std::ranges::find(declared, emitted[position].name, &SourceParameter::name);
    if (named != declared.end()) return &*named;
    return emitted.size() == declared.size() && emitted[position].name != "this" ? &declared[position] : nullptr;
}

size_t likenessOf(const std::vector<EmittedParameter>& emitted, const Overload& declared) {
    const size_t given = emitted.size() - (emitted[0].name == "this" ? 1 : 0);
    size_t likeness = given == declared.size() ? 4 * emitted.size() : 0;
    for (size_t i = 0; i < emitted.size(); ++i) {
        const SourceParameter* parameter = counterpartOf(emitted, i, declared);
        if (parameter == nullptr) continue;
        if (parameter->direction != "in" && !emitted[i].isPointer) return 0;
        const auto isItsType = [&](std::string_view word) {
            return plainTypeName(std::string(word)) == emitted[i].type;
        };
        likeness +=
            (parameter->name == emitted[i].name ? 2 : 0) + (std::ranges::any_of(parameter->type, isItsType) ? 1 : 0);
    }
    return likeness;
}

/// Those of the overload that is most like the function. Where equally good ones disagree, the direction is unknown.
std::vector<std::string> findDirections(const std::vector<EmittedParameter>& emitted,
                                        std::span<const Overload> overloads) {
    std::vector<std::string> directions;
    size_t best = 1;
    for (const Overload& overload : overloads) {
        const size_t likeness = likenessOf(emitted, overload);
        if (likeness < best) continue;
        if (likeness > best) directions.clear();
        best = likeness;
        for (size_t i = 0; i < emitted.size(); ++i) {
            const SourceParameter* parameter = counterpartOf(emitted, i, overload);
            const std::string_view direction = parameter != nullptr ? parameter->direction : LibraryNote::unknownWord;
            if (i == directions.size()) directions.emplace_back(direction);
            if (directions[i] != direction) directions[i] = LibraryNote::unknownWord;
        }
    }
    return directions;
}

} // namespace

void noteParameterDirections(const Expansion& source, std::vector<uint32_t>& words) {
    if (words.empty()) return;
    std::map<std::string_view, std::vector<Overload>> overloads;
    for (const Expansion::Unit& unit : source.units())
        for (const SourceFunction& function : findFunctions(unit.tokens))
            if (function.isPlain()) overloads[function.name()].push_back(function.parameters());

    const RawModule original(words);
    RawModule noted = original;
    EmittedFunctions emitted(original);
    for (const auto& [function, parameters] : emitted.parameters) {
        const LibraryNote note{.kind = LibraryNote::Kind::Directions,
                               .words = findDirections(parameters, overloads[emitted.sourceName(function)])};
        if (note.words.empty()) continue;
        const RawInstruction decoration{spv::Op::OpDecorate,
                                        {function, static_cast<uint32_t>(spv::Decoration::UserTypeGOOGLE)}};
        noted.declare(decoration.withString(note.text()));
        noted.addExtension(LibraryNote::extension);
    }
    words = noted.words();
}

} // namespace muster::frontend
