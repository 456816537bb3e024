// What a module's constants come to once a pipeline has chosen its specialization constants.
#pragma once

#include "ir/module.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>

namespace muster {

namespace execute {
class Constants;
}

/// The executor's own values, for those who run nothing. It serves as the `SpecializedValues` of a `Layout`. Copies
/// share the answers that they remember, so they belong to one thread.
class SpecConstantValues {
public:
    /// `chosen` has bits by SpecId. The other constants keep their defaults.
    explicit SpecConstantValues(const Module& source, const std::map<uint32_t, uint64_t>& chosen = {});

    /// The bits of a scalar constant of any kind. Nothing if it is no constant, or the executor can't work it out.
    std::optional<uint64_t> operator()(Id constant) const { return component(constant, 0); }
    /// The same for one component of a vector.
    std::optional<uint64_t> component(Id constant, uint32_t index) const;
    /// Of an OpEntryPoint. It is 0 where it is unknown, and in a stage without workgroups.
    std::array<uint64_t, 3> workgroupSize(Id entryPoint) const;

private:
    const Module* module;
    std::shared_ptr<execute::Constants> constants;
};

} // namespace muster
