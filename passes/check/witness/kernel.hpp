// An entry point as the search for witnesses and the race proof see it: its accesses and barriers, and the settings to
// check it with.
#pragma once

#include "passes/analysis/control/workgroup.hpp"
#include "passes/analysis/memory/access_path.hpp"
#include "passes/analysis/memory/aliasing.hpp"

#include "ir/cfg.hpp"

#include <muster/muster.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace muster::races {

using analysis::Space;

struct Access {
    Id inst = Id::None;
    uint32_t block = 0;
    Space space = Space::Other;
    bool writes = false;
    bool isAtomic = false;
    /// False where only the variable is known: the instruction is unusual, or a function that it names accesses it.
    bool isExact = true;
    /// Its base is None if the instruction may touch anything in the space. For an image it leads to the descriptor.
    analysis::AccessPath path{};
    /// Besides the path: an image's coordinates, a matrix's stride, or a device address.
    std::vector<Id> otherOperands{};
    uint32_t region = 0; ///< Accesses with different numbers never touch the same memory.
};

/// What the host chooses when it makes a pipeline.
struct Setting {
    std::map<uint32_t, uint64_t> constants{}; ///< By SpecId. The others have their defaults.
    std::array<uint32_t, 3> size{};
    uint32_t subgroupSize = 32;

    uint32_t invocations() const { return size[0] * size[1] * size[2]; }
};

/// With what the user states about it.
analysis::Workgroup workgroupOf(const Module& module, Id entryPoint, const analysis::SizeDeclarations& sizes,
                                const Assumptions& stated);

/// The module is inlined and in SSA form, and must not change while this is in use.
class Kernel {
public:
    Kernel(const Module& source, Id entry, const analysis::Workgroup& shape);

    /// Most have one or none, and a copy has two.
    std::span<const Access> accessesOf(Id inst) const;
    bool isWritten(uint32_t region) const { return written[region]; }
    uint32_t regionCount() const { return static_cast<uint32_t>(written.size()); }
    /// A mesh shader can only read its payload, so that doesn't count.
    bool hasSharedMemory() const;

    const Module& module;
    Id entryPoint;
    Id function;
    Cfg cfg;
    analysis::Workgroup workgroup;
    std::vector<Access> accesses; ///< In the order of the blocks, and then the loads of local variables.
    std::vector<Id> barriers;     ///< Control and memory barriers.
    /// The axes along which a dispatch has several workgroups, as bits 0 to 2.
    uint32_t dispatchAxes = 0;

private:
    IdMap<uint32_t> firstAccesses{0, UINT32_MAX};
    std::vector<bool> written;
};

} // namespace muster::races
