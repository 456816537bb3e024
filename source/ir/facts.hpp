// What an instruction may do. The table is opcode_facts.txt.
#pragma once

#include "ir/module.hpp"

#include <spirv/unified1/GLSL.std.450.h>

namespace muster {

enum class Fact : uint32_t {
    Pure = 0,
    Reads = 1 << 0,
    Writes = 1 << 1,
    Synchronizes = 1 << 2,
    Convergent = 1 << 3, ///< Depends on which invocations are active.
    Unknown = 1 << 4,    ///< Not in the table: its result varies between invocations. Calls are such.
    Terminator = 1 << 5,
    Abort = 1 << 6,     ///< Ends the invocation.
    Structure = 1 << 7, ///< A phi, label, merge, variable, parameter or function: not a computation.
    Type = 1 << 8,
    Constant = 1 << 9,
    SpecConstant = 1 << 10,
    ElementWise = 1 << 11,  ///< Component i of the result depends on component i of vector operands, and on scalars.
    Speculatable = 1 << 12, ///< Harmless with any operands.
    Commutative = 1 << 13,
    Atomic = 1 << 14,
    Derivative = 1 << 15,
    Subgroup = 1 << 16,
    DebugInfo = 1 << 17,   ///< Describes the code, so it must never change what a pass does to the code.
    NonSemantic = 1 << 18, ///< Such as a printf: it stays, but touches no memory.
    Confined = 1 << 19,    ///< Though unknown, it touches only what its pointers and functions do.
    Collective = 1 << 20,  ///< Needs every invocation of its scope: its first operand if it is a barrier.
    Agreed = 1 << 21,      ///< Its result is the same for a subgroup, unless it is a scan or clustered.
    Idempotent = 1 << 22,  ///< A subgroup operation whose result varies no more than its operands.
    Permutes = 1 << 23,    ///< Gives another invocation's value of the operand after the scope.
    Opaque = Reads | Writes | Synchronizes | Convergent | Unknown,
};

constexpr Fact operator|(Fact a, Fact b) {
    return static_cast<Fact>(static_cast<uint32_t>(a) | static_cast<uint32_t>(b));
}
/// True if `facts` has any of `wanted`.
constexpr bool has(Fact facts, Fact wanted) {
    return (static_cast<uint32_t>(facts) & static_cast<uint32_t>(wanted)) != 0;
}

namespace grammar {
extern const Fact opcodeFacts[];
extern const Fact glslFacts[];
} // namespace grammar

inline Fact factsOf(Op op) {
    const auto number = static_cast<uint32_t>(op);
    return number < grammar::opcodeLimit ? grammar::opcodeFacts[number] : Fact::Structure;
}

/// The reader notes this on each OpExtInstImport.
enum class InstructionSet : uint8_t { Other, Glsl, ShaderDebugInfo, OpenClDebugInfo, NonSemantic };

inline bool isExtended(Op op) { return op == OpExtInst || op == OpExtInstWithForwardRefsKHR; }
InstructionSet instructionSetOfImport(const Module& module, Id import);
bool isDebugInfoImport(const Module& module, Id import);
/// Whether the module imports either set of debug information.
bool hasDebugInfo(const Module& module);
/// The set of an OpExtInst; `Other` for any other instruction.
InstructionSet instructionSetOf(const Module& module, Id inst);
/// The module's OpExtInstImport of that name, which is added if it is new.
Id importInstructionSet(Module& module, std::string_view name);
/// GLSLstd450Bad for anything else. Its arguments start at operand 2.
GLSLstd450 glslOpcode(const Module& module, Id inst);
Fact extendedFacts(const Module& module, Id inst);

/// Also looks into extended instructions. Volatile accesses and cooperative matrix types are left to effects.hpp.
[[gnu::always_inline]] inline Fact factsOf(const Module& module, Id inst) {
    return isExtended(module.op(inst)) ? extendedFacts(module, inst) : factsOf(module.op(inst));
}

/// A computation whose result depends on its operands alone.
constexpr bool isPure(Fact facts) {
    return !has(facts, Fact::Opaque | Fact::Terminator | Fact::Structure | Fact::DebugInfo | Fact::NonSemantic);
}
inline bool isDebugInfo(const Module& module, Id inst) { return has(factsOf(module, inst), Fact::DebugInfo); }
inline bool isAccessChain(Op op) { return op == OpAccessChain || op == OpInBoundsAccessChain; }
inline bool isVariable(Op op) { return op == OpVariable || op == OpUntypedVariableKHR; }
inline bool isReturn(Op op) { return op == OpReturn || op == OpReturnValue; }

/// The instructions that both sets of debug information number alike, and that passes have to know.
enum class DebugOp : uint8_t {
    InfoNone = 0,
    GlobalVariable = 18,
    Function = 20,
    Scope = 23,
    NoScope = 24,
    InlinedAt = 25,
    LocalVariable = 26,
    Declare = 28,
    Value = 29,
    Operation = 30,
    Expression = 31,
    FunctionDefinition = 101,
    Line = 103,
    NoLine = 104,
    EntryPoint = 107,
};
inline bool isDebug(const Module& module, Id inst, DebugOp op) {
    return isDebugInfo(module, inst) && module.literal(inst, 1) == static_cast<uint32_t>(op);
}

/// "OpIAdd", or "FMix" for an instruction of GLSL.std.450.
std::string_view opcodeName(const Module& module, Id inst);

} // namespace muster
