"""SPIR-V assembly that is large in one way each. The benchmark shows their growth, and tests/scale compiles them."""

from collections.abc import Callable

STAGE_SPEC_ID = 1398030663


class Kernel:
    """A compute shader with a buffer of words, and a variable %x that ends up in it."""

    def __init__(self) -> None:
        self.entry_points = ["main"]
        self.decorations: list[str] = []
        self.globals: list[str] = []
        self.functions: list[str] = []
        self.variables: list[str] = []
        self.body: list[str] = []
        self.constants: set[int] = set()
        self.ids = 0

    def fresh(self) -> str:
        self.ids += 1
        return f"%t{self.ids}"

    def constant(self, value: int) -> str:
        self.constants.add(value)
        return f"%c{value}"

    def emit(self, *lines: str) -> None:
        self.body += lines

    def value(self, instruction: str) -> str:
        result = self.fresh()
        self.emit(f"{result} = {instruction}")
        return result

    def variable(self, name: str) -> str:
        self.variables.append(f"{name} = OpVariable %local Function {self.constant(1)}")
        return name

    def load(self, pointer: str = "%x") -> str:
        return self.value(f"OpLoad %uint {pointer}")

    def word(self, index: int) -> str:
        return self.value(f"OpAccessChain %stored %buffer {self.constant(0)} {self.constant(index)}")

    def mix(self, operand: str, pointer: str = "%x") -> None:
        product = self.value(f"OpIMul %uint {self.load(pointer)} {self.constant(31)}")
        self.emit(f"OpStore {pointer} {self.value(f'OpBitwiseXor %uint {product} {operand}')}")

    def open_if(self, limit: int) -> str:
        """Returns the label for `close`."""
        condition = self.value(f"OpUGreaterThan %bool {self.load()} {self.constant(limit)}")
        then, merge = self.fresh(), self.fresh()
        self.emit(f"OpSelectionMerge {merge} None", f"OpBranchConditional {condition} {then} {merge}")
        self.emit(f"{then} = OpLabel")
        return merge

    def close(self, merge: str) -> None:
        self.emit(f"OpBranch {merge}", f"{merge} = OpLabel")

    def return_if(self, limit: int) -> None:
        merge = self.open_if(limit)
        self.emit(f"OpReturnValue {self.load()}", f"{merge} = OpLabel")

    def open_loop(self, trips: str, control: str = "None") -> Callable[[], None]:
        """Returns what closes it."""
        counter = self.variable(self.fresh())
        header, test, body, latch, merge = (self.fresh() for _ in range(5))
        self.emit(f"OpStore {counter} {self.constant(0)}")
        self.close(header)
        self.emit(f"OpLoopMerge {merge} {latch} {control}")
        self.close(test)
        more = self.value(f"OpULessThan %bool {self.load(counter)} {trips}")
        self.emit(f"OpBranchConditional {more} {body} {merge}", f"{body} = OpLabel")

        def close_loop() -> None:
            self.close(latch)
            following = self.value(f"OpIAdd %uint {self.load(counter)} {self.constant(1)}")
            self.emit(f"OpStore {counter} {following}", f"OpBranch {header}", f"{merge} = OpLabel")

        return close_loop

    def barrier(self) -> None:
        self.emit(f"OpControlBarrier {self.constant(2)} {self.constant(2)} {self.constant(0x108)}")

    def call(self, function: str) -> None:
        self.emit(f"OpStore %x {self.value(f'OpFunctionCall %uint %{function} {self.load()}')}")

    def end_function(self, name: str, signature: str, first: list[str], last: list[str]) -> None:
        lines = [signature, f"{self.fresh()} = OpLabel", "%x = OpVariable %local Function", *self.variables]
        text = "\n".join([*lines, *first, *self.body, *last, "OpFunctionEnd"])
        self.functions.append(f"%{name} = " + text.replace("%x", f"%{name}_x"))
        self.variables, self.body = [], []

    def end_helper(self, name: str) -> None:
        """What was emitted so far becomes `uint name(uint x)`."""
        signature = "OpFunction %uint None %helper\n%xin = OpFunctionParameter %uint"
        self.end_function(name, signature, ["OpStore %x %xin"], ["%xout = OpLoad %uint %x", "OpReturnValue %xout"])

    def end_entry_point(self, name: str) -> None:
        first = ["%xid = OpLoad %uint %id", "OpStore %x %xid"]
        last = [f"%xat = OpAccessChain %stored %buffer {self.constant(0)} %xid", "%xout = OpLoad %uint %x"]
        self.end_function(name, "OpFunction %void None %entry", first, [*last, "OpStore %xat %xout", "OpReturn"])

    def finish(self) -> str:
        self.end_entry_point("main")
        return "\n".join(
            [
                "OpCapability Shader\nOpMemoryModel Logical GLSL450",
                *(f'OpEntryPoint GLCompute %{name} "{name}" %id' for name in self.entry_points),
                *(f"OpExecutionMode %{name} LocalSize 64 1 1" for name in self.entry_points),
                "OpDecorate %id BuiltIn LocalInvocationIndex\nOpDecorate %words ArrayStride 4",
                "OpDecorate %block Block\nOpMemberDecorate %block 0 Offset 0",
                "OpDecorate %buffer DescriptorSet 0\nOpDecorate %buffer Binding 0\nOpDecorate %trips SpecId 0",
                *self.decorations,
                "%void = OpTypeVoid\n%bool = OpTypeBool\n%uint = OpTypeInt 32 0",
                "%entry = OpTypeFunction %void\n%helper = OpTypeFunction %uint %uint",
                "%words = OpTypeRuntimeArray %uint\n%block = OpTypeStruct %words",
                "%local = OpTypePointer Function %uint\n%input = OpTypePointer Input %uint",
                "%stored = OpTypePointer StorageBuffer %uint\n%pblock = OpTypePointer StorageBuffer %block",
                "%id = OpVariable %input Input\n%buffer = OpVariable %pblock StorageBuffer",
                "%trips = OpSpecConstant %uint 4",
                *(f"%c{value} = OpConstant %uint {value}" for value in sorted(self.constants)),
                *self.globals,
                *self.functions,
                "",
            ]
        )


def calls(k: Kernel, n: int) -> None:
    """calls to a helper with a loop and three returns"""
    k.return_if(4_000_000_000)
    close_loop = k.open_loop("%trips")
    k.mix(k.load(k.word(64)))
    k.return_if(3_000_000_000)
    close_loop()
    k.end_helper("step")
    for _ in range(n):
        k.call("step")


def call_depth(k: Kernel, n: int) -> None:
    """functions, each calling the next"""
    for i in range(n):
        k.mix(k.constant(i))
        if i:
            k.call(f"f{i - 1}")
        k.end_helper(f"f{i}")
    k.call(f"f{n - 1}")


def returns(k: Kernel, n: int) -> None:
    """early returns from one loop"""
    close_loop = k.open_loop("%trips")
    for i in range(n):
        k.mix(k.constant(i))
        k.return_if(4_000_000_000 + i)
    close_loop()
    k.end_helper("search")
    k.call("search")


def branches(k: Kernel, n: int) -> None:
    """branches in a row, each writing its own variable"""
    for i in range(n):
        merge = k.open_if(i)
        k.mix(k.load(k.word(i)), k.variable(f"%v{i}"))
        k.close(merge)
    for i in range(n):
        k.mix(k.load(f"%v{i}"))


def loops(k: Kernel, n: int) -> None:
    """loops in a row, each with a barrier"""
    for i in range(n):
        close_loop = k.open_loop("%trips")
        k.mix(k.load(k.word(i)))
        k.barrier()
        close_loop()


def flags(k: Kernel, n: int) -> None:
    """barriers, each behind a word of a buffer whose other words are written"""
    for i in range(32, 32 + n):  # The first 64 words get the results.
        k.emit(f"OpStore {k.word(2 * i)} {k.load()}")
        condition = k.value(f"OpIEqual %bool {k.load(k.word(2 * i + 1))} {k.constant(0)}")
        then, merge = k.fresh(), k.fresh()
        k.emit(f"OpSelectionMerge {merge} None", f"OpBranchConditional {condition} {then} {merge}")
        k.emit(f"{then} = OpLabel")
        k.barrier()
        k.close(merge)


def unrolled_loops(k: Kernel, n: int) -> None:
    """loops in a row that ask to be unrolled"""
    for i in range(n):
        close_loop = k.open_loop(k.constant(4), "Unroll")
        k.mix(k.constant(i))
        close_loop()


def nested_branches(k: Kernel, n: int) -> None:
    """branches inside each other"""
    merges = []
    for i in range(n):
        merges.append(k.open_if(i))
        k.mix(k.load(k.word(i)))
    for merge in reversed(merges):
        k.close(merge)


def nested_loops(k: Kernel, n: int) -> None:
    """loops inside each other, with a return from the innermost"""
    closers = [k.open_loop("%trips") for _ in range(n)]
    k.mix(k.constant(7))
    k.return_if(4_000_000_000)
    for close_loop in reversed(closers):
        close_loop()
    k.end_helper("nest")
    k.call("nest")


def phis(k: Kernel, n: int) -> None:
    """variables that pass a value along, one step in each trip of a loop"""
    close_loop = k.open_loop("%trips")
    previous = "%x"
    for i in range(n):
        k.mix(k.load(k.variable(f"%v{i}")), previous)
        previous = f"%v{i}"
    k.mix(k.load(), previous)
    close_loop()


def cases(k: Kernel, n: int) -> None:
    """cases of one switch, half of which fall through"""
    targets = " ".join(f"{i} %case{i}" for i in range(n))
    k.emit("OpSelectionMerge %end None", f"OpSwitch {k.load()} %end {targets}")
    for i in range(n):
        k.emit(f"%case{i} = OpLabel")
        k.mix(k.constant(i))
        k.emit(f"OpBranch %case{i + 1}" if i % 2 and i + 1 < n else "OpBranch %end")
    k.emit("%end = OpLabel")


def stores(k: Kernel, n: int) -> None:
    """loads and stores of a buffer in one block"""
    for i in range(n):
        k.mix(k.load(k.word(i // 2)), k.word(i))


def members(k: Kernel, n: int) -> None:
    """elements of a local array, written one by one"""
    k.globals += [f"%array = OpTypeArray %uint {k.constant(n)}", "%parray = OpTypePointer Function %array"]
    k.variables.append("%all = OpVariable %parray Function")
    elements = [k.value(f"OpAccessChain %local %all {k.constant(i)}") for i in range(n)]
    for i, element in enumerate(elements):
        k.emit(f"OpStore {element} {k.load(k.word(i))}")
    for element in elements:
        k.mix(k.load(element))


def inserts(k: Kernel, n: int) -> None:
    """insertions into one array value"""
    k.globals += [f"%array = OpTypeArray %uint {k.constant(n)}", "%empty = OpConstantNull %array"]
    array = "%empty"
    for i in range(n):
        array = k.value(f"OpCompositeInsert %array {k.load(k.word(i))} {array} {i}")
    for i in range(n):
        k.mix(k.value(f"OpCompositeExtract %uint {array} {i}"))


def types(k: Kernel, n: int) -> None:
    """struct types, each with a private variable"""
    for i in range(n):
        k.globals += [
            f"%s{i} = OpTypeStruct %uint %bool",
            f"%ps{i} = OpTypePointer Private %s{i}",
            f"%zero{i} = OpConstantNull %s{i}",
            f"%g{i} = OpVariable %ps{i} Private %zero{i}",
        ]
        k.mix(k.load(), field := k.value(f"OpAccessChain %private %g{i} {k.constant(0)}"))
        k.mix(k.load(field))
    k.globals.append("%private = OpTypePointer Private %uint")


def type_depth(k: Kernel, n: int) -> None:
    """array types inside each other"""
    k.globals.append(f"%a0 = OpTypeArray %uint {k.constant(1)}")
    k.globals += [f"%a{i} = OpTypeArray %a{i - 1} {k.constant(1)}" for i in range(1, n + 1)]
    k.globals.append(f"%pa = OpTypePointer Function %a{n}")
    k.variables.append("%deep = OpVariable %pa Function")
    value = k.load()
    for i in range(n + 1):
        value = k.value(f"OpCompositeConstruct %a{i} {value}")
    k.emit(f"OpStore %deep {value}")
    value = k.value(f"OpLoad %a{n} %deep")
    for i in reversed(range(n)):
        value = k.value(f"OpCompositeExtract %a{i} {value} 0")
    k.mix(k.value(f"OpCompositeExtract %uint {value} 0"))


def spec_operations(k: Kernel, n: int) -> None:
    """specialization constants, each computed from the last"""
    last = "%trips"
    for i in range(n):
        k.globals.append(f"%spec{i} = OpSpecConstantOp %uint IAdd {last} {k.constant(i)}")
        last = f"%spec{i}"
    close_loop = k.open_loop(last)
    k.barrier()
    close_loop()


def entry_points(k: Kernel, n: int) -> None:
    """entry points that share a function which asks for the stage"""
    k.decorations.append(f"OpDecorate %stage SpecId {STAGE_SPEC_ID}")
    k.globals.append("%stage = OpSpecConstant %uint 0")
    k.mix("%stage")
    k.barrier()
    k.end_helper("shared")
    for i in range(1, n):
        k.call("shared")
        k.end_entry_point(f"main{i}")
        k.entry_points.append(f"main{i}")


Shape = Callable[[Kernel, int], None]

# With the largest size that is tried; SPIR-V's own limits cap the nesting and the cases.
SHAPES: dict[Shape, int] = {
    calls: 10_000,
    call_depth: 10_000,
    returns: 10_000,
    branches: 10_000,
    loops: 10_000,
    flags: 5_000,
    unrolled_loops: 5_000,
    nested_branches: 1_000,
    nested_loops: 500,
    phis: 10_000,
    cases: 16_000,
    stores: 20_000,
    members: 10_000,
    inserts: 10_000,
    types: 10_000,
    type_depth: 10_000,
    spec_operations: 20_000,
    entry_points: 5_000,
}

TARGET_ENV = "vulkan1.1"


def assembly(shape: Shape, size: int) -> str:
    kernel = Kernel()
    shape(kernel, size)
    return "; Version: 1.3\n" + kernel.finish()
