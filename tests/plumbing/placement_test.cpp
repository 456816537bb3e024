// Where `--fix` writes a barrier, and how it looks.
#include "driver/fix/module_difference.hpp"
#include "driver/fix/source_text.hpp"

#include <muster/muster.hpp>

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace muster::driver {
namespace {

using enum BarrierProposal::Place;

/// Line 1 is that of the function's head.
std::string withBarrier(const std::string& body, uint32_t line, BarrierProposal::Place place, uint32_t column = 0) {
    const std::string head = "void main() {\n";
    const SourceText text("a.comp", head + body + "}\n", true);
    const std::vector<NewBarrier> places = text.placesFor({{.line = line, .column = column}, place});
    if (places.empty()) return "nowhere";
    const std::string edited = text.bytesWith(text.editsFor({places.data(), 1}));
    return edited.substr(head.size(), edited.size() - head.size() - 2);
}

TEST(Placement, KeepsIndentationCommentsAndPragmasWithTheirStatements) {
    EXPECT_EQ(withBarrier("\ta(); // {\n\t// Then b.\n\tb(1,\n\t  2);\n", 5, BeforeStatement),
              "\ta(); // {\n\tbarrier();\n\t// Then b.\n\tb(1,\n\t  2);\n");
    EXPECT_EQ(withBarrier("  a(\"}\"); /* x\n y */\n  b();\n", 2, AfterStatement),
              "  a(\"}\"); /* x\n y */\n  barrier();\n  b();\n");
    EXPECT_EQ(withBarrier("#if A\n#pragma unroll\n  for (;;) { a(); }\n#endif\n", 4, BeforeStatement),
              "#if A\n  barrier();\n#pragma unroll\n  for (;;) { a(); }\n#endif\n");
    EXPECT_EQ(withBarrier("  [unroll]\n  UNROLL for (;;) a();\n", 3, BeforeStatement),
              "  barrier();\n  [unroll]\n  UNROLL for (;;) a();\n");
    EXPECT_EQ(withBarrier("  // Nothing.\n", 2, BeforeStatement), "nowhere");
}

TEST(Placement, GivesABodyItsBraces) {
    EXPECT_EQ(withBarrier("  for (;;) // All.\n    a();\n  b();\n", 2, EndOfLoopBody),
              "  for (;;) { // All.\n    a();\n    barrier();\n  }\n  b();\n");
    EXPECT_EQ(withBarrier("  while (c) if (d) a(); else b();\n", 2, EndOfLoopBody),
              "  while (c) { if (d) a(); else b(); barrier(); }\n");
    EXPECT_EQ(withBarrier("  if (c)\n    a();\n  else\n    b();\n", 5, BeforeStatement),
              "  if (c)\n    a();\n  else {\n    barrier();\n    b();\n  }\n");
}

TEST(Placement, FindsTheEndsOfStatements) {
    EXPECT_EQ(withBarrier("  if (c) {\n    a();\n  } else if (d) b();\n  e();\n", 2, AfterStatement),
              "  if (c) {\n    a();\n  } else if (d) b();\n  barrier();\n  e();\n");
    EXPECT_EQ(withBarrier("  do {\n    a();\n  } while (f(c));\n", 2, AfterStatement),
              "  do {\n    a();\n  } while (f(c));\n  barrier();\n");
    EXPECT_EQ(withBarrier("  do {\n    a();\n  } while (c);\n", 4, EndOfLoopBody),
              "  do {\n    a();\n    barrier();\n  } while (c);\n");
    EXPECT_EQ(withBarrier("  int a[] = {\n    1, 2};\n", 3, AfterStatement),
              "  int a[] = {\n    1, 2};\n  barrier();\n");
    EXPECT_EQ(withBarrier("  switch (c) { case E::A: a(); b(); }\n", 2, BeforeStatement, 33),
              "  switch (c) { case E::A: a(); barrier(); b(); }\n");
}

TEST(Placement, KeepsTheEncodingAndTheLineEnds) {
    const auto utf16 = [](std::u16string_view units) {
        std::string bytes = "\xFE\xFF";
        for (const char16_t unit : units) bytes += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
        return bytes;
    };
    const SourceText text("a.hlsl", utf16(u"void f() {\r\n a(); // \U0001F600é\r\n}"), false);
    const auto edits = text.editsFor(text.placesFor({{.line = 2}, AfterStatement, BarrierProposal::Memory::Buffer}));
    EXPECT_EQ(text.bytesWith(edits),
              utf16(u"void f() {\r\n a(); // \U0001F600é\r\n DeviceMemoryBarrierWithGroupSync();\r\n}"));
    EXPECT_EQ(edits.at(0).line, 2U);
    EXPECT_EQ(edits.at(0).column, 13U);
}

TEST(ModuleDifference, SeesEverythingButBarriers) {
    const auto moduleOf = [](const std::string& body) {
        const std::string text = "#version 450\nlayout(binding = 0) buffer A { uint a; };\n"
                                 "layout(binding = 1) buffer B { uint b; };\nvoid main() { " +
                                 body + " }";
        return compile(Source{"a.comp", text}, {.level = Level::Untouched, .check = false}).spirv;
    };
    const auto original = moduleOf("if (a > 7u) a = 1u; b = 2u;");
    EXPECT_TRUE(differsOnlyInBarriers(original, moduleOf("barrier(); if (a > 7u) { a = 1u; barrier(); } b = 2u;")));
    EXPECT_FALSE(differsOnlyInBarriers(original, moduleOf("if (a > 7u) barrier(); a = 1u; b = 2u;")));
    EXPECT_FALSE(differsOnlyInBarriers(original, moduleOf("if (a > 7u) a = 1u; barrier(); b = 3u;")));
    EXPECT_FALSE(differsOnlyInBarriers(original, moduleOf("if (b > 7u) b = 1u; barrier(); a = 2u;")));
}

} // namespace
} // namespace muster::driver
