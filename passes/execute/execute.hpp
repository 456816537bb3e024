// Runs compute, task, mesh and tessellation control shaders, and sees what a GPU hides.
//
//     const Program program(module, {.entryPoint = entryPoint});
//     const Outcome outcome = program.run({.workgroups = {4, 1, 1}, .memory = {bytes}, .buffers = {{{0, 0}, 0}}});
//
// The same dispatch gives the same outcome on every machine.
#pragma once

#include "passes/execute/fault.hpp"
#include "passes/execute/resources.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace muster::execute {

constexpr uint32_t maxInvocations = 1024;

struct Specialization {
    uint32_t id = 0; ///< The SpecId.
    uint64_t bits = 0;
};

struct Setup {
    Id entryPoint = Id::None; ///< The OpEntryPoint.
    std::vector<Specialization> specializations{};
    uint32_t subgroupSize = 32; ///< A power of two up to 128. Subgroups are runs of consecutive local indices.
    /// In place of the shader's own. The specialization constants that make up its size change with it.
    std::optional<Size3> workgroupSize{};
    /// If it is given, numbers and composites that aren't in it are not computed, and count as 0. Loads and stores of
    /// them are still accesses, but nothing is known of their values: such a race is never `EqualValues` or
    /// `ValueUnused`, and such a load is never an `UninitializedRead`. Only the constructor reads it.
    const IdSet* slice = nullptr;
    /// Results that must be the same in all the invocations that compute them together, or the run ends.
    const IdSet* uniformValues = nullptr;
};

/// An access to memory that isn't an invocation's own, or a workgroup barrier, which has `AccessMode::None`.
struct TraceEntry {
    Id inst = Id::None;
    AccessMode mode = AccessMode::None;
    Size3 workgroup{};
    uint32_t localIndex = 0;
    MemoryKind memory = MemoryKind::Shared;
    Id variable = Id::None; ///< None behind a device address.
    uint32_t element = 0;   ///< Of an array of descriptors, or which device address.
    uint64_t offset = 0;    ///< Of one scalar or texel, in bytes.
    uint32_t bytes = 0;
    bool releasesShared = false; ///< Of a barrier: whether it orders the accesses to shared memory.
};

/// Tells whether a suspect value makes a difference: if it does, `Outcome::writes` changes with the disturbance.
struct Disturbance {
    /// Only the races of this load are followed. A branch on what it read is no harm in itself, but is flipped.
    Id load = Id::None;
    uint64_t flips = 0;    ///< A bit for each of 64 such branches in a row, and then they repeat.
    std::byte unwritten{}; ///< What shared memory is filled with at first.
};

struct Dispatch {
    Size3 workgroups{1, 1, 1}; ///< Patches count as workgroups along x.
    std::vector<Size3> only{}; ///< The ids of the workgroups to run, in this order. Empty for all.

    std::vector<std::span<std::byte>> memory{}; ///< They don't overlap. The run reads and writes them in place.
    std::vector<BufferBinding> buffers{};
    std::vector<ImageBinding> images{};
    std::vector<SamplerBinding> samplers{};
    std::span<const std::byte> pushConstants{};
    /// If it is set, all that isn't bound has no bounds and holds what this answers until it is written. It also
    /// answers for instructions that the executor lacks, if they only produce a value.
    std::function<uint64_t(const Question&)> makeUp{};

    /// A step is about one operation on one scalar in one invocation, and takes about a nanosecond. A run that finds
    /// a store racing with an earlier load is repeated once, with the same budget, to see where the loaded value goes.
    uint64_t maxSteps = UINT64_MAX;
    uint64_t maxStepsPerWorkgroup = uint64_t{1} << 32;
    bool findsRaces = true; ///< And reads of shared memory that nothing has written.
    std::function<void(const TraceEntry&)> trace{};
    std::optional<Disturbance> disturbance{};
};

enum class Ending : uint8_t {
    Finished,
    OutOfSteps,  ///< In a loop, there is an `EndlessLoop` fault too.
    OutOfMemory, ///< The invocations' own variables, or the made-up inputs, would take too much.
    Lacking,     ///< The run reached `stoppedAt`, an instruction that the executor lacks.
    NotUniform,  ///< `stoppedAt`, one of `Setup::uniformValues`, differed between invocations.
    Unbound,     ///< The run used the variable `stoppedAt`, to which nothing is bound.
};

struct Outcome {
    Ending ending = Ending::Finished;
    Id stoppedAt = Id::None;
    uint64_t steps = 0;
    std::vector<Fault> faults; ///< In the order in which they were found. The run goes on after a fault.
    IdSet reached;             ///< The labels of the blocks that any invocation entered.
    /// With a disturbance: hashes of every value that was written, with its place, in any order.
    struct Writes {
        uint64_t toShared = 0, toOthers = 0;
        bool operator==(const Writes&) const = default;
    } writes;
    /// The shadow of the bound memory outgrew its limit, so a race between accesses far apart may have been missed.
    bool hasForgotten = false;
};

struct Code;

/// An entry point, translated once for any number of runs. The module must be valid, and must outlive it unchanged.
class Program {
public:
    /// Throws `Refusal`: "limit" for too many invocations, instructions or bytes, "specialization-input" for a length
    /// or a size below 1, and "unsupported-instruction" for another stage or a size that it can't work out.
    Program(const Module& module, const Setup& setup);

    Outcome run(const Dispatch& dispatch) const;

    Size3 workgroupSize() const;
    /// Whether the subgroup size can make a difference to a run.
    bool usesSubgroups() const;
    /// The indices that lead to the scalar at `offset` in a variable, after the index of its descriptor, if it has one.
    std::vector<uint32_t> pathTo(Id variable, uint64_t offset) const;

private:
    std::shared_ptr<const Code> code;
};

} // namespace muster::execute
