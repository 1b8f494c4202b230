#include <fmt/format.h>

#include "harness/report/formats/html/parts.hpp"
#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

const char* align_class(Table::Align align) {
  return align == Table::Align::right ? " number" : "";
}

std::string html_of(const Heading& heading) {
  return fmt::format("<h2>{}</h2>\n", html_escaped(heading.text));
}

std::string html_of(const Text& text) {
  return fmt::format("<p class=\"note {}\">{}</p>\n", html_class(text.tone),
                     html_escaped(text.text));
}

std::string html_of(const Table& table) {
  std::string out = "<div class=\"card scroll\" tabindex=\"0\"><table>\n<thead><tr>";
  for (const Table::Column& column : table.columns) {
    out += fmt::format("<th scope=\"col\" class=\"{}\">{}</th>", align_class(column.align),
                       html_escaped(column.title));
  }
  out += "</tr></thead>\n";
  for (const auto& row : table.rows) {
    out += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      out += fmt::format("<td class=\"{}{}\">{}</td>", html_class(row[i].tone),
                         align_class(table.columns[i].align), html_escaped(row[i].text));
    }
    out += "</tr>\n";
  }
  return out + "</table></div>\n";
}

std::string html_of(const Notice& notice) {
  std::string out = fmt::format(
      "<article class=\"card notice {}\"><h3><span class=\"badge\">{}</span> {}</h3>",
      html_class(notice.label.tone), html_escaped(notice.label.text), html_escaped(notice.subject));
  if (!notice.detail.empty()) out += fmt::format("<p>{}</p>", html_escaped(notice.detail));
  if (!notice.rerun.empty()) out += fmt::format("<code>{}</code>", html_escaped(notice.rerun));
  return out + "</article>\n";
}

}  // namespace

std::string html_escaped(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    switch (c) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      case '\'': out += "&#39;"; break;
      default: out += c;
    }
  }
  return out;
}

const char* html_class(Tone tone) {
  switch (tone) {
    case Tone::good: return "good";
    case Tone::bad: return "bad";
    case Tone::caution: return "caution";
    case Tone::muted: return "muted";
    case Tone::plain: break;
  }
  return "plain";
}

std::string render_html(const Document& document) {
  std::string out;
  for (const Block& block : document) {
    out += std::visit([](const auto& each) { return html_of(each); }, block);
  }
  return out;
}

std::string html_page(std::string_view title, std::string_view subtitle, std::string_view body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>
{3}</style>
</head>
<body>
<header><h1>{0}</h1><p>{1}</p></header>
<main>
{2}</main>
</body>
</html>
)",
                     html_escaped(title), html_escaped(subtitle), body, stylesheet);
}

}  // namespace xtc::report
