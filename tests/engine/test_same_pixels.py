"""Random pairs of stages, and the graphics scripts, draw the same with --pipeline -O as without it.

    test_same_pixels.py [PAIRS]
"""

import random
import sys
import unittest

from harness import SOURCE_DIR, CommandTest
from stages import stage

PAIRS = int(sys.argv.pop()) if len(sys.argv) > 1 else 20
SHAPES = ["float {}", "vec2 {}", "vec4 {}", "vec2 {}[2]", "mat2 {}", "flat int {}", "flat uvec2 {}"]


class Pair:
    """Values are small multiples of a quarter at each vertex, so that a constant is the same once it is interpolated."""

    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.outputs = self.inputs = ""
        self.scalars: list[tuple[str, str]] = []
        self.stores = self.reads = ""
        for number in range(self.dice.randint(2, 5)):
            self.add_varying(number)
        for _ in range(self.dice.randint(0, 3)):
            name, kind = self.dice.choice(self.scalars)
            self.stores += f"if (at.{self.dice.choice('xy')} > 0) {name} = {kind}({self.value()}); "

    def value(self) -> str:
        earlier = [name for name, _ in self.scalars[-3:]]
        return self.dice.choice(["1", "1", "2", "0.25", "at.x + 1", "at.y + 2", *earlier])

    def add_varying(self, number: int) -> None:
        is_block = self.dice.random() < 0.3
        members = [(self.dice.choice(SHAPES), f"v{number}_{each}") for each in range(2 if is_block else 1)]
        text = "; ".join(shape.format(name) for shape, name in members) + ";"
        declaration = f"@{4 * number} SIDE B{number} {{ {text} }}; " if is_block else f"@{4 * number} SIDE {text} "
        is_taken = self.dice.random() < 0.75
        self.outputs += declaration.replace("SIDE", "out")
        self.inputs += declaration.replace("SIDE", "in") if is_taken else ""
        for shape, name in members:
            kind = shape.removeprefix("flat ").split()[0]
            scalar = {"int": "int", "uvec2": "uint"}.get(kind, "float")
            vectors = [f"{name}[0]", f"{name}[1]"] if "[" in shape or kind == "mat2" else [name]
            vector = "vec2" if kind == "mat2" else kind
            for each in vectors:
                components = [f"{each}[{index}]" for index in range(int(vector[-1]))] if vector != scalar else [each]
                if self.dice.random() < 0.5:
                    self.stores += f"{each} = {vector}({', '.join(self.value() for _ in components)}); "
                else:
                    self.stores += "".join(f"{component} = {scalar}({self.value()}); " for component in components)
                self.scalars += [(component, scalar) for component in components]
                for read in (*components, f"length({vector.replace('uvec', 'vec').replace('int', 'float')}({each}))"):
                    if is_taken and self.dice.random() < 0.25:
                        self.reads += f"colour[{self.dice.randrange(3)}] += float({read}) / 16; "
            if len(vectors) == 2 and self.dice.random() < 0.4:
                self.stores += f"{name}[gl_VertexIndex & 1].x = {self.value()}; "
            if len(vectors) == 2 and is_taken and self.dice.random() < 0.3:
                self.reads += f"colour.g += {name}[int(gl_FragCoord.x) & 1].y / 16; "

    def sources(self) -> dict[str, str]:
        return {
            "vert": stage("vert", "@0 in vec4 at; " + self.outputs, "gl_Position = at; " + self.stores),
            "frag": stage("frag", self.inputs, "colour = vec4(0, 0, 0, 1); " + self.reads),
        }


def draw(folder: str) -> str:
    return f"""SHADER vertex {folder}_v SPIRV-BIN FILE {folder}/a.vert.spv
SHADER fragment {folder}_f SPIRV-BIN FILE {folder}/a.frag.spv
BUFFER {folder}_pixels FORMAT R32G32B32A32_SFLOAT
PIPELINE graphics {folder}
  ATTACH {folder}_v
  ATTACH {folder}_f
  FRAMEBUFFER_SIZE 8 8
  BIND BUFFER {folder}_pixels AS color LOCATION 0
END
RUN {folder} DRAW_RECT POS 0 0 SIZE 8 8
EXPECT {folder}_pixels IDX 12 EQ 1
"""


class SamePixels(CommandTest):
    def test_random_pairs(self) -> None:
        shrunk = 0
        for seed in range(PAIRS):
            files = [self.write(f"{seed}/a.{extension}", text) for extension, text in Pair(seed).sources().items()]
            self.muster("compile", "-O", *files, "--out-dir", f"{seed}/alone")
            self.muster("compile", "-O", "--pipeline", *files, "--out-dir", f"{seed}/joined")
            shrunk += len(self.read(f"{seed}/joined/a.vert.spv")) < len(self.read(f"{seed}/alone/a.vert.spv"))
            self.write(f"{seed}/pair.amber", "#!amber\n" + draw("alone") + draw("joined") + "EXPECT alone_pixels RMSE_BUFFER joined_pixels TOLERANCE 0.00001\n")
        self.assertGreater(shrunk, PAIRS / 2)
        self.assertIn(f"{PAIRS} passed, 0 failed", self.muster("test", ".", "--untouched", "--validation"))

    def test_graphics_scripts(self) -> None:
        scripts = [path for folder in ("shaders/conformance", "tests/device") for path in (SOURCE_DIR / folder).rglob("*.amber") if "PIPELINE graphics" in path.read_text("utf-8")]
        self.assertGreater(len(scripts), 10)
        self.muster("test", "-O", "--pipeline", "--validation", "--require-all", *scripts)


unittest.main()
