#include "harness/cli/output.hpp"

#include <strings.h>

#include <filesystem>

#include "harness/utility/error.hpp"
#include "harness/utility/files.hpp"

namespace xtc::cli {

std::vector<Option> Output::options(const std::vector<std::string>& formats) {
  return {
      {"--format", &format_, "FORMAT", "Default: what -o's name suggests, or table", formats},
      {"-o,--output", &path_, "FILE", "Default: standard output"},
  };
}

std::string Output::format() const {
  if (!format_.empty()) return format_;
  static constexpr std::pair<const char*, const char*> by_extension[] = {{".md", "markdown"},
                                                                         {".html", "html"},
                                                                         {".xml", "junit"},
                                                                         {".csv", "csv"},
                                                                         {".json", "json"}};
  const std::filesystem::path extension = std::filesystem::path(path_).extension();
  for (const auto& [ending, format] : by_extension) {
    if (strcasecmp(extension.c_str(), ending) == 0) return format;
  }
  return "table";
}

report::Colour Output::colour() const {
  return path_ == "-" ? report::colour_for_stdout() : report::Colour::off;
}

void Output::write(const std::string& text, const std::vector<std::string>& inputs) const {
  for (const std::string& input : inputs) {
    std::error_code ignored;
    if (path_ != "-" && std::filesystem::equivalent(input, path_, ignored)) {
      throw InputError("-o " + path_ + " would replace the report that is being read");
    }
  }
  write_file(path_, text);
}

}  // namespace xtc::cli
