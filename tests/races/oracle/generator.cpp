// Builds kernels from the idioms of real ones. Each idiom is right as written, but at every point where a programmer
// could slip (a barrier, an index, a guard, a stride) the dice may put in something else. Whether the kernel then races
// is for the interpreter to say: many slips are harmless.
//
// No expression rolls the dice twice, since compilers differ in the order in which they evaluate operands.
#include "kernel.hpp"
#include "writer.hpp"

#include <fmt/format.h>
#include <string>
#include <utility>
#include <vector>

namespace muster::race_oracle {
namespace {

constexpr const char* prologue = R"(#version 460
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = {}, local_size_y = {}) in;
layout(push_constant) uniform Params {{ uint count, mode; }};
layout(binding = 0) readonly buffer Data {{ uint data[]; }};
layout(binding = 1) writeonly buffer Results {{ uint results[]; }};
shared {};
shared uint counters[2];

void main() {{
    uint lane = gl_LocalInvocationIndex, group = gl_WorkGroupID.x, place = group * {}u + lane;
    uint datum = data[place], sum = lane;
)";

class KernelGenerator {
public:
    explicit KernelGenerator(uint64_t seed) : dice(seed) {}

    Kernel generate() {
        const std::string declarations[] = {fmt::format("uint cells[{}]", cells),
                                            fmt::format("uint cells[{}][4]", cells / 4),
                                            fmt::format("uvec4 cells[{}]", cells / 4)};
        out.kernel.glsl = fmt::format(prologue, size / rows, rows, declarations[shape], size);
        out.kernel.invocations = size;
        out.kernel.sharedWords = cells + 2;
        stridedLoop(cells, size, [&](const Term& i) { out.store(cell(i), i); });
        out.when(isBelow(lane, 2), [&] { out.store(counter(lane), 0); });
        out.barrier(Step::Barrier);
        sequence(2 + dice.below(2));
        out.kernel.glsl += "    results[place] = sum;\n}\n";
        return std::move(out.kernel);
    }

private:
    bool slips() { return dice.percent(slipPercent); }

    Cell cell(const Term& unbounded) const {
        const Term index = unbounded.most < cells ? unbounded : unbounded % cells;
        return {fmt::format(fmt::runtime(shape == 0 ? "cells[{0}]" : "cells[{0} / 4u][{0} % 4u]"), index.text), index};
    }
    Cell counter(const Term& which) const { return {fmt::format("counters[{}]", which.text), which + cells}; }
    void read(const Cell& from) { out.assign(sum, sum * 3 + out.load(from)); }
    void write(const Cell& to) { out.store(to, sum + lane); }

    /// The same for the whole workgroup.
    Term uniformValue() {
        if (!turns.empty() && dice.percent(60)) return turns[dice.below(turns.size())];
        switch (dice.below(6)) {
        case 0: return mode;
        case 1: return mode & 1;
        case 2: return group % 2;
        default: return dice.below(size);
        }
    }

    Term uniformTest() {
        if (!turns.empty() && dice.percent(20)) {
            const uint32_t late = dice.oneOf({4, 9, 17, 40, 100});
            out.kernel.lateCounts.push_back(late + 3);
            return dice.percent(50) ? isEqual(turns.back(), late) : isBelow(late, turns.back());
        }
        const Term value = turns.empty() || dice.percent(40) ? (dice.percent(70) ? mode : count) : turns.back();
        switch (dice.below(4)) {
        case 0: return isEqual(value, dice.below(3));
        case 1: return isUnequal(value, dice.below(3));
        case 2: return isBelow(value, 1 + dice.below(3));
        default: return isEqual(value % 2, dice.below(2));
        }
    }

    Term varyingTest() {
        switch (dice.below(6)) {
        case 0: return isBelow(lane, 1 + dice.below(size));
        case 1: return isEqual(lane % 2, uniformValue() % 2);
        case 2: return isBelow(lane, count);
        case 3: return isEqual(lane, uniformValue());
        case 4: return isBelow(datum, 2);
        default: return isEqual(datum & 1, dice.below(2));
        }
    }

    /// Below `size`, and different for each invocation.
    Term permutation() {
        switch (dice.below(9)) {
        case 0: return atMost(Term(size - 1) - lane, size - 1);
        case 1: return lane ^ (1 + dice.below(3));
        case 2: return (lane + uniformValue() % size) % size;
        case 3: return lane * dice.oneOf({5, 7}) % size;
        case 4: return atMost(lane % 2 * (size / 2) + lane / 2, size - 1);
        default: return lane;
        }
    }

    Term anyIndex() {
        switch (dice.below(10)) {
        case 0: return uniformValue();
        case 1: return lane / 2;
        case 2: return lane | dice.oneOf({1, 2});
        case 3: return lane * (mode & 3);
        case 4: return datum;
        case 5: return lane + (datum & 1);
        case 6: return lane + uniformValue();
        case 7: {
            const Term test = dice.percent(50) ? uniformTest() : varyingTest();
            return choose(test, lane, permutation());
        }
        default: return ownIndex();
        }
    }

    /// Different for each invocation.
    Term ownIndex() {
        Term index = permutation();
        switch (dice.below(8)) {
        case 0: return index * 2 + uniformValue() % 2;
        case 1: return index * 2 + (datum & 1);
        case 2: return index + index / 4;
        case 3: return index + uniformValue() % 2 * size;
        case 4: return index + size;
        default: return index;
        }
    }

    Term indexToWrite() { return slips() ? anyIndex() : ownIndex(); }

    /// A barrier of that kind, or what a programmer may mistake for one.
    void synchronize(Step::Kind kind = Step::Barrier) {
        if (!slips()) return out.barrier(kind);
        switch (dice.below(6)) {
        case 0: return out.line("memoryBarrierShared();");
        case 1: return out.barrier(Step::SubgroupBarrier);
        case 2:
        case 3: return out.when(uniformTest(), [&] { out.barrier(kind); });
        default: return;
        }
    }

    void stridedLoop(const Term& end, uint32_t stride, const std::function<void(const Term&)>& body) {
        out.loop(
            lane, [&](const Term& i) { return isBelow(i, end); }, [&](const Term& i) { return i + stride; },
            end.most - 1, body);
    }

    void countedLoop(const std::function<void(const Term&)>& body) {
        const Term end = turns.empty() && dice.percent(75) ? count : Term(2 + dice.below(2));
        out.loop(
            0, [&](const Term& i) { return isBelow(i, end); }, [](const Term& i) { return i + 1; }, end.most - 1,
            [&](const Term& turn) {
                turns.push_back(turn);
                body(turn);
                turns.pop_back();
            });
    }

    void access() {
        switch (dice.below(8)) {
        case 0:
        case 1: return write(cell(indexToWrite()));
        case 2: {
            const Cell own = cell(indexToWrite());
            read(own);
            return write(own);
        }
        case 3: out.atomic(Step::AtomicAdd, cell(anyIndex()), 1); return;
        case 4: {
            const Term end = dice.percent(50) ? Term(size + dice.below(size)) : count * 3 % cells;
            return stridedLoop(end, slips() ? size - 1 : size, [&](const Term& i) { write(cell(i)); });
        }
        case 5: {
            const Term writer = slips() ? varyingTest() : isEqual(lane, uniformValue());
            return out.when(writer, [&] { write(cell(uniformValue())); });
        }
        default: return read(cell(anyIndex()));
        }
    }

    void guardedAccess() {
        const Term test = varyingTest();
        const Writer::Body body = [&] { access(); };
        out.when(test, body, slips() ? body : nullptr);
    }

    /// A reduction, a scan or a sorting network: a stride halves or doubles, and pairs cells.
    void tree() {
        const uint32_t kind = dice.below(4);
        const auto body = [&](const Term& stride) {
            const auto fold = [&](const Term& own, const Term& other) {
                read(cell(other));
                write(cell(own));
            };
            if (kind == 0) {
                out.when(isBelow(lane, slips() ? stride + 1 : stride), [&] { fold(lane, lane + stride); });
            } else if (kind == 1) {
                out.when(isEqual(lane % (slips() ? stride : stride * 2), 0), [&] { fold(lane, lane + stride); });
            } else if (kind == 2) {
                const Term partner = lane ^ stride;
                out.when(slips() ? varyingTest() : isBelow(lane, partner), [&] { fold(partner, lane); });
            } else {
                out.when(isBelow(stride, lane + 1), [&] { read(cell(atMost(lane - stride, size - 1))); });
                synchronize();
                write(cell(lane));
            }
            synchronize();
        };
        const bool halves = dice.percent(50);
        out.loop(
            halves ? size / 2 : 1, [&](const Term& i) { return halves ? isBelow(0, i) : isBelow(i, size); },
            [&](const Term& i) { return halves ? i / 2 : i * 2; }, size - 1, body);
    }

    /// Each turn writes one part and reads it after a barrier, while the quickest already write the next part.
    void doubleBuffer() {
        const bool toggles = dice.percent(50);
        const Writer::Variable side = out.declare("side", 0, 1);
        countedLoop([&](const Term& turn) {
            if (!toggles) out.assign(side, (slips() ? turn / dice.oneOf({2, 7}) : slips() ? turn % 3 : turn) % 2);
            write(cell(side * size + permutation()));
            synchronize();
            const Term sideToRead = slips() ? side ^ 1 : Term(side);
            read(cell(sideToRead * size + permutation()));
            const auto toggle = [&] { out.assign(side, side ^ 1); };
            if (toggles) slips() ? out.when(uniformTest(), toggle) : toggle();
        });
    }

    /// Invocations append to a list, at slots that an atomic counter hands out.
    void list() {
        if (dice.percent(60)) {
            out.when(isEqual(lane, 0), [&] { out.store(counter(0), 0); });
            synchronize();
        }
        const auto append = [&] {
            const uint32_t width = dice.oneOf({1, 1, 2});
            const Cell from = counter(slips() ? lane % 2 : Term(0));
            const Step::Kind kind = slips() && slips() ? Step::AtomicExchange : Step::AtomicAdd;
            const Term slot = out.atomic(kind, from, slips() ? (dice.percent(50) ? datum & 1 : Term(1)) : Term(width));
            const Term index = slips() ? (dice.percent(50) ? slot / 2 : slot + lane % 2) : slot;
            const auto fill = [&] {
                for (uint32_t word = 0; word < width; ++word) write(cell(atMost(index, cells - width) + word));
            };
            out.when(isBelow(slot, cells - width), fill);
            if (slips() && slips()) out.atomic(Step::AtomicAdd, from, UINT32_MAX);
        };
        for (uint32_t sites = 1 + dice.below(2); sites > 0; --sites)
            dice.percent(60) ? out.when(varyingTest(), append) : append();
        synchronize();
        out.when(isBelow(lane, out.load(counter(0))), [&] { read(cell(lane)); });
    }

    /// Indices travel through shared memory before they are used.
    void table() {
        const Term entry = slips() ? anyIndex() % size : permutation();
        out.store(cell(lane), entry);
        synchronize();
        if (slips()) {
            out.when(dice.percent(50) ? varyingTest() : uniformTest(), [&] { out.store(cell(lane), 0); });
            synchronize();
        }
        write(cell(out.load(cell(permutation())) % size + size));
    }

    void subgroupSlices() {
        const auto builtIn = [&](const char* name, const Term& meaning) {
            return Term(name, meaning.evaluate, size - 1, meaning.inputsUsed);
        };
        const Term width = Term::ofRegister("gl_SubgroupSize", SubgroupSize, 128);
        const Term subgroup = builtIn("gl_SubgroupID", lane / width);
        const Term within = builtIn("gl_SubgroupInvocationID", lane % width);
        if (dice.percent(30)) {
            const Term first = dice.percent(50) ? isEqual(within, 0) : builtIn("(subgroupElect())", isEqual(within, 0));
            const Term slot = slips() ? lane / dice.oneOf({4, 8, 32}) : subgroup;
            return out.when(slips() ? isBelow(within, 2) : first, [&] { write(cell(slot)); });
        }
        const Term start = atMost(subgroup * width, size - 4);
        write(cell(atMost(start + within, size - 1)));
        synchronize(Step::SubgroupBarrier);
        read(cell(slips() ? lane ^ dice.oneOf({2, 4, 8, 32}) : start + (within ^ (1 + dice.below(3)))));
    }

    void idiom() {
        const uint32_t roll = dice.below(nesting < 2 ? 100 : 50);
        const auto inner = [&] { sequence(1 + dice.below(2)); };
        ++nesting;
        if (roll < 30) {
            access();
        } else if (roll < 42) {
            guardedAccess();
        } else if (roll < 50) {
            subgroupSlices();
        } else if (roll < 58) {
            tree();
        } else if (roll < 66) {
            doubleBuffer();
        } else if (roll < 74) {
            list();
        } else if (roll < 79) {
            table();
        } else if (roll < 86) {
            const Term test = uniformTest();
            out.when(test, inner, dice.percent(40) ? Writer::Body(inner) : nullptr);
        } else {
            countedLoop([&](const Term&) { sequence(2); });
        }
        --nesting;
    }

    void sequence(uint32_t length) {
        for (uint32_t i = 0; i < length; ++i) {
            idiom();
            synchronize();
        }
    }

    Dice dice;
    Writer out;
    const uint32_t size = dice.oneOf({4, 8, 8, 8, 8, 12, 16, 16, 16, 64});
    const uint32_t rows = dice.oneOf({1, 1, 1, 2});
    const uint32_t cells = 2 * size;
    const uint32_t shape = dice.oneOf({0, 0, 0, 0, 1, 2});
    const uint32_t slipPercent = dice.oneOf({4, 10, 20});

    const Term lane = Term::ofRegister("lane", Lane, size - 1);
    const Term group = Term::ofRegister("group", Group);
    const Term count = Term::ofRegister("count", Count);
    const Term mode = Term::ofRegister("mode", Mode);
    const Term datum = Term::ofRegister("datum", Datum);
    const Writer::Variable sum{Term::ofRegister("sum", Sum), Sum};

    std::vector<Term> turns; ///< The counters of the loops around this point that all invocations run alike.
    uint32_t nesting = 0;
};

} // namespace

Kernel generateKernel(uint64_t seed) { return KernelGenerator(seed).generate(); }

} // namespace muster::race_oracle
