"""Debug information through inlining and linking, and --strip."""

import re
import unittest

from linking import CASES, LEVELS, LinkTest, glsl, slang

NESTED = glsl("""layout(binding = 0) buffer Data { float data[]; };
void inner(inout float x) {
    if (x > 1) return;
    x = sin(x);
}
float outer(float x) {
    inner(x);
    return x;
}
void main() {
    data[0] = outer(data[1]);
    for (int i = 0; i < muster_currentStage(); ++i) inner(data[i]);
}""")


def code_of(assembly: str) -> list[str]:
    """The functions' instructions without debug information, with the ids numbered in order of appearance."""
    numbers: dict[str, str] = {}
    lines = assembly[assembly.index("= OpFunction ") :].splitlines()[1:]
    return [
        re.sub(r"%\w+", lambda found: numbers.setdefault(found[0], f"%{len(numbers)}"), line.strip())
        for line in lines
        if not re.search(r"Op(No)?Line| Debug[A-Z]", line)
    ]


def stacks_of(assembly: str, operation: str) -> list[list[tuple[str, int]]]:
    """What a debugger shows at each such operation: the functions and lines, from the innermost on."""
    debug = {found[1]: found[2].split() for found in re.finditer(r"(%\w+) = OpExtInst %void %\w+ (Debug.*)", assembly)}
    strings = dict(re.findall(r'(%\w+) = OpString "(\w*)"', assembly))

    def function(scope: str) -> str:
        while debug[scope][0] == "DebugLexicalBlock":
            scope = debug[scope][4]
        return str(strings[debug[scope][1]])

    stacks, scope, line = [], [""], 0
    for text in assembly[assembly.index("= OpFunction ") :].splitlines():
        if "DebugScope" in text:
            scope = text.split("DebugScope")[1].split()
        elif position := re.search(r"DebugLine %\w+ %uint_(\d+)|OpLine %\w+ (\d+)", text):
            line = int(position[1] or position[2])
        elif operation in text:
            stack, rest = [(function(scope[0]), line)], scope[1:]
            while rest:
                _, at, caller, *rest = debug[rest[0]]
                stack.append((function(caller), int(at.removeprefix("%uint_"))))
            stacks.append(stack)
    return stacks


class DebugInfo(LinkTest):
    def test_a_debugger_sees_the_inlined_calls(self) -> None:
        self.write("a.comp", NESTED)
        for level in LEVELS[:2]:
            stacks = stacks_of(self.compiled("a.comp", "-gV", level), " Sin ")
            inlined = [[("inner", 6), ("outer", 9), ("main", 13)], [("inner", 6), ("main", 14)]]
            self.assertEqual(stacks, [[("inner", 6)]] if level == "-O0" else inlined)

    def test_the_chains_of_a_stored_library_go_on(self) -> None:
        library = self.library(
            "lib.slang", slang("float inner(float x) { return sin(x); }\nfloat f(float x) {\nreturn inner(x); }"), "-g"
        )
        self.write(
            "a.comp",
            glsl(
                "layout(binding = 0) buffer D { float d; };\nfloat f(float x) { return muster_imported(); }\nvoid main() { d = f(d); }"
            ),
        )
        stacks = stacks_of(self.compiled("a.comp", "-gV", "--link", library), " Sin ")
        self.assertEqual(stacks, [[("inner", 2), ("f", 4), ("main", 5)]])
        self.assertEqual(stacks_of(self.compiled("a.comp", "--link", library), " Sin "), [[("inner", 2), ("f", 4)]])

    def test_opencl_debug_info_gets_chains_too(self) -> None:
        self.assertEqual(
            stacks_of(self.compiled(CASES / "opencl_debug_info.spvasm"), "OpStore"), [[("callee", 3), ("main", 7)]]
        )

    def test_lines_survive_inlining(self) -> None:
        self.write("a.comp", NESTED)
        self.assertEqual(len(re.findall(r"OpLine %\w+ 6 \d+\n.* Sin ", self.compiled("a.comp", "-g"))), 2)
        self.assertNotIn("OpLine", self.compiled("a.comp"))

    def test_it_never_changes_the_code(self) -> None:
        self.write("a.comp", NESTED)
        for level in LEVELS:
            self.muster("compile", "a.comp", "-gV", "-O0", "-o", "described.spv")
            self.muster("compile", "described.spv", "--strip", "-O0", "-o", "bare.spv")
            self.assertEqual(code_of(self.compiled("described.spv", level)), code_of(self.compiled("bare.spv", level)))
            self.assertEqual(code_of(self.compiled("a.comp", level, "-g")), code_of(self.compiled("a.comp", level)))

    def test_slang_stays_valid(self) -> None:
        for level in LEVELS:
            self.assertIn("DebugScope", self.compiled(CASES / "grid.slang", "-g", level))

    def test_strip_leaves_only_a_printf(self) -> None:
        self.write("a.comp", NESTED)
        self.assertNotRegex(
            self.compiled("a.comp", "-gV", "--strip"), "Debug|OpName|OpLine|OpString|OpSource|non_semantic"
        )
        self.write("b.comp", glsl('#extension GL_EXT_debug_printf : require\nvoid main() { debugPrintfEXT("hello"); }'))
        self.assertRegex(self.compiled("b.comp", "-gV", "--strip"), r'(?s)non_semantic.*OpString "hello"')


if __name__ == "__main__":
    unittest.main()
