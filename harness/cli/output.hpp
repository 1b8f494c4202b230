// The --format and -o options of the commands that show a report.
#pragma once

#include <string>
#include <vector>

#include "harness/cli/command.hpp"
#include "harness/report/formats/document.hpp"

namespace xtc::cli {

class Output {
 public:
  // The options point into this object.
  std::vector<Option> options(const std::vector<std::string>& formats);

  // The one named, or else the one that the file's name suggests, or else the table.
  std::string format() const;
  report::Colour colour() const;
  bool is_table_on_stdout() const { return path_ == "-" && format() == "table"; }

  // Refuses to replace one of the reports that it was made from.
  void write(const std::string& text, const std::vector<std::string>& inputs) const;

 private:
  std::string format_;
  std::string path_ = "-";
};

}  // namespace xtc::cli
