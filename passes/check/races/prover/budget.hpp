#pragma once

#include <cstdint>

namespace muster::races {

/// Thrown when a proof can't go on. The verdict is then "unproved", with this reason.
struct GaveUp {
    const char* reason;
};

/// Work is counted in steps and never in seconds, so that a verdict is the same on every machine.
class Budget {
public:
    explicit Budget(uint64_t& steps) : left(steps) {}

    void spend(uint64_t steps) {
        if (steps > left) throw GaveUp{"the proof ran past its budget of steps"};
        left -= steps;
    }

private:
    uint64_t& left;
};

} // namespace muster::races
