#include "passes/check/barriers/local_ids.hpp"

#include "ir/call_graph.hpp"
#include "passes/check/barriers/gathers.hpp"
#include "passes/check/barriers/id_table.hpp"

namespace muster::analysis {

constexpr uint64_t mostLocalIds = 1024;

/// Those on which all agree in every turn.
static std::vector<Id> agreedConditionsOf(IdTable& table, const IdTable::Turn& turn) {
    // Where all start alike, the uniformity analysis has the answer already.
    if (!turn.usesIds) return {};
    std::vector<Id> agreed = turn.conditions;
    const bool ends = table.run(turn, [&](bool) {
        std::erase_if(agreed, [&](Id condition) { return !areAllEqual(table.columnOf(condition)); });
        return !agreed.empty();
    });
    return ends ? agreed : std::vector<Id>();
}

CommonValues valuesCommonToLocalIds(const Module& module, Id entryPoint, uint32_t subgroupSize) {
    const Workgroup workgroup(module, entryPoint);
    CommonValues common;
    if (workgroup.invocations() == 0 || workgroup.invocations() > mostLocalIds) return common;
    const Cfg cfg(module, entryFunction(module, entryPoint));
    Gathers gathers(module, cfg, workgroup);
    const auto tryEach = [&](uint32_t subgroups) {
        IdTable table(module, cfg, workgroup, subgroups);
        for (const auto& [value, bits] : table.common) common.constants.push_back({value, bits});
        for (uint32_t loop = 0; loop < cfg.size(); ++loop) {
            if (!cfg[loop].isLoopHeader() || !cfg[loop].reachable) continue;
            const IdTable::Turn turn = table.turnOf(loop);
            for (const Id condition : agreedConditionsOf(table, turn)) common.uniform.push_back(condition);
            for (const Id total : gathers.totalsOf(loop, table, turn)) common.uniform.push_back(total);
        }
    };
    tryEach(0);
    // What comes from constants alone is in both tables, and may be replaced only once.
    if (common.constants.empty() && subgroupSize != 0 && workgroup.invocations() % subgroupSize == 0)
        tryEach(subgroupSize);
    return common;
}

} // namespace muster::analysis
