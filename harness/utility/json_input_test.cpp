#include "harness/utility/json_input.hpp"

#include "harness/utility/testing.hpp"

namespace xtc {
namespace {

std::string refusal(const std::string& text, Comments comments = Comments::refused) {
  return refusal_of([&] { const JsonDocument document(text, "f.json", comments); });
}

TEST(JsonInput, AMarkAndCrlfChangeNothing) {
  const JsonDocument document("\xef\xbb\xbf{\r\n\"a\": [\"x\"]\r\n}\r\n", "f", Comments::refused);
  EXPECT_THAT(document.root().at("a").strings(), ElementsAre("x"));
}

TEST(JsonInput, CommentsAreForThoseWhoAsk) {
  EXPECT_EQ(refusal("// why\n{/* no */}", Comments::allowed), "(accepted)");
  EXPECT_THAT(refusal("// why\n{}"), StartsWith("f.json: not valid JSON"));
}

TEST(JsonInput, BrokenTextIsRefusedWithItsPlace) {
  EXPECT_EQ(refusal(""), "f.json: the file is empty");
  EXPECT_THAT(refusal("{\n\"a\": [1,\n"), AllOf(StartsWith("f.json"), HasSubstr("line 3")));
  EXPECT_THAT(refusal("{} {}"), HasSubstr("line 1, column 4"));
  EXPECT_THAT(refusal("[1e999]"), HasSubstr("at byte 6"));
  EXPECT_THAT(refusal(std::string("\xff\xfe{\0}\0", 6)), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal(std::string("{}\0rest", 7)), HasSubstr("byte 3"));
  EXPECT_EQ(refusal(R"({"a": {"b": 1, "c": 2, "b": 3}})"), "f.json: a.b: this key is given twice");
  EXPECT_LT(refusal('"' + std::string(100'000, 'x')).size(), 400U);
}

TEST(JsonInput, AWrongValueIsRefusedWithItsPlace) {
  const JsonDocument document(R"({"a": {"list": ["x", 2.5], "odd": 1}})", "f", Comments::refused);
  const JsonValue& a = document.root().at("a");
  EXPECT_EQ(refusal_of([&] { a.at("list").strings(); }),
            "f: a.list[1]: expected a string, found a number");
  EXPECT_EQ(refusal_of([&] { a.at("list").items()[1]->integer(0, 9); }),
            "f: a.list[1]: expected a whole number from 0 to 9");
  EXPECT_EQ(refusal_of([&] { a.at("gone"); }), "f: a: \"gone\" is missing");
  EXPECT_EQ(refusal_of([&] { a.allow_only({"list", "even"}); }),
            "f: a.odd: unknown key; the valid keys are list, even");
}

TEST(JsonInput, NestingHasALimit) {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  EXPECT_EQ(refusal(nested(max_json_depth)), "(accepted)");
  EXPECT_EQ(refusal(nested(max_json_depth + 1)), "f.json: past the limit of 64 levels of nesting");
}

TEST(JsonInput, TheNumberOfValuesHasALimit) {
  std::string text = "[";
  for (std::size_t i = 0; i < max_json_values; ++i) text += "0,";
  EXPECT_THAT(refusal(text), HasSubstr("past the limit of 5000000 values"));
}

TEST(JsonInput, AWholeNumberHasTwoBounds) {
  const JsonDocument document("[5, 1e19]", "f", Comments::refused);
  const auto& items = document.root().items();
  EXPECT_EQ(items[0]->integer(5, 5), 5);
  EXPECT_THAT(refusal_of([&] { items[0]->integer(6, 9); }), HasSubstr("from 6 to 9"));
  EXPECT_THAT(refusal_of([&] { items[0]->integer(0, 4); }), HasSubstr("from 0 to 4"));
  EXPECT_THAT(refusal_of([&] { items[1]->integer(0, INT64_MAX); }), HasSubstr("whole number"));
}

}  // namespace
}  // namespace xtc
