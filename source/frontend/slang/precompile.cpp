#include "frontend/slang/precompile.hpp"

namespace muster::frontend {
namespace {

void appendMessages(std::string& log, ISlangBlob* messages) {
    if (const SlangPointer<ISlangBlob> text{messages})
        log.append(static_cast<const char*>(text->getBufferPointer()), text->getBufferSize());
}

SlangPointer<slang::ISession> createLibrarySession(const SlangSession& global, ISlangFileSystem& files,
                                                   std::span<const char* const> arguments) {
    slang::SessionDesc description;
    ISlangUnknown* allocated = nullptr;
    if (SLANG_FAILED(global->parseCommandLineArguments(static_cast<int>(arguments.size()), arguments.data(),
                                                       &description, &allocated)))
        return nullptr;
    const SlangPointer<ISlangUnknown> storage(allocated);

    // Precompiling makes a target of its own from the session's options, so the profile and layout have to be there.
    const slang::TargetDesc& target = description.targets[0];
    std::vector entries(description.compilerOptionEntries,
                        description.compilerOptionEntries + description.compilerOptionEntryCount);
    entries.insert(entries.end(), target.compilerOptionEntries,
                   target.compilerOptionEntries + target.compilerOptionEntryCount);
    description.compilerOptionEntries = entries.data();
    description.compilerOptionEntryCount = static_cast<uint32_t>(entries.size());
    description.defaultMatrixLayoutMode = SLANG_MATRIX_LAYOUT_COLUMN_MAJOR; // slangc's default, which isn't the API's.
    description.fileSystem = &files;
    slang::ISession* session = nullptr;
    global->createSession(description, &session);
    return SlangPointer<slang::ISession>(session);
}

} // namespace

bool precompileModule(const Request& request, const SlangSession& global, ISlangFileSystem& files,
                      std::span<const char* const> arguments, std::string& log, ISlangBlob** code) {
    const auto session = createLibrarySession(global, files, arguments);
    if (!session) {
        log += "Slang doesn't take these flags\n";
        return false;
    }
    ISlangBlob* messages = nullptr;
    slang::IModule* module =
        session->loadModuleFromSourceString("muster_library", request.path.c_str(), request.text().c_str(), &messages);
    appendMessages(log, messages);

    if (module == nullptr || code == nullptr) return module != nullptr;

    using Service = slang::IModulePrecompileService_Experimental;
    void* queried = nullptr;
    if (SLANG_FAILED(module->queryInterface(Service::getTypeGuid(), &queried))) return false;
    const SlangPointer<Service> service(static_cast<Service*>(queried));
    // Unlike the rest of Slang's API, this call lets Slang's internal errors out.
    messages = nullptr;
    try {
        if (SLANG_SUCCEEDED(service->precompileForTarget(SLANG_SPIRV, &messages)))
            service->getPrecompiledTargetCode(SLANG_SPIRV, code);
    } catch (...) {
        log += "Slang cannot compile this as a library. It may use a __stage_switch in a module that has no source, "
               "such as a .slang-module or Slang's own 'glsl'\n";
    }
    appendMessages(log, messages);
    return *code != nullptr;
}

} // namespace muster::frontend
