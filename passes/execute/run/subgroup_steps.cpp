// The steps in which lanes exchange values.
#include "ir/types.hpp"
#include "passes/execute/arithmetic/floats.hpp"
#include "passes/execute/run/workgroup.hpp"

#include <algorithm>

namespace muster::execute {
namespace {

using Members = std::span<const uint16_t>;

/// A whole cooperative matrix, row after row.
struct GatheredMatrix {
    std::vector<double> floats;
    std::vector<int64_t> integers;
    std::vector<Taint> taints;
};

uint64_t integerProduct(const MatrixProduct& shape, const std::array<GatheredMatrix, 3>& operands, size_t row,
                        size_t column) {
    const auto& [a, b, c] = operands;
    uint64_t sum = 0;
    for (size_t k = 0; k < shape.depth; ++k)
        sum += static_cast<uint64_t>(a.integers[row * shape.depth + k]) *
               static_cast<uint64_t>(b.integers[k * shape.columns + column]);
    const uint64_t mask = widthMask(shape.widths[3]);
    const Helper saturating = shape.isSigned[3] ? Helper::SignedSaturatingAdd : Helper::UnsignedSaturatingAdd;
    const auto width = static_cast<uint8_t>(shape.widths[3]);
    applyOnce(findIntegerOperation(shape.saturates ? Opcode(saturating) : Opcode(OpIAdd)).kernel, {width, width},
              {sum & mask, static_cast<uint64_t>(c.integers[row * shape.columns + column]) & mask, 0, 0}, sum);
    return sum;
}

uint64_t floatProduct(const MatrixProduct& shape, const std::array<GatheredMatrix, 3>& operands, size_t row,
                      size_t column) {
    const auto& [a, b, c] = operands;
    double sum = c.floats[row * shape.columns + column];
    for (size_t k = 0; k < shape.depth; ++k)
        sum += a.floats[row * shape.depth + k] * b.floats[k * shape.columns + column];
    const auto encoding = shape.encodings[3];
    return encoding ? encodeSmallFloat(sum, smallFloatOf(*encoding)) : encodeFloat(sum, shape.widths[3]);
}

} // namespace

void Workgroup::scan(const Step& step) {
    const uint64_t* values = registers.read(step.in[0]);
    uint64_t* results = registers.write(step.result);
    active.forEachGroup(step.detail, [&](Members members) {
        uint64_t total = registers.get(step.in[1], 0);
        Taint taint = 0;
        const auto give = [&](uint32_t lane) {
            results[lane] = total;
            taintLater(lane, taint);
        };
        for (const uint32_t lane : members) {
            if (step.action == Action::ExclusiveScan) give(lane);
            // Starting from the identity would turn a sum of -0 into 0.
            if (lane == members.front())
                total = values[lane];
            else
                applyOnce(step.kernel, step.format, {total, values[lane], 0, 0}, total);
            taint = faults.join(taint, registers.taintOf(step.in[0], lane));
            if (step.action == Action::InclusiveScan) give(lane);
        }
        if (step.action == Action::Reduce) std::ranges::for_each(members, give);
    });
    applyTaints(step.result);
}

void Workgroup::shuffle(const Step& step) {
    const uint64_t* values = registers.read(step.in[0]);
    uint64_t* results = registers.write(step.result);
    active.forEachGroup(code.subgroupSize, [&](Members members) {
        const uint32_t first = members.front() & ~(code.subgroupSize - 1);
        for (const uint32_t lane : members) {
            const uint64_t wanted =
                step.action == Action::Shuffle ? registers.get(step.in[1], lane) : members.front() - first;
            const uint32_t source = first + static_cast<uint32_t>(wanted);
            const bool isThere = wanted < code.subgroupSize && active.set.contains(source);
            results[lane] = isThere ? values[source] : 0;
            taintLater(lane, faults.join(registers.taintOf(step.in[1], lane),
                                         isThere ? registers.taintOf(step.in[0], source) : undefined(step, lane)));
        }
    });
    applyTaints(step.result);
}

void Workgroup::ballot(const Step& step) {
    const uint64_t* votes = registers.read(step.in[0]);
    for (uint32_t word = 0; word < step.count; ++word) {
        if (32 * word >= code.subgroupSize) {
            registers.setUniform(step.result + word, 0);
            continue;
        }
        uint64_t* results = registers.write(step.result + word);
        active.forEachGroup(code.subgroupSize, [&](Members members) {
            uint64_t bits = 0;
            Taint taint = 0;
            for (const uint32_t lane : members) {
                if (lane % code.subgroupSize / 32 != word) continue;
                bits |= (votes[lane] & 1) << (lane % code.subgroupSize % 32);
                taint = faults.join(taint, registers.taintOf(step.in[0], lane));
            }
            for (const uint32_t lane : members) {
                results[lane] = bits;
                taintLater(lane, taint);
            }
        });
        applyTaints(step.result + word);
    }
}

void Workgroup::multiplyMatrices(const Step& step) {
    const MatrixProduct& shape = code.products[step.detail];
    const size_t sizes[] = {size_t{shape.rows} * shape.depth, size_t{shape.depth} * shape.columns,
                            size_t{shape.rows} * shape.columns};
    constexpr size_t maxElements = 1 << 20;
    if (*std::ranges::max_element(sizes) > maxElements) throw Halt{Ending::OutOfMemory};
    std::array<GatheredMatrix, 3> operands;
    active.forEachGroup(std::bit_ceil(shape.holders), [&](Members members) {
        const uint32_t first = members.front() / shape.holders * shape.holders;
        run.spend(sizes[0] + sizes[1] + sizes[2]);
        bool isTainted = false;
        for (size_t k = 0; k < operands.size(); ++k) {
            operands[k] = {};
            for (size_t element = 0; element < sizes[k]; ++element) {
                const uint32_t lane = first + static_cast<uint32_t>(element % shape.holders);
                const Slot slot = step.in[k] + static_cast<Slot>(element / shape.holders);
                const bool isThere = active.set.contains(lane);
                const uint64_t bits = isThere ? registers.get(slot, lane) : 0;
                if (const auto encoding = shape.encodings[k])
                    operands[k].floats.push_back(decodeSmallFloat(bits, smallFloatOf(*encoding)));
                else if (shape.isFloat)
                    operands[k].floats.push_back(decodeFloat(bits, shape.widths[k]));
                else
                    operands[k].integers.push_back(shape.isSigned[k] ? signExtend(bits, shape.widths[k])
                                                                     : static_cast<int64_t>(bits));
                operands[k].taints.push_back(isThere ? registers.taintOf(slot, lane)
                                                     : undefined(step, members.front()));
                isTainted |= operands[k].taints.back() != 0;
            }
        }
        for (const uint32_t lane : members) {
            for (uint32_t i = 0; i < step.count; ++i) {
                const size_t element = std::min(size_t{i} * shape.holders + lane - first, sizes[2] - 1);
                const size_t row = element / shape.columns, column = element % shape.columns;
                Taint taint = operands[2].taints[element];
                for (size_t k = 0; isTainted && taint == 0 && k < shape.depth; ++k)
                    taint = faults.join(operands[0].taints[row * shape.depth + k],
                                        operands[1].taints[k * shape.columns + column]);
                registers.set(step.result + i, lane,
                              (shape.isFloat ? floatProduct : integerProduct)(shape, operands, row, column), taint);
            }
        }
    });
}

} // namespace muster::execute
