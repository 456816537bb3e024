#include "random_shader.hpp"

#include "patterns.hpp"
#include "statements.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::random {
namespace {

constexpr unsigned invocations = 8;
constexpr size_t maxScalarsInType = 16;

/// Each shader has only some of the features, so that those meet each other often.
class ShaderBuilder : Statements {
public:
    ShaderBuilder(uint64_t seed, unsigned size) : Statements(seed), scale(size) {}

    Shader build() {
        literalPercent = dice.oneOf({10, 25, 40});
        inputPercent = dice.oneOf({3, 15, 30});
        favoursGlobals = dice.percent(25);
        loops = dice.percent(75);
        atomics = dice.percent(10);
        const unsigned vulkanMinor = dice.between(1, 3);
        if (vulkanMinor > 1) features |= patterns::Spirv14;
        // glslang's conversions of specialization constants need SPIR-V 1.4.
        specConstants = vulkanMinor > 1 && dice.percent(45);
        subgroupOperations = dice.percent(8);
        if (subgroupOperations) features |= patterns::Subgroup;
        // Which invocations run a case together is open, even under maximal reconvergence.
        switches = !subgroupOperations && dice.percent(50);

        source << "#version 460\n"
               << "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
               << "#extension GL_EXT_control_flow_attributes : require\n";
        if (subgroupOperations)
            source << "#extension GL_EXT_maximal_reconvergence : require\n"
                   << "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                   << "#extension GL_KHR_shader_subgroup_ballot : require\n"
                   << "#extension GL_KHR_shader_subgroup_vote : require\n";
        source << fmt::format("#define ID gl_LocalInvocationIndex\nlayout(local_size_x = {}) in;\n", invocations);
        chooseTypes();
        // glslang can loop for ever when it traces `precise` through a struct.
        precise = std::none_of(palette.begin(), palette.end(), [](auto* type) { return type->shape == Shape::Struct; });
        declareBuffers();
        declareGlobals();
        for (unsigned n = dice.between(0, 2 + scale); n > 0; --n) defineFunction();
        defineMain();

        Shader shader{.syntax = std::move(source), .targetEnv = fmt::format("vulkan1.{}", vulkanMinor)};
        for (unsigned words : {invocations * inputsPerInvocation, 128U, 1024U}) {
            for (uint32_t& word : shader.buffers.emplace_back(words))
                word = static_cast<uint32_t>(dice.percent(40) ? dice.below(8) : dice.bits());
        }
        shader.pushConstants.assign(shader.buffers[1].begin(), shader.buffers[1].begin() + 4);
        if (specConstants) shader.specValues = {dice.below(7) - 3, static_cast<uint32_t>(dice.bits()), dice.below(2)};
        return shader;
    }

private:
    void addOptional(const std::string& declaration) { source << (Syntax::statement() << declaration); }

    void chooseTypes() {
        palette = {&types.word()};
        if (dice.percent(30)) palette.push_back(&types.boolean(dice.oneOf({1, 1, 2, 3})));
        for (unsigned n = dice.between(1, 2); n > 0; --n) {
            const Number number =
                dice.oneOf({Number::Signed, Number::Signed, Number::Unsigned, Number::Float, Number::Float});
            const unsigned bits = dice.oneOf({number == Number::Float ? 32 : 8, 16, 32, 32, 32, 64});
            palette.push_back(&types.basic(number, bits));
            if (dice.percent(55)) palette.push_back(&types.basic(number, bits, dice.between(2, 4)));
        }
        if (dice.percent(12)) {
            const unsigned columns = dice.oneOf({2, 2, 3, 4});
            palette.push_back(&types.matrix(columns, dice.percent(60) ? columns : dice.between(2, 4)));
            palette.push_back(palette.back()->parts[0]);
        }
        for (unsigned n = dice.oneOf({0, 0, 1, 1, 2, 3}); n > 0; --n) addAggregate();
    }

    void addAggregate() {
        const Type& first = *dice.pick(palette);
        const bool isArray = dice.percent(50);
        std::vector<const Type*> members{&first};
        for (unsigned n = dice.between(0, 2); n > 0; --n) members.push_back(dice.pick(palette));
        const Type& type = isArray ? types.array(first, dice.between(1, 4)) : types.structure(newName('S'), members);
        if (type.leaves().size() > maxScalarsInType) return;
        palette.push_back(&type);
        if (isArray) return;
        std::string text = "struct " + type.name + " {";
        for (size_t i = 0; i < members.size(); ++i) text += fmt::format(" {} m{};", members[i]->name, i);
        addOptional(text + " };\n");
    }

    /// An invocation writes only to its own part of a buffer.
    void declareBuffers() {
        addOptional("layout(binding = 0) readonly buffer Inputs { uint inputs[]; };\n");
        source << fmt::format(
            "layout(binding = 1) buffer Outputs {{ uint slots[{0}][8]; uint results[{0}]; uint tally; }};\n",
            invocations);
        if (dice.percent(35)) variables.push_back({"slots[ID]", &types.array(types.word(), 8)});
        if (dice.percent(10)) {
            addOptional("layout(binding = 1) buffer SameOutputs { uvec4 quads[][2]; };\n");
            variables.push_back({"quads[ID]", &types.array(types.resized(types.word(), 4), 2)});
        }
        if (dice.percent(15)) {
            addOptional("layout(push_constant) uniform Pushed { uint pushed[2][2]; };\n");
            palette.push_back(&types.array(types.word(), 2));
            variables.push_back({"pushed", &types.array(*palette.back(), 2), false});
        }
        // Any bits are a valid integer, and equal integers have equal bits.
        const Type& record = *dice.pick(palette);
        const auto leaves = record.leaves();
        if (dice.percent(40) &&
            std::all_of(leaves.begin(), leaves.end(), [](const auto& leaf) { return leaf.second->isInteger(); })) {
            addOptional(fmt::format("layout(binding = 2) {}buffer Records {{ {} records[]; }};\n",
                                    dice.oneOf({"", "", "restrict ", "coherent ", "volatile "}), record.name));
            variables.push_back({"records[ID]", &record});
        }
    }

    void declareGlobals() {
        source << "uint hash = 0u;\n";
        variables.push_back({"ID", &types.word(), false});
        if (specConstants) {
            addOptional("layout(constant_id = 0) const int specInt = 5;\n");
            addOptional("layout(constant_id = 1) const uint specUint = 0u;\n");
            addOptional("layout(constant_id = 2) const bool specBool = true;\n");
            variables.push_back({"specInt", &types.basic(Number::Signed, 32), false});
            variables.push_back({"specUint", &types.word(), false});
            variables.push_back({"specBool", &types.boolean(), false});
        }
        for (unsigned n = dice.below(3); n > 0; --n) {
            const Type* type = dice.pick(palette);
            const Variable global{newName('g'), type, type->shape != Shape::Array || dice.percent(50)};
            addOptional(fmt::format("{}{} {} = {};\n", global.writable ? "" : "const ", global.type->name, global.name,
                                    randomLiteral(*global.type, dice)));
            variables.push_back(global);
        }
        if (dice.percent(20)) {
            tileType = dice.pick(palette);
            source << fmt::format("shared {} tile[{}];\n", tileType->name, invocations);
            variables.push_back({"tile[ID]", tileType});
        }
    }

    void beginFunction(unsigned sizeLimit) {
        cost = {};
        maxSize = sizeLimit * scale;
        repeatable.clear();
    }

    void defineFunction() {
        beginFunction(90);
        Function function{newName('f'), dice.percent(75) ? dice.pick(palette) : nullptr};
        resultType = function.result;
        exit = resultType ? "return $T;\n" : "return;\n";
        const size_t globals = variables.size();
        Syntax node{.kind = "function"};
        Syntax prologue;
        node << (resultType ? resultType->name : "void") << " " << function.name << "(";
        for (unsigned i = 0, count = dice.below(4); i < count; ++i) {
            const std::string_view mode = dice.oneOf({"", "", "const ", "inout ", "inout ", "out "});
            const Variable parameter{newName('p'), dice.pick(palette), mode != "const "};
            node << (i ? ", " : "") << mode << parameter.type->name << " " << parameter.name;
            if (mode == "out ") prologue << parameter.name << " = " << value(*parameter.type, 1) << ";\n";
            variables.push_back(parameter);
            function.parameters.push_back({parameter.name, parameter.type, mode.ends_with("out ")});
        }
        node << ") {\n" << prologue << sequence(dice.between(4, 30 * scale));
        node << observeFrom(globals + function.parameters.size());
        if (resultType) node << expand(exit, *resultType, 2);
        source << (node << "}\n");
        variables.resize(globals);
        function.cost = cost;
        functions.push_back(function);
    }

    /// Reads another invocation's shared memory, between barriers.
    Syntax exchange() {
        const Variable neighbour{fmt::format("tile[ID ^ {}u]", dice.between(1, invocations - 1)), tileType};
        return Syntax::statement() << "barrier();\n" << observe(neighbour) << "barrier();\n";
    }

    void defineMain() {
        beginFunction(160);
        resultType = nullptr;
        source << (subgroupOperations ? "void main() [[maximally_reconverges]] {\n" : "void main() {\n");
        if (tileType) {
            exit = "";
            source << "tile[ID] = " << randomLiteral(*tileType, dice) << ";\n" << sequence(15 * scale) << exchange();
        }
        exit = "results[ID] = hash;\nreturn;\n";
        source << sequence(dice.between(4, 20 * scale));
        for (size_t i = functions.size(); i-- > 0;)
            if (!functions[i].called) source << callStatement(functions[i]);
        source << sequence(dice.between(4, 20 * scale)) << observeFrom(0) << "results[ID] = hash;\n}\n";
    }

    unsigned scale;
    Syntax source;
    bool subgroupOperations = false;
    const Type* tileType = nullptr;
};

} // namespace

Shader generateShader(uint64_t seed, unsigned size) { return ShaderBuilder(seed, size).build(); }

} // namespace muster::random
