#include "tools/layer/companion.hpp"

#include "support/win32.hpp"

namespace muster::layer {

void startCompanion(const std::string& program, const std::vector<std::string>& arguments) {
    // The loader unloads a layer with each instance, and this one now has a muster process to remember.
    static const wchar_t anchor = 0;
    HMODULE own = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &anchor, &own);

    HANDLE ends[2] = {};
    if (!CreatePipe(&ends[0], &ends[1], nullptr, 0)) return;
    const os::Handle input(ends[0]);
    os::Handle lifeline(ends[1]);
    const os::Handle nowhere(CreateFileW(L"NUL", GENERIC_WRITE, FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0, nullptr));
    const HANDLE streams[] = {input.get(), nowhere.get(), GetStdHandle(STD_ERROR_HANDLE)};
    std::vector<std::string> words{program};
    words.insert(words.end(), arguments.begin(), arguments.end());
    // A program with no console must not get one that pops up.
    const DWORD flags = GetConsoleOutputCP() == 0 ? CREATE_NO_WINDOW : 0;
    const os::Handle process = os::startProcess(words, {.streams = streams, .flags = flags});
    if (!process) return;
    lifeline.release(); // It stays open for as long as this process lives.
    WaitForSingleObject(process.get(), INFINITE);
}

} // namespace muster::layer
