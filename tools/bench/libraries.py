"""Splits a real module into a library and a shader that imports from it, for the benchmark of linking."""

import re
from typing import Optional

ID = re.compile(r"%\w+")
STAYS_IN_SHADER = re.compile(r"OpVariable|OpSpecConstant|OpEntryPoint|OpExecutionMode|OpTypeForwardPointer")


def split(assembly: str) -> Optional[tuple[str, str]]:
    """The library gets each function that needs no global variable or specialization constant, if there is one."""
    start = re.search(r"^%\w+ = OpFunction ", assembly, re.MULTILINE)
    assert start
    head = assembly[: start.start()].splitlines()
    functions = {text.split()[0]: text for text in re.findall(r"%\w+ = OpFunction .*?OpFunctionEnd\n", assembly, re.S)}

    bound = {ID.findall(line)[0] for line in head if STAYS_IN_SHADER.search(line)}
    for line in head:
        if line.startswith("%") and not bound.isdisjoint(ID.findall(line)):
            bound.add(line.split()[0])
    while more := [text for name, text in functions.items() if name not in bound and bound & set(ID.findall(text))]:
        bound.update(result for text in more for result in re.findall(r"^%\w+", text, re.MULTILINE))
    for name in bound & functions.keys():
        bound.update(re.findall(r"^%\w+", functions[name], re.MULTILINE))
    moved = [name for name in functions if name not in bound]
    if not moved:
        return None

    def module(linkage: str, bodies: list[str], absent: set[str]) -> str:
        lines = [line for line in head if absent.isdisjoint(ID.findall(line))]
        types = next(i for i, line in enumerate(lines) if "OpType" in line)
        lines[types:types] = [f'OpDecorate {name} LinkageAttributes "f{name[1:]}" {linkage}' for name in moved]
        return "\n".join(["OpCapability Linkage", *lines, *bodies])

    prototypes, gone = [], set[str]()
    for name in moved:
        prototype, body = re.split(r"(?=^%\w+ = OpLabel)", functions[name], maxsplit=1, flags=re.MULTILINE)
        prototypes.append(prototype + "OpFunctionEnd")
        gone.update(re.findall(r"^%\w+", body, re.MULTILINE))
    kept = [text for name, text in functions.items() if name in bound]
    return module("Import", prototypes + kept, gone), module("Export", [functions[name] for name in moved], bound)
