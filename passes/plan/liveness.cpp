#include "passes/plan/liveness.hpp"

#include <bit>
#include <numeric>

namespace muster::plan {
namespace {

/// Follows 64 neighbouring values at a time, over just the blocks between their first definition and their last use.
/// In SSA on a reducible graph that takes no iteration: one sweep backwards over the forward edges, then whatever is
/// live into a loop's header is live all round that loop.
class Liveness {
public:
    explicit Liveness(FunctionPlan& function)
        : plan(function), changes(function.operations.size()), enteringBytes(function.blocks.size()),
          liveIn(function.blocks.size()), liveOut(function.blocks.size()), defined(function.blocks.size()),
          reach(function.blocks.size()) {}

    void run() {
        collectUses();
        findReach();
        for (uint32_t value = 0; value < plan.values.size(); ++value) {
            if (usesOf(value).empty()) continue;
            const Value& each = plan.values[value];
            if (each.producer != none) changes[each.producer] += each.bytes;
            if (each.producer != none && !each.isOutput)
                changes[usesOf(value).back().at] -= each.bytes;
            else
                crossing.push_back(value);
        }
        followBatches([&](uint32_t first, uint32_t last) { addUp(first, last); });
        for (uint32_t block = 0; block < plan.blocks.size(); ++block) {
            int64_t bytes = enteringBytes[block];
            const Span operations = plan.blocks[block].operations;
            for (uint32_t at = operations.first; at < operations.end(); ++at) {
                plan.operations[at].liveBytes = static_cast<uint64_t>(bytes += changes[at]);
                if (plan.operations[at].liveBytes > plan.operations[plan.peak].liveBytes) plan.peak = at;
            }
        }
        listLiveAt(plan.peak);
    }

private:
    struct Need {
        uint32_t at;
        bool byPhi;
        auto operator<=>(const Need&) const = default;
    };

    std::span<Need> usesOf(uint32_t value) {
        return {needs.data() + needStart[value], needs.data() + needStart[value + 1]};
    }
    bool isParameter(uint32_t value) const { return value - plan.parameters.first < plan.parameters.count; }
    uint32_t blockAt(uint32_t operation) const { return operation == none ? 0 : plan.operations[operation].block; }

    template <class Visit>
    void forEachNeed(Visit&& visit) const {
        for (uint32_t at = 0; at < plan.operations.size(); ++at) {
            if (plan.operations[at].hints.dead) continue;
            for (const Use& use : plan.operations[at].operands.in(plan.uses)) {
                const Value& value = plan.values[use.value];
                if (value.bytes != 0 && value.constness == Constness::NotConstant &&
                    (value.producer != none || isParameter(use.value)))
                    visit(use.value, Need{use.at, use.at != at});
            }
        }
    }

    void collectUses() {
        needStart.assign(plan.values.size() + 2, 0);
        forEachNeed([&](uint32_t value, Need) { ++needStart[value + 2]; });
        std::partial_sum(needStart.begin(), needStart.end(), needStart.begin());
        needs.resize(needStart.back());
        forEachNeed([&](uint32_t value, Need need) { needs[needStart[value + 1]++] = need; });
        for (uint32_t value = 0; value < plan.values.size(); ++value)
            std::sort(usesOf(value).begin(), usesOf(value).end());
    }

    /// For each block, the last one of the outermost loop that it is in.
    void findReach() {
        std::iota(reach.begin(), reach.end(), 0);
        for (uint32_t block = 0; block < reach.size(); ++block)
            for (const uint32_t target : plan.blocks[block].successors.in(plan.lists))
                if (target <= block) reach[target] = block;
        for (uint32_t block = 1; block < reach.size(); ++block) reach[block] = std::max(reach[block], reach[block - 1]);
    }

    /// Calls `visit(first block, last block)` with each batch's masks in place.
    template <class Visit>
    void followBatches(Visit&& visit) {
        for (size_t start = 0; start < crossing.size(); start += 64) {
            batch = std::span(crossing).subspan(start, std::min<size_t>(64, crossing.size() - start));
            const auto [first, last] = followBatch();
            visit(first, last);
            for (auto* masks : {&liveIn, &liveOut, &defined})
                std::fill(masks->begin() + first, masks->begin() + last + 1, 0);
        }
    }

    std::pair<uint32_t, uint32_t> followBatch() {
        uint32_t first = none;
        uint32_t last = 0;
        for (size_t i = 0; i < batch.size(); ++i) {
            const uint64_t bit = uint64_t{1} << i;
            const uint32_t producer = plan.values[batch[i]].producer;
            if (producer != none) defined[blockAt(producer)] |= bit;
            first = std::min(first, blockAt(producer));
            for (const Need need : usesOf(batch[i])) {
                (need.byPhi ? liveOut : liveIn)[blockAt(need.at)] |= bit;
                last = std::max(last, reach[blockAt(need.at)]);
            }
        }
        for (uint32_t block = last + 1; block-- > first;) {
            for (const uint32_t target : plan.blocks[block].successors.in(plan.lists))
                if (target > block) liveOut[block] |= liveIn[target];
            liveIn[block] = (liveIn[block] | liveOut[block]) & ~defined[block];
        }
        for (uint32_t block = first; block <= last; ++block) {
            const Block& each = plan.blocks[block];
            if (each.outerLoop != none) liveIn[block] |= liveIn[each.outerLoop];
            if (each.loop == none) continue;
            liveIn[block] |= liveIn[each.loop];
            liveOut[block] |= liveIn[each.loop];
        }
        return {first, last};
    }

    void listLiveAt(uint32_t at) {
        const uint32_t block = blockAt(at);
        const size_t start = plan.lists.size();
        const auto consider = [&](uint32_t value, bool entersBlock, bool leavesBlock) {
            const uint32_t producer = plan.values[value].producer;
            const auto isLater = [&](Need need) { return need.at > at && blockAt(need.at) == block; };
            if ((entersBlock || (producer <= at && blockAt(producer) == block)) &&
                (leavesBlock || std::any_of(usesOf(value).begin(), usesOf(value).end(), isLater)))
                plan.lists.push_back(value);
        };
        followBatches([&](uint32_t, uint32_t) {
            for (size_t i = 0; i < batch.size(); ++i)
                consider(batch[i], (liveIn[block] >> i & 1) != 0, (liveOut[block] >> i & 1) != 0);
        });
        for (uint32_t value = plan.blocks[block].values.first; value < plan.blocks[block].values.end(); ++value)
            if (!plan.values[value].isOutput) consider(value, false, false);
        std::sort(plan.lists.begin() + static_cast<ptrdiff_t>(start), plan.lists.end(), [&](uint32_t a, uint32_t b) {
            return std::pair(plan.values[b].bytes, a) < std::pair(plan.values[a].bytes, b);
        });
        plan.liveAtPeak = Span::since(start, plan.lists);
    }

    void addUp(uint32_t first, uint32_t last) {
        std::vector<std::pair<int64_t, uint64_t>> masksBySize;
        for (size_t i = 0; i < batch.size(); ++i) {
            const int64_t bytes = plan.values[batch[i]].bytes;
            auto same =
                std::find_if(masksBySize.begin(), masksBySize.end(), [&](auto each) { return each.first == bytes; });
            (same != masksBySize.end() ? *same : masksBySize.emplace_back(bytes, 0)).second |= uint64_t{1} << i;
            const std::span<Need> uses = usesOf(batch[i]);
            for (size_t use = 0; use < uses.size(); ++use) {
                const uint32_t block = blockAt(uses[use].at);
                const bool isLastInBlock = use + 1 == uses.size() || blockAt(uses[use + 1].at) != block;
                if (isLastInBlock && (liveOut[block] >> i & 1) == 0) changes[uses[use].at] -= bytes;
            }
        }
        for (uint32_t block = first; block <= last; ++block)
            for (const auto& [bytes, mask] : masksBySize)
                enteringBytes[block] += bytes * std::popcount(liveIn[block] & mask);
    }

    FunctionPlan& plan;
    std::vector<Need> needs; ///< By value, then position.
    std::vector<uint32_t> needStart;
    std::vector<int64_t> changes; ///< By operation.
    std::vector<int64_t> enteringBytes;
    std::vector<uint32_t> crossing; ///< The values that are live across a block's edge.
    std::span<const uint32_t> batch;
    std::vector<uint64_t> liveIn, liveOut, defined; ///< By block, a bit for each value of the batch.
    std::vector<uint32_t> reach;
};

} // namespace

void measureLiveness(FunctionPlan& plan) { Liveness(plan).run(); }

} // namespace muster::plan
