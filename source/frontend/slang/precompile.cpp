#include "frontend/slang/precompile.hpp"

#include "frontend/slang/session.hpp"

namespace muster::frontend {

ISlangBlob* precompileModule(slang::ICompileRequest& compiler, std::string& log) {
    using Service = slang::IModulePrecompileService_Experimental;
    slang::IModule* found = nullptr;
    if (SLANG_FAILED(compiler.getModule(0, &found))) return nullptr;
    const SlangPointer<slang::IModule> module(found);
    void* queried = nullptr;
    if (SLANG_FAILED(module->queryInterface(Service::getTypeGuid(), &queried))) return nullptr;
    const SlangPointer<Service> service(static_cast<Service*>(queried));

    ISlangBlob* messages = nullptr;
    ISlangBlob* code = nullptr;
    if (SLANG_SUCCEEDED(service->precompileForTarget(SLANG_SPIRV, &messages)))
        service->getPrecompiledTargetCode(SLANG_SPIRV, &code);
    if (const SlangPointer<ISlangBlob> text{messages})
        log.append(static_cast<const char*>(text->getBufferPointer()), text->getBufferSize());
    return code;
}

} // namespace muster::frontend
