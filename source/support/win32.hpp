// For the files that end in _windows.cpp. No other file may include this, since windows.h defines so many macros.
#pragma once

#ifdef _WIN32
#include <windows.h>

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace muster::os {

std::wstring toWide(std::string_view utf8);
std::string toUtf8(std::wstring_view wide);

class Handle {
public:
    explicit Handle(HANDLE opened = nullptr) : handle(opened == INVALID_HANDLE_VALUE ? nullptr : opened) {}
    Handle(Handle&& other) noexcept : handle(other.release()) {}
    Handle& operator=(Handle&& other) noexcept {
        std::swap(handle, other.handle);
        return *this;
    }
    ~Handle() {
        if (handle != nullptr) CloseHandle(handle);
    }

    explicit operator bool() const { return handle != nullptr; }
    HANDLE get() const { return handle; }
    HANDLE release() { return std::exchange(handle, nullptr); }

private:
    HANDLE handle;
};

struct ProcessSetup {
    /// Its standard input, output and error, which are all that it inherits. Empty for none.
    std::span<const HANDLE> streams{};
    /// Each as NAME=VALUE. Empty for this process's own.
    std::span<const std::string> environment{};
    /// Empty for this process's current one.
    std::string folder{};
    DWORD flags = 0;
};

/// The program is found through PATH. If the handle is empty, `GetLastError` says why.
Handle startProcess(std::span<const std::string> arguments, const ProcessSetup& setup);

} // namespace muster::os
#endif
