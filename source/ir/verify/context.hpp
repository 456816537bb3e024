// What the parts of the verifier share. Each throws a `Doubt`.
#pragma once

#include "ir/verify/verify_input.hpp"

#include <cstdint>
#include <span>

namespace muster::verify {

/// What is known of a type, once its declaration has been verified.
struct TypeInfo {
    enum class Kind : uint8_t {
        None, ///< Not a type, or not declared yet.
        Void,
        Function,
        Data,    ///< It can be loaded, stored, chosen and returned. Buffer addresses are such.
        Unsized, ///< Data that ends in a runtime array.
        Handle,  ///< An image, a sampler or the like, or an array of them.
        Opaque,  ///< A ray query or the like, which is used through pointers alone.
        Pointer, ///< A logical one.
        Unknown, ///< There is no rule for it, or for a part of it.
    };
    enum class Scalar : uint8_t { None, Bool, Int, Float, OtherFloat };

    Kind kind = Kind::None;
    Scalar scalar = Scalar::None; ///< Of a scalar or a vector.
    uint8_t width = 0;
    uint8_t components = 0;
    uint8_t depth = 0;
};

/// An instruction, or the operation inside an OpSpecConstantOp or OpExtInst.
struct Operation {
    Op op;
    Id type;
    std::span<const Operand> operands;

    Id id(size_t i) const { return static_cast<Id>(operands[i].word); }
};

struct Context {
    const Module& module;
    Unknowns unknowns;
    IdMap<TypeInfo> types;
    Id current = Id::None; ///< The instruction that is being verified.

    void require(bool holds, const char* rule) const {
        if (!holds) [[unlikely]]
            throw Doubt{current, rule};
    }
    void meetUnknown() const { require(unknowns == Unknowns::Trust, "there is no rule for it"); }

    const TypeInfo& info(Id type) const { return types.get(type); }
    const TypeInfo& infoOf(Id value) const { return info(module.type(value)); }
    bool isData(Id type) const { return info(type).kind == TypeInfo::Kind::Data; }
    bool isScalar(Id type, TypeInfo::Scalar scalar) const {
        return info(type).scalar == scalar && info(type).components == 1;
    }
};

/// All that stands outside functions. It fills in `Context::types`.
void verifyDeclarations(Context& context);
void verifyDecorations(const Context& context, Id target);
void verifyEntryPoints(Context& context);

/// The types of an operation's result and operands. The operands are known to be values, except for the types that
/// some instructions take. Returns false if there is no rule for the opcode.
bool verifyOperation(const Context& context, const Operation& operation);
bool verifyComposite(const Context& context, const Operation& operation);
bool verifyMemoryAccess(const Context& context, const Operation& operation);
bool verifyImageAccess(const Context& context, const Operation& operation);
void verifyGlslOperation(const Context& context, uint32_t number, const Operation& operation);
/// See signatures.cpp.
void verifySignature(const Context& context, const Operation& operation, const char* signature);

/// Afterwards a `Cfg` of the function can be made. Its branches and merges must name its own labels.
void verifyStructure(Context& context, Id function);

} // namespace muster::verify
