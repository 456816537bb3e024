#include "passes/transform/link/pick_entry_point.hpp"

#include "ir/call_graph.hpp"
#include "ir/module_views.hpp"
#include "ir/stage_rules.hpp"

#include <set>
#include <vector>

namespace muster {

bool pickEntryPoint(Module& module, std::string_view name, Stage stage) {
    std::set<Id> keptFunctions;
    std::vector<Id> others;
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        if (entryName(module, entryPoint) == name &&
            (stage == Stage::Unknown || stageOfEntry(module, entryPoint) == stage))
            keptFunctions.insert(entryFunction(module, entryPoint));
        else
            others.push_back(entryPoint);
    }
    if (keptFunctions.empty() || others.empty()) return false;
    for (const Id mode : module.children(Id::ExecutionModes))
        if (!keptFunctions.contains(view::ExecutionMode{module, mode}.function())) others.push_back(mode);
    for (const Id inst : others) module.erase(inst);
    return true;
}

} // namespace muster
