"""Random call graphs with random stage queries, against a model. MUSTER_SEEDS=N tries more of them."""

import os
import random
import unittest
from collections.abc import Callable
from dataclasses import dataclass

from linking import LEVELS, LinkTest, code_by_stage, functions_of, glsl

STAGES = {"vertex": 1, "fragment": 16, "compute": 32}
MODULUS = 251
ARGUMENT = 7


@dataclass
class Step:
    """A statement that changes `x`."""

    text: str
    run: Callable[[int, int], int]
    asks: bool = False
    callee: int | None = None
    callers: tuple[int, ...] = tuple(STAGES.values())


class Program:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.functions: list[list[Step]] = []
        for _ in range(self.random.randint(3, 10)):
            self.functions.append([self.step() for _ in range(self.random.randint(1, 4))])
        self.roots = {name: self.random.sample(range(len(self.functions)), 2) for name in STAGES}
        self.roots["compute"][0] = self.roots["fragment"][0] = len(self.functions) - 1

    def call(self, index: int, x: int, stage: int) -> int:
        for step in self.functions[index]:
            x = step.run(x, stage) % MODULUS
        return x

    def step(self) -> Step:
        n, chosen = self.random.randint(1, 200), self.random.choice(list(STAGES.values()))
        query = "muster_currentStage()"
        plain = [Step(f"x = x * 3u + {n}u;", lambda x, _: x * 3 + n)]
        asking = [
            Step(f"x += {query} * {n}u;", lambda x, s: x + s * n, True),
            Step(
                f"switch ({query}) {{ case {chosen}u: x += {n}u; break; default: x *= 2u; }}",
                lambda x, s: x + n if s == chosen else x * 2,
                True,
            ),
            Step(
                f"{{ uint s = {query}; if (s == 16u) x += uint(muster_fwidth(float(x))) + {n}u; }}",
                lambda x, s: x + n * (s == 16),
                True,
            ),
            Step(f"if ({query} == 32u) {{ muster_barrier(); x += {n}u; }}", lambda x, s: x + n * (s == 32), True),
        ]
        if self.functions:
            f = self.random.randrange(len(self.functions))
            plain += [
                Step(f"x += f{f}(x);", lambda x, s: x + self.call(f, x, s), callee=f),
                Step(f"if (x % 2u == 0u) x = f{f}(x);", lambda x, s: self.call(f, x, s) if x % 2 == 0 else x, callee=f),
            ] * 2
            asking.append(
                Step(
                    f"if ({query} == {chosen}u) x = f{f}(x);",
                    lambda x, s: self.call(f, x, s) if s == chosen else x,
                    True,
                    f,
                    (chosen,),
                )
            )
        return self.random.choice(asking if self.random.random() < 0.3 else plain)

    def library(self, half: int) -> str:
        """Every other function, with stubs for the rest."""
        bodies = (
            "".join(f"{step.text} x %= {MODULUS}u;\n" for step in steps) + "return x;"
            if index % 2 == half
            else "return muster_imported();"
            for index, steps in enumerate(self.functions)
        )
        return glsl("".join(f"uint f{index}(uint x) {{ {body} }}\n" for index, body in enumerate(bodies)))

    def shader(self, name: str) -> str:
        first, second = self.roots[name]
        value = f"f{first}(f{second}(data[0]))"
        main = {
            "vertex": f"layout(location = 0) in vec4 p; layout(location = 0) flat out uint v; void main() {{ gl_Position = p; v = {value}; }}",
            "fragment": f"layout(location = 0) flat in uint v; layout(location = 0) out vec4 c; void main() {{ c = vec4(v, {value}, 0, 255) / 255.; }}",
            "compute": f"void main() {{ data[1] = {value}; }}",
        }[name]
        access = "" if name == "compute" else "readonly"
        stubs = "".join(f"uint f{index}(uint x) {{ return muster_imported(); }}\n" for index in sorted({first, second}))
        return glsl(f"layout(binding = 0) {access} buffer Data {{ uint data[]; }};\n{stubs}{main}")

    def script(self) -> str:
        seen = {
            name: self.call(first, self.call(second, ARGUMENT, STAGES[name]), STAGES[name])
            for name, (first, second) in self.roots.items()
        }
        shaders = "".join(f"SHADER {name} {name} GLSL FILE a.{name[:4]}\n" for name in STAGES)
        bind = "BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0"
        return f"""#!amber\n{shaders}BUFFER image FORMAT B8G8R8A8_UNORM\nBUFFER data DATA_TYPE uint32 DATA {ARGUMENT} 999 END
PIPELINE graphics draw\nATTACH vertex\nATTACH fragment\nFRAMEBUFFER_SIZE 4 4\nBIND BUFFER image AS color LOCATION 0\n{bind}\nEND
PIPELINE compute dispatch\nATTACH compute\n{bind}\nEND
RUN draw DRAW_RECT POS 0 0 SIZE 4 4\nRUN dispatch 1 1 1
EXPECT image IDX 0 0 SIZE 4 4 EQ_RGBA {seen["vertex"]} {seen["fragment"]} 0 255\nEXPECT data IDX 4 EQ {seen["compute"]}\n"""

    def expected_functions(self) -> list[str]:
        """A function that asks has a copy for each stage that reaches it; any other has one for all."""
        asks: list[bool] = []
        for steps in self.functions:
            asks.append(any(step.asks or (step.callee is not None and asks[step.callee]) for step in steps))
        names = set()
        for name, stage in STAGES.items():
            reached = list(self.roots[name])
            for index in reached:
                callees = {
                    step.callee for step in self.functions[index] if step.callee is not None and stage in step.callers
                }
                reached += callees - set(reached)
            names |= {f"f{index}_{name}" if asks[index] else f"f{index}_u1_" for index in reached}
        return sorted(names)


class CallGraphs(LinkTest):
    def test_validity_copies_and_results(self) -> None:
        for seed in range(int(os.environ.get("MUSTER_SEEDS", "5"))):
            with self.subTest(seed=seed):
                program = Program(seed)
                links = [f"--link={self.library(f'{half}.glsl', program.library(half), '-O0')}" for half in (0, 1)]
                shaders = [self.write(f"a.{name[:4]}", program.shader(name)) for name in STAGES]
                assembly = self.compiled(*shaders, *links, "-O0")
                self.assertEqual(
                    sorted(name for name in functions_of(assembly) if name[0] == "f"), program.expected_functions()
                )
                for stage, code in code_by_stage(assembly).items():
                    self.assertTrue(stage == "Fragment" or "OpFwidth" not in code)
                self.write("run.amber", program.script())
                for level in LEVELS:
                    self.passes("run.amber", level, *links)


if __name__ == "__main__":
    unittest.main()
