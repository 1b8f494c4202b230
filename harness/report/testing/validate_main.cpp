// xtc-validate-report FILE...: holds reports against the JSON Schema, for the tests.
#include <cstdio>

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "harness/utility/files.hpp"
#include "harness/utility/json_input.hpp"
#include "harness/utility/text.hpp"

namespace {

using namespace xtc;
using valijson::adapters::NlohmannJsonAdapter;

nlohmann::json load(const std::string& path) {
  return nlohmann::json::parse(read_file(path, max_json_bytes));
}

}  // namespace

int main(int argc, char** argv) {
  valijson::Schema schema;
  const nlohmann::json description = load(XTC_SOURCES "/results/report.schema.json");
  valijson::SchemaParser().populateSchema(NlohmannJsonAdapter(description), schema);

  bool valid = argc > 1;
  for (int i = 1; i < argc; ++i) {
    const nlohmann::json report = load(argv[i]);
    valijson::ValidationResults errors;
    if (valijson::Validator().validate(schema, NlohmannJsonAdapter(report), &errors)) continue;
    valid = false;
    for (const auto& error : errors) {
      std::printf("%s: %s: %s\n", argv[i], join(error.context, "").c_str(),
                  error.description.c_str());
    }
  }
  return valid ? 0 : 1;
}
