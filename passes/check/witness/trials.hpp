// Runs a kernel on the executor with made-up, ordinary inputs: small counts, a few workgroups, no id that wraps.
#pragma once

#include "passes/check/witness/provenance.hpp"
#include "passes/execute/execute.hpp"

#include <muster/diagnostic.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

namespace muster::races {

/// One scalar that the host sets: its kind, variable, descriptor, offset and component.
using InputKey = std::tuple<execute::Question::Kind, Id, uint32_t, uint64_t, uint32_t>;

struct Inputs {
    /// How the counts are made up that `chosen` doesn't have. The data differs with it too.
    enum class Style : uint8_t {
        Whole,  ///< Different multiples of the workgroup's size: every invocation has work, and loops go round.
        Small,  ///< A few: loops end soon, so a run gets to the end.
        Ragged, ///< The last workgroup is partly filled.
        Ones,
        Zeros,
        Wild, ///< Small counts, with data at the extremes of its type, NaN included. `explore` leaves it out.
    };
    Style style = Style::Whole;
    std::map<InputKey, uint64_t> chosen{};
    bool listsData = false; ///< `Trial::reads` gets the made-up data too.

    bool operator==(const Inputs&) const = default;
};

struct Trial {
    struct Read {
        execute::Question question;
        uint64_t bits;
    };
    Inputs inputs;
    execute::Outcome outcome;
    std::map<InputKey, Read> reads; ///< Those of the host's inputs that the run asked for.
    execute::Size3 lastWorkgroup{};
};

/// What is left for all the runs of an entry point, in the executor's steps.
struct StepAllowance {
    uint64_t left = 0;
    uint64_t mostPerRun = 0;
    /// Apart from the rest, so that a search which has used up its steps still tells harm from none.
    uint64_t leftToDisturb = 100'000'000;
};

class Trials {
public:
    /// Throws `Refusal` if the executor can't run the kernel.
    Trials(const Kernel& source, const Provenance& origins, const Setting& chosen, StepAllowance& steps);

    bool usesSubgroups() const { return program.usesSubgroups(); }
    std::vector<uint32_t> pathTo(Id variable, uint64_t offset) const { return program.pathTo(variable, offset); }
    bool hasSteps() const { return allowance.left != 0; }
    bool hasStepsToDisturb() const { return allowance.leftToDisturb != 0; }
    /// `only` names workgroups; by default the first runs, and its neighbour along each axis of the dispatch. A
    /// run with a trace looks for no races.
    Trial run(const Inputs& inputs, std::vector<execute::Size3> only = {},
              std::function<void(const execute::TraceEntry&)> trace = {});

    execute::Outcome runDisturbed(const Inputs& inputs, const execute::Disturbance& disturbance);

    /// What `explore` should look at next.
    struct Wish {
        bool wantsMoreStyles = false;
        std::vector<Id> conditions{}; ///< It changes the inputs behind these, one at a time.
        bool keepsCountersCleared = false;
    };
    /// Runs each style, and then variations of the runs that reached new blocks, until `judge` wishes for no more.
    void explore(const std::function<Wish(const Trial&)>& judge);
    /// Whether any run has.
    bool hasReached(uint32_t block) const { return reached[block]; }

    /// Those of a run's inputs that these values depend on.
    std::vector<InputKey> inputsBehind(const Trial& trial, std::vector<Id> values) const;
    /// The same by name, with their values.
    std::vector<Witness::Input> describeInputs(const Trial& trial, std::vector<Id> values, size_t most = 6) const;
    /// A run again, as far as one of its workgroups, with all that it reads. That costs the allowance nothing.
    Trial runListingData(const Trial& trial, const execute::Size3& workgroup);

    const Kernel& kernel;
    const Provenance& provenance;
    const Setting setting;

private:
    Trial runDispatch(const Inputs& inputs, execute::Dispatch dispatch, uint64_t& steps);
    uint64_t makeUp(const execute::Question& question, Trial& trial) const;
    Inputs meetEqualities(const Trial& seed, Id condition) const;
    bool noteReached(const Trial& trial);
    std::vector<uint64_t> valuesToTry(const std::vector<Id>& conditions) const;

    StepAllowance& allowance;
    execute::Program program;
    std::vector<bool> reached;
};

} // namespace muster::races
