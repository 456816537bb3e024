#pragma once

#include <memory>
#include <string>

namespace slang {
struct IGlobalSession;
}

namespace muster::frontend {

struct SlangRelease {
    void operator()(auto* object) const { object->release(); }
};
template <class T>
using SlangPointer = std::unique_ptr<T, SlangRelease>;

/// MUSTER_SLANG_LIBRARY if it is set, else the installed copy, the one that muster was built with, or the system's.
std::string slangLibraryPath();

/// Loads Slang, and throws `Refusal` if it can't, or if the library has no such function.
void* slangSymbol(const char* name);
template <class Function>
Function* slangFunction(const char* name) {
    return reinterpret_cast<Function*>(slangSymbol(name));
}

/// The loan of a global session. One is slow to make and serves one thread at a time, so idle ones are kept.
/// The first loan loads Slang, and throws `Refusal` if it can't.
class SlangSession {
public:
    /// Slang's `glsl` module takes as long to load as all the rest, and few shaders import it.
    /// A session that `mustBeNew` has compiled nothing yet, and ends with the loan.
    explicit SlangSession(bool withGlslModule, bool mustBeNew = false);
    ~SlangSession();
    SlangSession(const SlangSession&) = delete;
    SlangSession& operator=(const SlangSession&) = delete;

    slang::IGlobalSession* operator->() const { return session; }

private:
    bool hasGlslModule;
    bool isKept;
    slang::IGlobalSession* session = nullptr;
};

} // namespace muster::frontend
