#include "harness/utility/text.hpp"

#include "harness/utility/testing.hpp"

namespace xtc {
namespace {

TEST(Text, PrintableSpellsOutWhatATerminalWouldObey) {
  EXPECT_EQ(printable("caf\u00e9 \u65e5\r\n\tx"), "caf\u00e9 \u65e5\n x");
  EXPECT_EQ(printable("\x1b[2J\r\x7f"), R"(\x1b[2J\x0d\x7f)");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");
  EXPECT_EQ(printable("\xe9t\xc3"), R"(\xe9t\xc3)");
  EXPECT_EQ(printable("\xef\xbf\xbf"), R"(\xef\xbf\xbf)");  // XML bars U+FFFF
}

TEST(Text, ShorteningKeepsCharactersWhole) {
  EXPECT_EQ(shortened("abc", 3), "abc");
  EXPECT_EQ(shortened("ab\u00e9z", 3), "ab...");
}

TEST(Text, FiguresHaveThreeDigits) {
  const std::pair<double, const char*> figures[] = {
      {0, "0"},       {0.4912, "0.491"}, {4.9, "4.90"},     {9.999, "10.0"},
      {99.96, "100"}, {547.4, "547"},    {8912.2, "8,912"}, {1e6, "1,000,000"}};
  for (const auto& [value, text] : figures) EXPECT_EQ(format_figure(value), text);
  EXPECT_EQ(format_count(20), "20");
  EXPECT_EQ(format_count(1021.5), "1,021.5");
}

TEST(Text, OnlyOneIsSingular) {
  EXPECT_EQ(counted(1, "row"), "1 row");
  EXPECT_EQ(counted(1000, "row"), "1,000 rows");
}

}  // namespace
}  // namespace xtc
