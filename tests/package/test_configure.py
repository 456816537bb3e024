"""Plain cmake, without tools/setup and the presets."""

import os
import re
import shutil
import unittest

from harness import DEPENDENCY_DIR, SOURCE_DIR, CommandTest, kernel

CMAKE = os.environ["CMAKE"]

SPIRV_PARTS = ["include/spirv*", "lib/libSPIRV*", "lib/cmake/SPIRV-Tools*", "share/cmake/SPIRV-Headers", "bin/spirv-*"]
OTHER_SDK_PARTS = [
    *("include/glslang", "lib/libglslang*", "lib/cmake/glslang", "bin/glslang*"),
    *("include/slang", "lib/libslang*", "bin/slangc"),
    *("include/vulkan", "include/vk_video", "lib/libvulkan.so*", "share/cmake/VulkanHeaders", "share/vulkan"),
]
# What a distribution's packages, or else FetchContent, supply.
GENERAL_PARTS = [
    *("include/fmt", "lib/libfmt*", "lib/cmake/fmt", "include/xxh*"),
    *("include/cereal", "include/boost", "include/utf8*", "include/uv*", "lib/libuv*"),
    *("include/nlohmann", "share/cmake/nlohmann_json", "include/toml++", "lib/cmake/tomlplusplus"),
    *("include/png*", "lib/libpng*", "include/z*.h", "lib/libz.*"),
]


class Configure(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(SOURCE_DIR, self.folder / "muster", ignore=lambda folder, names: [name for name in names if folder == str(SOURCE_DIR) and name.startswith((".", "build"))])
        self.lay_out("system", GENERAL_PARTS)

    def lay_out(self, prefix: str, parts: list[str]) -> None:
        for path in (path for part in parts for path in DEPENDENCY_DIR.glob(part)):
            link = self.folder / prefix / path.relative_to(DEPENDENCY_DIR)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path)

    def configure(self, source: str, *flags: str) -> str:
        environment = {**os.environ, "VULKAN_SDK": str(self.folder / "sdk/x86_64")}
        self.execute(CMAKE, "-S", source, "-B", "build", f"-DCMAKE_PREFIX_PATH={self.folder}/system", *flags, env=environment)
        self.assertFalse((self.folder / "muster/.deps").exists())
        return self.read("build/CMakeCache.txt").decode()

    def test_against_the_vulkan_sdk(self) -> None:
        self.lay_out("sdk/x86_64", SPIRV_PARTS + OTHER_SDK_PARTS)
        cache = self.configure("muster", "-DMUSTER_BUILD_TESTS=OFF")
        for name in ("SPIRV-Tools_DIR", "glslang_DIR", "Slang_LIBRARY", "VulkanHeaders_DIR", "MUSTER_SPIRV_GRAMMAR_DIR"):
            self.assertRegex(cache, rf"\n{name}:\w+={re.escape(str(self.folder))}/sdk/")

    def test_the_floor_plan_is_enforced(self) -> None:
        self.lay_out("sdk/x86_64", SPIRV_PARTS)
        self.configure("muster", *(f"-DMUSTER_{each}=OFF" for each in ("BUILD_TESTS", "WITH_SLANG", "WITH_GLSLANG", "WITH_VULKAN")))
        self.write("muster/source/ir/upward.hpp", '#include "pipeline/pass_list.hpp"\n')
        self.write("muster/passes/transform/cfg/circular.hpp", '#include "passes/transform/ssa/ssa_builder.hpp"\n')
        report = self.execute(CMAKE, "--build", "build", "--target", "muster_floor_plan", status=2)
        self.assertIn("source/ir/upward.hpp:1: error: source/ir may not include source/pipeline/pass_list.hpp", report)
        self.assertIn("these folders form a cycle", report)

    def test_spirv_only_as_a_subdirectory(self) -> None:
        self.lay_out("sdk/x86_64", SPIRV_PARTS)
        self.write("a.comp", kernel())
        self.write("main.c", "int main(void) { return 0; }")
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.25)\nproject(game C CXX)\nadd_subdirectory(muster)\n"
            "add_executable(game main.c)\ntarget_link_libraries(game muster::muster)\n"
            "muster_add_shaders(game SOURCES a.comp)\n",
        )
        cache = self.configure(".", "-DMUSTER_WITH_SLANG=OFF", "-DMUSTER_WITH_GLSLANG=OFF")
        self.assertNotRegex(cache, "Slang_|glslang_DIR|VulkanHeaders|GTest")


unittest.main()
