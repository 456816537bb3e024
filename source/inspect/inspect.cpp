#include "inspect/inspect.hpp"

#include "inspect/subject.hpp"
#include "pipeline/observe.hpp"

#include "passes/transform/fold/find_known_constants.hpp"

namespace muster::inspection {

Result inspect(const Source& input, const Options& options, const Request& request, std::string& output) {
    std::vector<CallNode> calls;
    const auto show = [&](Module& module, const Result& checked, PassRunner& runner) {
        plan::Plan plan;
        runner.step("plan", [&] {
            plan = plan::makePlan(module, findKnownConstants(module), {request.foldingBudget, options.assumptions});
        });
        runner.step("show", [&] {
            const Subject subject(input, module, plan, calls, checked);
            output = request.view == View::Json   ? jsonView(subject, request.showsAll)
                     : request.view == View::Html ? htmlView(subject, options.assumptions)
                                                  : textView(subject, request.showsAll);
        });
    };
    return observe(input, options, {[&](const Module& module) { calls = callNodes(module); }, show});
}

} // namespace muster::inspection
