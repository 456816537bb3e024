#include "frontend/slang/session.hpp"

#include "diagnostics/refusal.hpp"
#include "frontend/frontend.hpp"
#include "support/os.hpp"

#include <slang.h>

#include <mutex>

namespace muster::frontend {
namespace {

constexpr const char* slangFix = "install Slang, and set MUSTER_SLANG_LIBRARY to the path of its libslang-compiler";

struct IdleSessions {
    std::mutex mutex;
    std::vector<slang::IGlobalSession*> byGlslModule[2];
};

IdleSessions& idleSessions() {
    static auto* idle = new IdleSessions; // Never destroyed: that is slow, and Slang's own statics may be gone by then.
    return *idle;
}

} // namespace

void* slangSymbol(const char* name) {
    static const os::SharedLibrary library(slangLibraryPath(), slangFix);
    if (auto* symbol = library.function<void>(name)) return symbol;
    throw Refusal(RuleId::MissingLibrary, slangLibraryPath() + " is too old a Slang: it lacks " + name, slangFix);
}

SlangSession::SlangSession(bool withGlslModule, bool mustBeNew) : hasGlslModule(withGlslModule), isKept(!mustBeNew) {
    const std::scoped_lock lock(idleSessions().mutex);
    if (auto& idle = idleSessions().byGlslModule[hasGlslModule]; isKept && !idle.empty()) {
        session = idle.back();
        idle.pop_back();
        return;
    }
    SlangGlobalSessionDesc description;
    description.enableGLSL = hasGlslModule;
    const auto create = slangFunction<decltype(slang_createGlobalSession2)>("slang_createGlobalSession2");
    if (SLANG_FAILED(create(&description, &session)))
        throw Refusal(RuleId::MissingLibrary, "Slang failed to start from " + slangLibraryPath(), slangFix);
}

SlangSession::~SlangSession() {
    const std::scoped_lock lock(idleSessions().mutex);
    if (isKept)
        idleSessions().byGlslModule[hasGlslModule].push_back(session);
    else
        session->release();
}

std::string slangVersion() {
    try {
        return slangFunction<const char*()>("spGetBuildTagString")();
    } catch (const Refusal& refusal) {
        return refusal.what();
    }
}

} // namespace muster::frontend
