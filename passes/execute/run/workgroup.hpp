#pragma once

#include "passes/execute/run/digest.hpp"
#include "passes/execute/run/race_detector.hpp"
#include "passes/execute/run/registers.hpp"
#include "passes/execute/run/sampling.hpp"

#include <unordered_map>
#include <vector>

namespace muster::execute {

/// What the workgroups of one run have in common.
struct RunState {
    RunState(const Code& source, const Dispatch& bound, Foresight& ahead)
        : code(source), dispatch(bound), foresight(ahead), memory(source, bound),
          faults(source, bound.disturbance ? bound.disturbance->load : Id::None),
          isObserved(bound.trace || bound.disturbance), reached(source.blocks.size()) {}

    Size3 workgroupId(uint32_t ordinal) const;
    /// Throws `Halt` past the limit.
    void spend(uint64_t cost) {
        if (cost > stepLimit - steps) throw Halt{Ending::OutOfSteps};
        steps += cost;
    }

    const Code& code;
    const Dispatch& dispatch;
    Foresight& foresight;
    DeviceMemory memory;
    FaultLog faults;
    bool isObserved;              ///< Each access goes through `Workgroup::observe`.
    std::vector<uint8_t> reached; ///< By block.
    uint64_t steps = 0;
    uint64_t stepLimit = 0;
    Outcome::Writes writes;
    uint32_t suspectBranches = 0;
};

/// Runs one workgroup after another. Each of the files `*_steps.cpp` has one family of steps.
class Workgroup {
public:
    explicit Workgroup(RunState& shared);
    void start(uint32_t ordinal);
    /// Runs until it has finished, which gives true, or until it waits for other workgroups.
    bool resume();
    /// Reports the loop in which it ran out of steps, if there is one.
    void blameLoop();
    size_t bytes() const;
    /// While it waits: all of its own on which the rest of its run depends.
    void addStateTo(Digest& digest) const;

private:
    /// Lanes that will go on at the start of a block.
    struct Group {
        uint32_t block;
        LaneSet lanes;
    };
    /// The latest time that an edge was taken while the workgroup was split, or that split it.
    struct Departure {
        uint32_t block;
        uint64_t time;
        LaneSet lanes;
    };
    struct Location {
        const View* view = nullptr;
        Storage* storage = nullptr;
        uint64_t offset = 0;
    };

    // scheduler.cpp
    void setBuiltIns();
    bool pickGroup();
    void activate(const LaneSet& lanes);
    bool runBlock();
    uint32_t edgeFor(const Step& step, uint64_t selector) const;
    void splitLanes(const Step& step, const uint64_t* selectors);
    void disturbBranch(const Step& step);
    uint32_t follow(uint32_t edge);
    void wait(uint32_t target);
    void passBarrier(const Step& step);
    void reportParting(const Step& step);

    // value_steps.cpp
    void execute(const Step& step);
    void compute(const Step& step);
    void spreadTaints(const Step& step);
    void noteUndefinedResults(const Step& step);
    void index(const Step& step);
    uint64_t indexOnce(const Step& step, const Indexing& indexing, uint32_t lane, uint64_t pointer, int64_t number);
    void moveLocal(const Step& step);
    void expectUniform(const Step& step);
    void ask(const Step& step, uint32_t request);
    void consume(const Step& step, Slot slot, Use use);
    Stamp stampOf(const Step& step, uint32_t lane) const;
    Question questionOf(const Step& step, Question::Kind kind, Id type, const View& view) const;
    void taintLater(uint32_t lane, Taint taint) {
        if (taint != 0) pendingTaints.emplace_back(lane, taint);
    }
    void applyTaints(Slot slot);
    Taint undefined(const Step& step, uint32_t lane);

    // memory_steps.cpp
    void beginAccess(const Step& step);
    Location locate(const Step& step, uint32_t lane, uint64_t pointer, const Field& field);
    void open(uint64_t pointer, bool isAddress);
    const View& boundView(uint64_t pointer);
    uint64_t readScalar(const Step& step, const Location& location, const Field& field);
    Taint noteRead(const Step& step, const Access& access);
    void noteWrite(const Step& step, const Access& access, bool isEqual, Taint value);
    void observe(const Step& step, const Access& access) const;
    void sendSignal(const Step& step, const Access& access, bool continues);
    void observeSignal(const Step& step, const Access& access);
    bool openForAll(const Step& step, const Field& field);
    void loadFromOpened(const Step& step, const Field& field, Slot result);
    void storeInOpened(const Step& step, const Field& field, Slot value);
    void storeOnce(const Step& step, const Location& to, const Field& field, Slot value, uint32_t lane);
    void load(const Step& step);
    void store(const Step& step);
    void atomic(const Step& step);
    void arrayLength(const Step& step);

    // subgroup_steps.cpp
    void scan(const Step& step);
    void shuffle(const Step& step);
    void ballot(const Step& step);
    void multiplyMatrices(const Step& step);

    // image_steps.cpp
    int64_t integerAt(Slot slot, uint32_t lane) const { return static_cast<int32_t>(registers.get(slot, lane)); }
    Location locateTexel(const Step& step, uint32_t lane);
    void consumeImageOperands(const Step& step);
    void readTexel(const Step& step);
    void writeTexel(const Step& step);
    void pointToTexel(const Step& step);
    void measureImage(const Step& step);
    void sample(const Step& step);
    SampleRequest sampleRequestOf(const ImageUse& use, uint32_t lane) const;

    RunState& run;
    const Code& code;
    FaultLog& faults;
    ActiveLanes active;
    Registers registers;
    Ordering ordering;
    RaceDetector races;
    Arena shadowArena;
    std::vector<std::vector<std::byte>> areaBytes;
    std::vector<Storage> areas;

    Size3 workgroupId{};
    uint32_t firstThread = 0;
    uint32_t block = 0;
    std::vector<uint32_t> turns; ///< Of each loop.
    std::vector<Group> waiting;  ///< The lowest block is last.
    LaneSet everyone, unfinished;
    LaneSet yielding;  ///< Subgroups that let the others run.
    LaneSet atBarrier; ///< Subgroups that wait for those.
    bool hasRunBefore = false;
    bool isPolling = false;
    bool isSkewed = false; ///< Some subgroups have got ahead of others since the last barrier.
    std::unordered_map<uint32_t, Departure> departures; ///< By edge.
    uint64_t time = 0;

    std::vector<std::pair<uint32_t, Taint>> pendingTaints;
    Location opened; ///< The start of the view that was used last.
    uint64_t openedRegion = UINT64_MAX;
};

/// What an index that is out of bounds makes of a pointer. Accesses through it are dropped.
constexpr uint64_t spoiledPointer = UINT64_MAX;

} // namespace muster::execute
