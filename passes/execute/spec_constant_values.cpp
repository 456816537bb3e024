#include "passes/execute/spec_constant_values.hpp"

#include "diagnostics/refusal.hpp"
#include "passes/analysis/control/workgroup.hpp"
#include "passes/execute/constants.hpp"

#include <span>

namespace muster {

SpecConstantValues::SpecConstantValues(const Module& source, const std::map<uint32_t, uint64_t>& chosen)
    : module(&source), constants(std::make_shared<execute::Constants>(source, execute::Setup{})) {
    for (const auto& [id, bits] : chosen) constants->specialize(id, bits);
}

std::optional<uint64_t> SpecConstantValues::component(Id constant, uint32_t index) const {
    try {
        const std::span<const uint64_t> scalars = constants->scalarsOf(constant);
        return index < scalars.size() ? std::optional(scalars[index]) : std::nullopt;
    } catch (const execute::Lack&) {
        return std::nullopt;
    } catch (const Refusal&) {
        return std::nullopt; // It is made from more constants than the executor keeps.
    }
}

std::array<uint64_t, 3> SpecConstantValues::workgroupSize(Id entryPoint) const {
    const analysis::SizeDeclarations declared(*module);
    const analysis::Workgroup workgroup(*module, entryPoint, declared);
    std::array<uint64_t, 3> size{};
    for (uint32_t axis = 0; axis < 3 && workgroup.exists; ++axis) {
        if (workgroup.size[axis] != 0)
            size[axis] = workgroup.size[axis];
        else if (workgroup.specialized[axis] != Id::None)
            size[axis] = (*this)(workgroup.specialized[axis]).value_or(0);
        else if (declared.builtIn != Id::None)
            size[axis] = component(declared.builtIn, axis).value_or(0);
    }
    return size;
}

} // namespace muster
