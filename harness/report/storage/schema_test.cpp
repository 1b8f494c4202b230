// testdata/schema-1.json is a report as the first release wrote it. Never edit or regenerate it.
#include <set>

#include <nlohmann/json.hpp>

#include "harness/report/storage/report_file.hpp"
#include "harness/report/testing/support.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/json_input.hpp"

namespace xtc::report {
namespace {

using nlohmann::json;

json json_file(const std::string& path) { return json::parse(read_file(path, max_json_bytes)); }

json rewritten_fixture() { return json::parse(to_json(load_report(testdata("schema-1.json")))); }

TEST(Schema, TheFirstReleasesReportOpensWhole) {
  for (const json& change : json::diff(json_file(testdata("schema-1.json")), rewritten_fixture())) {
    EXPECT_EQ(change["op"], "add") << change;
  }
}

// The schema allows unknown keys, so validation alone would not notice one that it left out.
TEST(Schema, ItDescribesTheKeysThatAreWrittenAndTheFixtureHasThemAll) {
  const json schema = json_file(XTC_SOURCES "/results/report.schema.json");
  const json xtc = rewritten_fixture()["xtc"];
  const auto keys_of = [](const json& objects) {
    std::set<std::string> keys;
    for (const json& object : objects) {
      for (const auto& member : object.items()) keys.insert(member.key());
    }
    return keys;
  };
  const auto described = [&](const json& part) {
    return keys_of(json::array({part["properties"]}));
  };
  EXPECT_EQ(keys_of(json::array({xtc})), described(schema["properties"]["xtc"]));
  EXPECT_EQ(keys_of(xtc["targets"]), described(schema["definitions"]["target"]));
  EXPECT_EQ(keys_of(xtc["checks"]), described(schema["definitions"]["check"]));
  EXPECT_EQ(keys_of(xtc["results"]), described(schema["definitions"]["result"]));
  EXPECT_EQ(keys_of(xtc["unmeasured"]), described(schema["definitions"]["unmeasured"]));
}

}  // namespace
}  // namespace xtc::report
