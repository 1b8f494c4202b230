#pragma once

#include <string>
#include <variant>
#include <vector>

// Readable output, described once and rendered for a terminal, as Markdown or as HTML. Every string
// is plain text: escaping is the renderer's job alone.
namespace xtc::report {

enum class Tone { plain, good, bad, caution, muted };

struct Text {
  Text(std::string text = "", Tone tone = Tone::plain) : text(std::move(text)), tone(tone) {}
  Text(const char* text) : text(text) {}

  std::string text;
  Tone tone = Tone::plain;
};

struct Heading {
  std::string text;
};

struct Table {
  enum class Align { left, right };
  struct Column {
    std::string title;
    Align align = Align::left;
  };

  std::vector<Column> columns;
  std::vector<std::vector<Text>> rows;  // each has a cell for every column

  void drop_empty_columns();
};

// One thing to look at, such as a failed check.
struct Notice {
  Text label;
  std::string subject;
  std::string detail;  // may have several lines
  std::string rerun;
};

using Block = std::variant<Heading, Text, Table, Notice>;
using Document = std::vector<Block>;

inline void append(Document& document, const Document& more) {
  document.insert(document.end(), more.begin(), more.end());
}

enum class Colour { off, on };
// On when standard output is a terminal and NO_COLOR is not set.
Colour colour_for_stdout();

std::string render_terminal(const Document& document, Colour colour);
std::string render_markdown(const Document& document);
// The elements only; see html_page().
std::string render_html(const Document& document);

}  // namespace xtc::report
