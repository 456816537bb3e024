#include "passes/execute/arithmetic/operation.hpp"

#include <cfenv>

namespace muster::execute {

Operation findOperation(Opcode opcode, Format format) {
    const Operation onIntegers = findIntegerOperation(opcode);
    return onIntegers.kernel != nullptr ? onIntegers : findFloatOperation(opcode, format);
}

bool applyRounded(Kernel kernel, Format format, const OperandArrays& operands, uint64_t* results, size_t count) {
    constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    const int before = std::fegetround();
    std::fesetround(modes[static_cast<size_t>(format.rounding)]);
    const bool isDefined = kernel(format, operands, results, count);
    std::fesetround(before);
    return isDefined;
}

} // namespace muster::execute
