"""Finds, suspends and kills the processes that a test has had muster start."""

import os
import signal
import sys

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    KERNEL = ctypes.WinDLL("kernel32")
    KERNEL.OpenProcess.restype = KERNEL.CreateToolhelp32Snapshot.restype = wintypes.HANDLE

    class ProcessEntry(ctypes.Structure):
        _fields_ = [("size", wintypes.DWORD), ("usage", wintypes.DWORD), ("id", wintypes.DWORD), ("heap", ctypes.c_void_p),
                    ("module", wintypes.DWORD), ("threads", wintypes.DWORD), ("parent", wintypes.DWORD),
                    ("priority", wintypes.LONG), ("flags", wintypes.DWORD), ("program", wintypes.WCHAR * 260)]

    def call_on(process: int, library: str, function: str, *arguments: int) -> int:
        terminate, suspend_and_resume, synchronize = 0x1, 0x800, 0x100000
        handle = wintypes.HANDLE(KERNEL.OpenProcess(terminate | suspend_and_resume | synchronize, False, process))
        result: int = ctypes.WinDLL(library)[function](handle, *arguments)
        KERNEL.CloseHandle(handle)
        return result

    def is_gone(process: int) -> bool:
        timed_out = 258
        return call_on(process, "kernel32", "WaitForSingleObject", 0) != timed_out

    def children_of(parent: int) -> list[int]:
        """Without the host of its console."""
        all_processes = 2
        snapshot = wintypes.HANDLE(KERNEL.CreateToolhelp32Snapshot(all_processes, 0))
        entry = ProcessEntry(size=ctypes.sizeof(ProcessEntry))
        children = []
        step = KERNEL.Process32FirstW
        while step(snapshot, ctypes.byref(entry)):
            if entry.parent == parent and entry.program != "conhost.exe" and not is_gone(entry.id):
                children.append(entry.id)
            step = KERNEL.Process32NextW
        KERNEL.CloseHandle(snapshot)
        return children

    def suspend(process: int) -> None:
        assert call_on(process, "ntdll", "NtSuspendProcess") == 0

    def resume(process: int) -> None:
        assert call_on(process, "ntdll", "NtResumeProcess") == 0

    def kill(process: int) -> None:
        os.kill(process, signal.SIGTERM)  # Here that can't be caught.

    def processor_count() -> int:
        return os.cpu_count() or 1

else:
    import time
    from pathlib import Path

    def state_and_parent(process: int) -> tuple[str, int]:
        try:
            fields = Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()
        except OSError:
            return "Z", 0
        return fields[0], int(fields[1])

    def is_gone(process: int) -> bool:
        return state_and_parent(process)[0] in "ZX"

    def children_of(parent: int) -> list[int]:
        processes = [int(name) for name in os.listdir("/proc") if name.isdigit()]
        return [each for each in processes if state_and_parent(each)[1] == parent and not is_gone(each)]

    def suspend(process: int) -> None:
        os.kill(process, signal.SIGSTOP)
        while state_and_parent(process)[0] != "T":
            assert not is_gone(process)
            time.sleep(0.02)

    def resume(process: int) -> None:
        os.kill(process, signal.SIGCONT)

    def kill(process: int) -> None:
        os.kill(process, signal.SIGKILL)

    def processor_count() -> int:
        return len(os.sched_getaffinity(0))
