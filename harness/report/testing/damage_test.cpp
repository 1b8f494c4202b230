#include <cstdint>
#include <random>

#include "harness/report/testing/support.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/json_input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace xtc::report {
namespace {

// Most random damage only breaks the syntax, so this mostly swaps one value for an awkward one.
void damage(std::string& text, std::size_t from, std::mt19937& random) {
  static constexpr const char* values[] = {
      "0",   "-1",   "1e15",  "1e-15",   "1e308", "null",        "true",     "[]",       "{}",
      "[0]", "\"\"", "\"0\"", "\"a/0\"", "\"/\"", "\"\\u0000\"", "\"fail\"", "\"bytes\""};
  const std::size_t at = from + random() % (text.size() - from);
  const std::size_t start = text.find_first_of(":,", at);
  if (random() % 5 == 0 || start == std::string::npos) {
    text[at] = static_cast<char>(random());
    return;
  }
  const std::size_t end = text.find_first_of(",]}", start + 1);
  text.replace(start + 1, end - start - 1, values[random() % std::size(values)]);
}

TEST(Damage, ADamagedReportIsRefusedOrUsable) {
  std::mt19937 random(3);
  for (const char* name : {"schema-1.json", "google-benchmark.json"}) {
    const std::string original = read_file(testdata(name), max_json_bytes);
    // Our reader does not look at our own "benchmarks".
    const std::size_t ours = original.find("\"xtc\"");
    int accepted = 0;
    constexpr int trials = 600;
    for (int trial = 0; trial < trials; ++trial) {
      std::string text = original;
      damage(text, ours == std::string::npos ? 0 : ours, random);
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
      ASSERT_NO_THROW(accepted += LLVMFuzzerTestOneInput(bytes, text.size()) == 0) << text;
    }
    EXPECT_GT(accepted, trials / 20) << name;
    EXPECT_LT(accepted, trials) << name;
  }
}

}  // namespace
}  // namespace xtc::report
