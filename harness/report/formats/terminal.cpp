#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>

#include "harness/report/formats/document.hpp"
#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

// One very long name must not pad every other row to its width.
constexpr std::size_t widest_column = 60;

std::string one_line(std::string_view text) { return replace_all(printable(text), "\n", " "); }

// Columns on screen: {fmt} pads to a width, and knows which characters take two.
std::size_t width_of(std::string_view text) {
  return text.size() - (fmt::formatted_size("{:{}}", text, text.size() + 1) - text.size() - 1);
}

class Terminal {
 public:
  explicit Terminal(Colour colour) : colour_(colour) {}
  std::string take() { return std::move(out_); }

  void operator()(const Heading& heading) {
    separate();
    out_ += styled(one_line(heading.text), "1") + '\n';
    after_heading_ = true;
  }

  void operator()(const Text& text) {
    separate();
    out_ += toned(printable(text.text), text.tone) + '\n';
  }

  void operator()(const Table& table) {
    separate();
    std::vector<std::vector<Text>> rows(1);
    for (const auto& column : table.columns) rows[0].emplace_back(column.title, Tone::muted);
    rows.insert(rows.end(), table.rows.begin(), table.rows.end());
    std::vector<std::size_t> widths(table.columns.size());
    for (auto& row : rows) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        row[i].text = one_line(row[i].text);
        widths[i] = std::clamp(width_of(row[i].text), widths[i], widest_column);
      }
    }
    for (const auto& row : rows) add_row(table, row, widths);
  }

  void operator()(const Notice& notice) {
    constexpr std::string_view indent = "\n        ";
    separate();
    out_ += toned(fmt::format("{:<7}", notice.label.text), notice.label.tone) + ' ' +
            one_line(notice.subject);
    if (!notice.detail.empty()) {
      out_.append(indent).append(replace_all(printable(notice.detail), "\n", indent));
    }
    if (!notice.rerun.empty()) out_.append(indent).append("rerun: " + one_line(notice.rerun));
    out_ += '\n';
  }

 private:
  void separate() {
    if (!std::exchange(after_heading_, false) && !out_.empty()) out_ += '\n';
  }

  void add_row(const Table& table, const std::vector<Text>& row,
               const std::vector<std::size_t>& widths) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], width_of(row[i].text)), ' ');
      const std::string cell = toned(row[i].text, row[i].tone);
      line += "  ";
      line += table.columns[i].align == Table::Align::right ? padding + cell : cell + padding;
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out_ += line + '\n';
  }

  std::string styled(const std::string& text, const char* code) const {
    if (colour_ == Colour::off || text.empty()) return text;
    return fmt::format("\x1b[{}m{}\x1b[0m", code, text);
  }

  std::string toned(const std::string& text, Tone tone) const {
    switch (tone) {
      case Tone::good: return styled(text, "32");
      case Tone::bad: return styled(text, "1;31");
      case Tone::caution: return styled(text, "33");
      case Tone::muted: return styled(text, "2");
      case Tone::plain: break;
    }
    return text;
  }

  Colour colour_;
  std::string out_;
  bool after_heading_ = false;
};

}  // namespace

Colour colour_for_stdout() {
  const char* refused = std::getenv("NO_COLOR");
  const bool wanted = refused == nullptr || *refused == '\0';
  return wanted && isatty(STDOUT_FILENO) != 0 ? Colour::on : Colour::off;
}

std::string render_terminal(const Document& document, Colour colour) {
  Terminal terminal(colour);
  for (const Block& block : document) std::visit(terminal, block);
  return terminal.take();
}

}  // namespace xtc::report
