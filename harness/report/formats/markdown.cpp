#include "harness/report/formats/formats.hpp"
#include "harness/report/formats/sections.hpp"
#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

// Safe anywhere but at the start of a line, which is never a user's text. The result is one line.
std::string escaped(std::string_view raw) {
  const std::string text = printable(raw);
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    switch (const char c = text[at]) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '\n': out += "<br>"; break;
      default:
        // GitHub also makes formulas of $x$, and links of "www." and "://".
        const bool makes_link =
            (c == '.' && out.ends_with("www")) || text.compare(at, 3, "://") == 0;
        if (makes_link || std::string_view("\\`*_[]|~#$").find(c) != std::string_view::npos) {
          out += '\\';
        }
        out += c;
    }
  }
  return out;
}

std::string toned(const Text& text) {
  const bool strong = text.tone == Tone::bad && !text.text.empty();
  return strong ? "**" + escaped(text.text) + "**" : escaped(text.text);
}

std::string markdown_of(const Heading& heading) { return "### " + escaped(heading.text) + '\n'; }

std::string markdown_of(const Text& text) { return toned(text) + '\n'; }

std::string markdown_of(const Table& table) {
  std::string out = "|";
  std::string rule = "|";
  for (const Table::Column& column : table.columns) {
    out += ' ' + escaped(column.title) + " |";
    rule += column.align == Table::Align::right ? "--:|" : "---|";
  }
  out += '\n' + rule + '\n';
  for (const auto& row : table.rows) {
    for (const Text& cell : row) out += "| " + toned(cell) + ' ';
    out += "|\n";
  }
  return out;
}

std::string markdown_of(const Notice& notice) {
  std::string out = "- **" + escaped(notice.label.text) + "** " + escaped(notice.subject);
  if (!notice.detail.empty()) out += "<br>" + escaped(notice.detail);
  if (!notice.rerun.empty()) out += "<br>rerun: <code>" + escaped(notice.rerun) + "</code>";
  return out + '\n';
}

}  // namespace

std::string render_markdown(const Document& document) {
  std::string out;
  for (const Block& block : document) {
    if (!out.empty()) out += '\n';
    out += std::visit([](const auto& each) { return markdown_of(each); }, block);
  }
  return out;
}

std::string to_markdown(const Report& report) {
  return render_markdown(document_of(
      report,
      {verdict_section, warnings_section, failures_section, matrix_section, native_costs_section,
       instructions_section, emulated_costs_section, exemptions_section, targets_section}));
}

}  // namespace xtc::report
