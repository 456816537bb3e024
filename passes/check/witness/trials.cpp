#include "passes/check/witness/trials.hpp"

#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/uniformity/assume_uniform.hpp"
#include "passes/check/faults/describe.hpp"
#include "passes/execute/scalar_evaluation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <set>
#include <utility>

namespace muster::races {
namespace {

constexpr uint64_t largestOrdinary = 4096;

using execute::Question;
using Style = Inputs::Style;

/// Setting a run up costs about this much, however short it is.
constexpr uint64_t stepsToStart = 300'000;

execute::Program translate(const Kernel& kernel, const Setting& setting) {
    IdSet asserted;
    kernel.module.forEachInstruction(kernel.function, [&](Id inst) {
        if (assertedValue(kernel.module, inst) != Id::None) asserted.insert(inst);
    });
    execute::Setup setup{
        .entryPoint = kernel.entryPoint, .subgroupSize = setting.subgroupSize, .uniformValues = &asserted};
    for (const auto& [id, bits] : setting.constants) setup.specializations.push_back({id, bits});
    return {kernel.module, setup};
}

/// The first, and its neighbour along each axis of the dispatch.
std::vector<execute::Size3> usualWorkgroups(const Kernel& kernel) {
    std::vector<execute::Size3> groups{{0, 0, 0}};
    for (uint32_t axis = 0; axis < 3; ++axis)
        if ((kernel.dispatchAxes >> axis & 1) != 0) groups.emplace_back(execute::Size3{})[axis] = 1;
    return groups;
}

InputKey keyOf(const Question& question) {
    return {question.kind, question.variable, question.element, question.offset, question.component};
}

uint64_t scramble(const Question& question, Style style) {
    uint64_t bits = question.offset * 0x9E3779B97F4A7C15 + indexOf(question.variable) * uint64_t{0xC2B2AE3D27D4EB4F} +
                    (question.element * 8 + question.component) * uint64_t{0x165667B19E3779F9} +
                    static_cast<uint64_t>(style);
    for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 31) * 0xD6E8FEB86659FD93;
    return bits >> 32;
}

/// `number` in that type. Floats that aren't IEEE's get bits that are an ordinary positive number in each of them.
uint64_t bitsOf(const Module& module, Id type, double number) {
    const view::FloatType real{module, type};
    if (!real) return module.op(type) == OpTypeBool ? number != 0 : static_cast<uint64_t>(number);
    if (real.isIeee()) return floatBits(number, real.width()).value_or(0);
    return (0x38 + static_cast<uint64_t>(number * number * 7) % 7) << (real.width() - 8);
}

double countIn(Style style, uint64_t random, uint32_t unit) {
    switch (style) {
    case Style::Whole: return static_cast<double>(unit * (2 + random % 4));
    case Style::Small:
    case Style::Wild: return static_cast<double>(2 + random % 3);
    case Style::Ragged: return static_cast<double>((unit >> 1) + 5 + 2 * (random % 2));
    case Style::Ones: return 1;
    default: return 0;
    }
}

double datumIn(Style style, uint64_t random, bool isFloat) {
    const double fraction = static_cast<double>(1 + random % 1021) / 1024;
    switch (style) {
    case Style::Whole: return isFloat ? fraction : static_cast<double>(1 + random % 61);
    case Style::Small: return isFloat ? 2 * fraction - 1 : static_cast<double>(random % 4);
    case Style::Ragged: return isFloat ? 400 * fraction - 100 : static_cast<double>(random % 1021);
    case Style::Ones: return isFloat ? 4 * fraction : static_cast<double>(random % 2);
    default: return random % 3 == 0 ? 1 : 0;
    }
}

uint64_t wildBits(const Module& module, Id type, uint64_t random) {
    const uint64_t ones = widthMask(bitWidth(module, type));
    // As floats, these are two NaNs, a huge number of either sign, and 0.
    return std::array<uint64_t, 6>{ones, ones >> 1, ones / 16 * 7, ones / 16 * 15, 0, 1}[random % 6];
}

/// Whether two instructions may read the same input. The executor asks only for the one that comes first.
bool mayReadSame(const Module& module, Id a, Id b) {
    const view::Load first{module, a};
    const view::Load second{module, b};
    if (!first || !second)
        return module.op(a) == module.op(b) || (view::ImageQuery{module, a} && view::ImageQuery{module, b});
    const analysis::AccessPath x(module, first.pointer());
    const analysis::AccessPath y(module, second.pointer());
    if (x.base != y.base && (isVariable(module.op(x.base)) || isVariable(module.op(y.base)))) return false;
    for (size_t i = 0; i < std::min(x.indices.size(), y.indices.size()); ++i) {
        const auto left = analysis::constantIndex(module, x.indices[i]);
        const auto right = analysis::constantIndex(module, y.indices[i]);
        if (left && right && left != right) return false;
    }
    return true;
}

} // namespace

Trials::Trials(const Kernel& source, const Provenance& origins, const Setting& chosen, StepAllowance& steps)
    : kernel(source), provenance(origins), setting(chosen), allowance(steps), program(translate(source, chosen)),
      reached(source.cfg.size()) {}

uint64_t Trials::makeUp(const Question& question, Trial& trial) const {
    const Module& module = kernel.module;
    const Style style = trial.inputs.style;
    const uint64_t random = scramble(question, style);
    const bool isFloat = module.op(question.type) == OpTypeFloat;
    const bool isSize = question.kind == Question::Kind::ArrayLength || question.kind == Question::Kind::ImageSize;
    // The host clears the counters and flags that a dispatch works on.
    const bool isCounter = question.kind == Question::Kind::Scalar && view::Atomic{module, question.inst};
    if (!isSize && (question.kind != Question::Kind::Scalar || !provenance.readsFromHost(question.inst))) {
        const uint64_t datum = isCounter              ? 0
                               : style == Style::Wild ? wildBits(module, question.type, random)
                                                      : bitsOf(module, question.type, datumIn(style, random, isFloat));
        if (trial.inputs.listsData && question.kind == Question::Kind::Scalar)
            trial.reads.try_emplace(keyOf(question),
                                    Trial::Read{question, datum & widthMask(bitWidth(module, question.type))});
        return datum;
    }

    const uint32_t unit = std::max(std::ranges::max(setting.size), 16U);
    double number = isCounter ? 0 : countIn(style, random, unit);
    if (isSize) number = question.component >= 3 ? 1 : std::max(number, 1.0);
    // A float may be a count too, but it is more often a factor.
    if (isFloat && style == Style::Small) number = datumIn(Style::Whole, random, true);
    if (const auto chosen = trial.inputs.chosen.find(keyOf(question)); chosen != trial.inputs.chosen.end())
        number = static_cast<double>(chosen->second);
    const uint64_t bits = bitsOf(module, question.type, number) & widthMask(bitWidth(module, question.type));
    trial.reads.try_emplace(keyOf(question), Trial::Read{question, bits});
    return bits;
}

Trial Trials::run(const Inputs& inputs, std::vector<execute::Size3> only,
                  std::function<void(const execute::TraceEntry&)> trace) {
    const bool findsRaces = !trace;
    return runDispatch(inputs, {.only = std::move(only), .findsRaces = findsRaces, .trace = std::move(trace)},
                       allowance.left);
}

execute::Outcome Trials::runDisturbed(const Inputs& inputs, const execute::Disturbance& disturbance) {
    const bool findsRaces = disturbance.load != Id::None;
    return runDispatch(inputs, {.findsRaces = findsRaces, .disturbance = disturbance}, allowance.leftToDisturb).outcome;
}

Trial Trials::runListingData(const Trial& trial, const execute::Size3& workgroup) {
    Inputs inputs = trial.inputs;
    inputs.listsData = true;
    // What an input is made up to be depends on who asks first, so the workgroups before that one must run too.
    std::vector<execute::Size3> groups = usualWorkgroups(kernel);
    groups.resize(std::min<size_t>(groups.size(), std::ranges::find(groups, workgroup) - groups.begin() + 1));
    uint64_t steps = allowance.mostPerRun;
    return runDispatch(inputs, {.only = std::move(groups), .findsRaces = false}, steps);
}

Trial Trials::runDispatch(const Inputs& inputs, execute::Dispatch dispatch, uint64_t& steps) {
    Trial trial{inputs, execute::Outcome(), {}};
    dispatch.makeUp = [&](const Question& question) { return makeUp(question, trial); };
    dispatch.maxSteps = std::min(steps, allowance.mostPerRun);
    if (dispatch.only.empty()) dispatch.only = usualWorkgroups(kernel);
    for (uint32_t axis = 0; axis < 3; ++axis) dispatch.workgroups[axis] = 1 + (kernel.dispatchAxes >> axis & 1);
    trial.lastWorkgroup = dispatch.only.back();
    trial.outcome = program.run(dispatch);
    // A run that races is made twice, and follows the values that it read.
    const bool races = std::ranges::count(trial.outcome.faults, execute::FaultKind::Race, &execute::Fault::kind) != 0;
    steps -= std::min(steps, trial.outcome.steps * (races ? 3 : 1) + stepsToStart);
    // Such a run contradicts what the user has asserted, so it shows nothing.
    if (trial.outcome.ending == execute::Ending::NotUniform) trial.outcome.faults.clear();
    return trial;
}

bool Trials::noteReached(const Trial& trial) {
    bool isAnyNew = false;
    for (uint32_t block = 0; block < reached.size(); ++block) {
        if (reached[block] || !trial.outcome.reached.contains(kernel.cfg[block].label)) continue;
        reached[block] = true;
        isAnyNew = true;
    }
    return isAnyNew;
}

/// The usual sizes, and the small numbers that the conditions compare with.
std::vector<uint64_t> Trials::valuesToTry(const std::vector<Id>& conditions) const {
    const Module& module = kernel.module;
    const uint64_t unit = std::max(std::ranges::max(setting.size), 16U);
    // The count of the workgroups that run comes early, since a last one may have work of its own.
    const uint64_t workgroups = 1 + std::popcount(kernel.dispatchAxes);
    std::vector<uint64_t> numbers{0};
    const auto add = [&](uint64_t number) {
        if (number <= largestOrdinary && numbers.size() < 16 && std::ranges::count(numbers, number) == 0)
            numbers.push_back(number);
    };
    for (const uint64_t number : {workgroups, uint64_t{1}, 2 * unit, uint64_t{3}, unit / 2 + 5}) add(number);
    std::deque<Id> open(conditions.begin(), conditions.end());
    for (size_t visits = 0; !open.empty() && visits < 8 * conditions.size(); ++visits, open.pop_front()) {
        const Id value = open.front();
        if (const auto number = constantBits(module, value); number && module.op(module.type(value)) == OpTypeInt) {
            add(*number);
            add(*number + 1);
        } else if (has(factsOf(module, value), Fact::ElementWise) || module.op(value) == OpPhi) {
            module.forEachArg(value, [&](Id operand) { open.push_back(operand); });
        }
    }
    for (uint32_t block = 0; block < kernel.cfg.size(); ++block) {
        const view::Switch cases{module, module.terminator(kernel.cfg[block].label)};
        if (!cases || std::ranges::count(conditions, cases.selector()) == 0) continue;
        for (uint32_t i = 0; i < cases.caseCount(); ++i) add(cases.caseValue(i));
    }
    return numbers;
}

/// A test such as `mode == 5 && pass == 2` needs all its inputs changed at once.
Inputs Trials::meetEqualities(const Trial& seed, Id condition) const {
    const Module& module = kernel.module;
    constexpr size_t mostTests = 16;
    Inputs inputs = seed.inputs;
    std::vector<Id> tests{condition};
    for (size_t i = 0; i < std::min(tests.size(), mostTests); ++i) {
        const view::Binary test{module, tests[i]};
        if (test.op() == OpLogicalAnd) tests.insert(tests.end(), {test.left(), test.right()});
        if (test.op() != OpIEqual || module.op(test.left()) != OpLoad) continue;
        if (const auto wanted = constantBits(module, test.right()); wanted && *wanted <= largestOrdinary)
            for (const InputKey& key : inputsBehind(seed, {test.left()})) inputs.chosen[key] = *wanted;
    }
    return inputs;
}

void Trials::explore(const std::function<Wish(const Trial&)>& judge) {
    std::deque<Trial> seeds;
    Wish wish{.wantsMoreStyles = true};
    for (const Style style : {Style::Whole, Style::Small, Style::Ragged, Style::Ones, Style::Zeros}) {
        if (!wish.wantsMoreStyles || !hasSteps()) break;
        Trial trial = run({style});
        const bool isNew = noteReached(trial);
        wish = judge(trial);
        if (isNew || style == Style::Small) seeds.push_back(std::move(trial));
    }
    for (const Id condition : std::vector(wish.conditions)) {
        if (seeds.empty() || !hasSteps()) break;
        const Inputs inputs = meetEqualities(seeds.front(), condition);
        if (inputs.chosen.size() < 2) continue;
        const Trial trial = run(inputs);
        noteReached(trial);
        wish = judge(trial);
    }
    // Each value is tried for every input before the next is. A run that gets further is varied before its siblings.
    constexpr size_t mostVariations = 120;
    for (size_t runs = 0; !seeds.empty() && !wish.conditions.empty();) {
        const Trial seed = std::move(seeds.front());
        seeds.pop_front();
        std::vector<InputKey> keys = inputsBehind(seed, wish.conditions);
        std::erase_if(keys, [&](const InputKey& key) {
            return wish.keepsCountersCleared && view::Atomic{kernel.module, seed.reads.at(key).question.inst};
        });
        const std::vector<uint64_t> numbers = valuesToTry(wish.conditions);
        const size_t last = seeds.empty() ? mostVariations : runs + (mostVariations - runs) / 2;
        for (size_t i = 0; i < numbers.size() * keys.size() && runs < last; ++i) {
            if (wish.conditions.empty() || !hasSteps()) return;
            const InputKey& key = keys[i % keys.size()];
            if (seed.reads.at(key).bits == numbers[i / keys.size()]) continue;
            Inputs varied = seed.inputs;
            varied.chosen[key] = numbers[i / keys.size()];
            Trial trial = run(varied);
            ++runs;
            const bool isNew = noteReached(trial);
            wish = judge(trial);
            if (!isNew) continue;
            seeds.push_front(seed);
            seeds.push_front(std::move(trial));
            break;
        }
    }
}

std::vector<InputKey> Trials::inputsBehind(const Trial& trial, std::vector<Id> values) const {
    const std::vector<Id> reads = provenance.inputsBehind(std::move(values), trial.inputs.listsData);
    std::map<Id, bool> isBehind;
    std::vector<InputKey> keys;
    for (const auto& [key, read] : trial.reads) {
        const Id inst = read.question.inst;
        const auto [known, isNew] = isBehind.try_emplace(inst);
        if (isNew)
            known->second = std::ranges::any_of(reads, [&](Id each) { return mayReadSame(kernel.module, each, inst); });
        if (known->second) keys.push_back(key);
    }
    return keys;
}

std::vector<Witness::Input> Trials::describeInputs(const Trial& trial, std::vector<Id> values, size_t most) const {
    const Module& module = kernel.module;
    std::vector<InputKey> keys = inputsBehind(trial, std::move(values));
    // Those that the search had to choose say most, and then the host's counts, before what lies in buffers.
    std::ranges::stable_sort(keys, {}, [&](const InputKey& key) {
        return std::pair(!trial.inputs.chosen.contains(key),
                         trial.reads.at(key).question.memory != execute::MemoryKind::PushConstant);
    });
    std::vector<Witness::Input> inputs;
    for (const InputKey& key : keys) {
        if (inputs.size() == most) break;
        const auto& [question, bits] = trial.reads.at(key);
        execute::Place place{.memory = question.memory, .variable = question.variable, .offset = question.offset};
        if (question.kind == Question::Kind::Scalar && question.variable != Id::None)
            place.path = program.pathTo(question.variable, question.offset);
        std::string name = execute::elementName(module, place);
        if (question.kind == Question::Kind::ArrayLength) name = fmt::format("the length of {}", name);
        if (question.kind == Question::Kind::ImageSize)
            name = fmt::format("the size of {}.{}", name, "xyzww"[question.component % 5]);
        const view::FloatType real{module, question.type};
        inputs.push_back({std::move(name), real && real.isIeee()
                                               ? fmt::format("{:g}", floatValue({bits, real.width(), true}).value_or(0))
                                               : std::to_string(bits)});
    }
    return inputs;
}

} // namespace muster::races
