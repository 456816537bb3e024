"""A real client, which makes its modules at run time. `tools/setup wgpu` installs it."""

import unittest

from harness import DEPENDENCY_DIR
from layer_harness import LayerTest

PROGRAM = """
import array, sys, wgpu
device = wgpu.gpu.request_adapter_sync().request_device_sync()
module = device.create_shader_module(code='''
    override SCALE: u32 = 1;
    @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    var<workgroup> cells: array<u32, 64>;
    @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
        cells[i] = SCALE * data[i];
        BARRIER
        data[i] = cells[63 - i];
    }'''.replace("BARRIER", sys.argv[1]))
pipeline = device.create_compute_pipeline(layout="auto", compute={"module": module, "constants": {"SCALE": 3}})
if not sys.argv[1]:
    sys.exit()
buffer = device.create_buffer_with_data(data=array.array("I", range(64)), usage="STORAGE|COPY_SRC")
encoder = device.create_command_encoder()
compute = encoder.begin_compute_pass()
compute.set_pipeline(pipeline)
compute.set_bind_group(0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=[{"binding": 0, "resource": buffer}]))
compute.dispatch_workgroups(1)
compute.end()
device.queue.submit([encoder.finish()])
print(list(device.queue.read_buffer(buffer).cast("I")))
"""


class Wgpu(LayerTest):
    def test_results_stay_and_a_race_is_found(self) -> None:
        program = [DEPENDENCY_DIR / "wgpu/bin/python", self.write("program.py", PROGRAM)]
        for flags in [], ["--optimize"]:
            self.assertIn(str([3 * (63 - i) for i in range(64)]), self.run_program(flags, *program, "workgroupBarrier();"))
            self.assertEqual(self.rules(), [])
        # wgpu gives workgroup arrays a stride, which Vulkan forbids. That module is checked, and goes through as it is.
        self.assertEqual(self.report["run"]["optimized"], self.report["run"]["shaders"] - 1)
        self.assertEqual(self.report["entryPoints"][-1]["sharedMemory"], "proved")
        self.run_program([], *program, "", status=1)
        self.assertEqual(self.rules(), ["data-race"])


unittest.main()
