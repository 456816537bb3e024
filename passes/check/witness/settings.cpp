#include "passes/check/witness/settings.hpp"

#include "ir/decorations.hpp"
#include "ir/spec_values.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/execute/execute.hpp"
#include "passes/execute/spec_constant_values.hpp"

#include <algorithm>
#include <optional>
#include <set>

namespace muster::races {
namespace {

using Constants = std::map<uint32_t, uint64_t>;

std::optional<uint32_t> specIdOf(const Module& module, Id constant) {
    return constant == Id::None ? std::nullopt : decorationValue(module, constant, spv::Decoration::SpecId);
}

/// Calls `visit` for a global, and for each that it is made from.
template <class Visit>
void forEachPart(const Module& module, Id global, Visit&& visit) {
    std::set<Id> seen;
    for (std::vector<Id> open{global}; !open.empty();) {
        const Id next = open.back();
        open.pop_back();
        if (!seen.insert(next).second || isAddressType(module, next)) continue;
        visit(next);
        module.forEachArg(next, [&](Id part) { open.push_back(part); });
    }
}

class Placeholders {
public:
    Placeholders(const Kernel& source, const Constants& given)
        : kernel(source), module(source.module), stated(given), defaults(module, given) {
        const auto size = defaults.workgroupSize(kernel.entryPoint);
        for (uint32_t axis = 0; axis < 3 && size[0] * size[1] * size[2] == 1; ++axis)
            if (const auto id = specIdOf(module, kernel.workgroup.specialized[axis]); id && !stated.contains(*id))
                sizeIds[axis] = id;
        for (const Access& access : kernel.accesses)
            if (isVariable(module.op(access.path.base)) && variables.insert(access.path.base).second)
                surveyLengths(access.path.base);
    }

    bool hasOpenSize() const { return sizeIds[0] || sizeIds[1] || sizeIds[2]; }
    bool exist() const { return hasOpenSize() || !emptyLengthIds.empty(); }

    std::vector<Constants> usualValues() const {
        std::vector<Constants> choices;
        for (const execute::Size3& shape : usualShapes()) {
            Constants& values = choices.emplace_back(stated);
            for (uint32_t axis = 0; axis < 3; ++axis)
                if (sizeIds[axis]) values.emplace(*sizeIds[axis], shape[axis]);
            const auto size = SpecConstantValues(module, values).workgroupSize(kernel.entryPoint);
            for (const uint32_t id : emptyLengthIds) values.emplace(id, size[0] * size[1] * size[2]);
        }
        return choices;
    }

    std::vector<Id> withOpenLength;

private:
    void surveyLengths(Id variable) {
        forEachPart(module, module.type(variable), [&](Id type) {
            const view::ArrayType array{module, type};
            if (!array || array.isRuntime()) return;
            forEachPart(module, array.length(), [&](Id constant) {
                const auto id = specIdOf(module, constant);
                if (!id || stated.contains(*id) || std::ranges::count(sizeIds, id) != 0) return;
                withOpenLength.push_back(variable);
                if (defaults(array.length()).value_or(0) == 0 && defaults(constant) == 0) emptyLengthIds.insert(*id);
            });
        });
    }

    std::vector<execute::Size3> usualShapes() const {
        if (!hasOpenSize()) return {{1, 1, 1}};
        const uint32_t first = sizeIds[0] ? 0 : sizeIds[1] ? 1 : 2;
        std::vector<uint32_t> lengths{64, 32, 128, 256};
        // GLSL's `local_size_x_id` has a default of 1 even where a `constant_id` of that number has a real one.
        for (const Id global : module.children(Id::Globals)) {
            const uint64_t length = specIdOf(module, global) == sizeIds[first] ? defaults(global).value_or(0) : 0;
            if (length <= 1 || length > execute::maxInvocations) continue;
            std::erase(lengths, length);
            lengths.insert(lengths.begin(), static_cast<uint32_t>(length));
        }
        std::vector<execute::Size3> shapes;
        for (const uint32_t length : lengths) shapes.emplace_back(execute::Size3{1, 1, 1})[first] = length;
        if (sizeIds[0] && sizeIds[1]) shapes.insert(shapes.end(), {{8, 8, 1}, {16, 16, 1}});
        if (sizeIds[0] && sizeIds[1] && sizeIds[2]) shapes.push_back({4, 4, 4});
        return shapes;
    }

    const Kernel& kernel;
    const Module& module;
    const Constants& stated;
    SpecConstantValues defaults;
    std::array<std::optional<uint32_t>, 3> sizeIds{};
    std::set<uint32_t> emptyLengthIds;
    std::set<Id> variables;
};

} // namespace

Settings::Settings(const Kernel& kernel, const Assumptions& stated) {
    const Module& module = kernel.module;
    Constants values;
    for (const SpecValue& value : stated.specValues)
        for (const Id global : module.children(Id::Globals))
            if (specIdOf(module, global) == value.id)
                values[value.id] = specValueBits(module, module.type(global), value);
    subgroupSizes =
        stated.subgroupSize != 0 ? std::vector{stated.subgroupSize} : std::vector{32U, 64U, 16U, 8U, 4U, 128U};

    const Placeholders placeholders(kernel, values);
    replacesPlaceholders = placeholders.exist();
    if (replacesPlaceholders)
        for (const Id variable : placeholders.withOpenLength) ofUnknownLength.insert(variable);
    for (Constants& chosen : replacesPlaceholders ? placeholders.usualValues() : std::vector{values}) {
        const auto size = SpecConstantValues(module, chosen).workgroupSize(kernel.entryPoint);
        const bool fits =
            std::ranges::all_of(size, [](uint64_t extent) { return extent - 1 < execute::maxInvocations; });
        if (!fits || size[0] * size[1] * size[2] > execute::maxInvocations) continue;
        choices.push_back(
            {std::move(chosen),
             {static_cast<uint32_t>(size[0]), static_cast<uint32_t>(size[1]), static_cast<uint32_t>(size[2])},
             subgroupSizes[0]});
    }
}

} // namespace muster::races
