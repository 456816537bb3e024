"""What a debugger can still show of a shader's variables after -O."""

import re
import unittest

from harness import CommandTest, kernel


class DebugValues(CommandTest):
    def test_each_member_of_a_struct_keeps_its_value_once(self) -> None:
        self.write("a.slang", """struct Spark { float age; float heat; };
            RWStructuredBuffer<float> data;
            [shader("compute")] [numthreads(1, 1, 1)]
            void main() { Spark spark; spark.age = data[0]; spark.heat = data[1]; data[2] = spark.age * spark.heat; }""")
        self.write("a.comp", kernel("Spark spark = Spark(data[0], data[1]); data[2] = spark.age * spark.heat;", "struct Spark { uint age, heat; };"))
        self.tool("glslang", "-V", "-gV", "a.comp", "-o", "a.spv")
        for source in ("a.slang", "a.spv"):
            lines = self.muster(source, "-O", "-g", "-S", "-o", "-").splitlines()
            self.assertEqual([line[-1] for line in lines if " DebugValue " in line], ["0", "1"], source)

    def described(self, body: str, declarations: str = "") -> dict[str, list[list[str]]]:
        """For each variable, its descriptions: the opcode of the value, the expression's operations, and the indices."""
        self.write("a.comp", kernel(body, declarations))
        self.tool("glslang", "-V", "-gV", "--target-env", "vulkan1.2", "a.comp", "-o", "a.spv")
        text = self.muster("a.spv", "-O", "-g", "-S", "-o", "-")
        definitions = {name: rest.split() for name, rest in re.findall(r"(%\w+) = (.*)", text)}
        found: dict[str, list[list[str]]] = {}
        for variable, value, expression, indices in re.findall(r" Debug(?:Value|Declare) (\S+) (\S+) (\S+)(.*)", text):
            name = definitions[definitions[variable][4]][1].strip('"')
            operations = [word for operation in definitions[expression][4:] for word in definitions[operation][4:]]
            found.setdefault(name, []).append([definitions[value][0], *operations, *indices.split()])
        return found

    def test_a_cast_or_a_copy_that_is_gone_is_described_by_its_original(self) -> None:
        found = self.described("int at = int(data[0]); Pair pair = pairs[at]; data[at] = pair.a + pair.b;",
                               "struct Pair { uint a, b; }; layout(binding = 1) buffer Pairs { Pair pairs[]; };")
        self.assertEqual(found, {"at": [["OpLoad"]], "pair": [["OpLoad"]]})

    def test_only_the_start_of_a_vector_is_described_as_a_piece_of_it(self) -> None:
        found = self.described("vec2 front = v[0].xy; vec4 all = v[1]; vec2 back = all.zw; v[2] = front.yxyx; v[3] = back.yxyx;",
                               "layout(binding = 1) buffer Vectors { vec4 v[]; };")
        self.assertEqual(found, {"front": [["OpLoad", "%uint_4", "%uint_0", "%uint_64"]], "all": [["OpLoad"]]})

    def test_the_scalars_of_a_vector_that_is_never_put_together_have_their_places(self) -> None:
        found = self.described("uvec4 point = uvec4(gl_GlobalInvocationID.xy, data[0], 7); data[1] = point.z * point.w;")
        self.assertEqual(found, {"point": [["OpLoad", "%uint_2"], ["OpConstant", "%uint_3"]]})

    def test_a_global_that_becomes_a_value_is_described_as_a_local(self) -> None:
        found = self.described("total = data[0]; total *= 3; data[1] = total;", "uint total;")
        self.assertEqual(found, {"total": [["OpLoad"], ["OpIMul"]]})

    def test_a_member_that_stays_in_memory_is_declared_there(self) -> None:
        body = "stack.top = data[0]; stack.items[stack.top] = 1; data[1] = stack.items[data[2]];"
        struct = "struct Stack { uint top; uint items[9]; };"
        expected = {"stack": [["OpVariable", "%uint_1"], ["OpLoad", "%uint_0"]]}
        self.assertEqual(self.described("Stack stack; " + body, struct), expected)
        self.assertEqual(self.described(body, struct + "Stack stack;"), expected)


if __name__ == "__main__":
    unittest.main()
