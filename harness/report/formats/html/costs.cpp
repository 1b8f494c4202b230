#include <algorithm>

#include <fmt/format.h>

#include "harness/report/formats/html/parts.hpp"
#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

std::string chips(const Guarantees& guarantees) {
  std::string out;
  const auto add = [&](const char* tone, const char* mark, const std::string& name) {
    out += fmt::format("<span class=\"chip {}\">{}{}</span>", tone, mark, html_escaped(name));
  };
  for (const std::string& name : guarantees.notable()) add("good", "\u2713 ", name);
  for (const std::string& name : guarantees.broken) add("caution", "\u2717 ", name);
  if (out.empty()) add("muted", "", "not verified");
  return out;
}

// Where the bars end. One substrate is often a hundred times the rest, and would flatten them; its
// bar runs off the edge instead.
double full_scale(const CostGroup& group) {
  constexpr double widest_step = 6;
  double top = group.rows.front().cost.high;
  for (std::size_t i = 1; i < group.rows.size(); ++i) {
    const bool most_are_shown = 2 * i > group.rows.size();
    if (most_are_shown && top > 0 && group.rows[i].cost.value > widest_step * top) return top * 1.2;
    top = std::max(top, group.rows[i].cost.high);
  }
  return top > 0 ? top : 1;
}

std::string bar_row(const CostGroup::Row& row, double scale, const Matrix& matrix) {
  const auto& [result, cost] = row;
  const auto percent = [&](double value) { return std::min(100 * value / scale, 100.0); };
  const bool off_scale = cost.value > scale;
  std::string bar = fmt::format(R"(<i class="bar{}" style="width:{:.2f}%"></i>)",
                                off_scale ? " cut" : "", percent(cost.value));
  std::string detail;
  if (result->samples.size() > 1) {
    detail = format_interval(cost);
    if (!off_scale) {
      bar += fmt::format(R"(<i class="whisker" style="left:{:.2f}%;width:{:.2f}%"></i>)",
                         percent(cost.low), percent(cost.high) - percent(cost.low));
    }
  }
  std::string label = fmt::format("<b>{}</b>", html_escaped(variant_of(result->key)));
  if (!result->key.substrate.empty()) label += chips(guarantees_of(matrix, result->key));
  if (result->against) {
    label += fmt::format("<small>{}</small>", html_escaped(format_against(*result->against)));
  }
  return fmt::format(
      "<li class=\"{}\"><div class=\"label\">{}</div><div "
      "class=\"value\"><b>{}</b><small>{}</small>"
      "</div><div class=\"track\">{}</div></li>\n",
      html_series_class(result->key.substrate), label, format_figure(cost.value), detail, bar);
}

std::string chart(const CostGroup& group, const Matrix& matrix) {
  const Result& first = group.first();
  std::string out = fmt::format(
      "<figure class=\"card\"><figcaption><h3>{}</h3><small>{}</small></figcaption>"
      "<ol class=\"bars\">\n",
      html_escaped(first.key.name), html_escaped(unit_of(first)));
  const double scale = full_scale(group);
  for (const CostGroup::Row& row : group.rows) out += bar_row(row, scale, matrix);
  return out + "</ol></figure>\n";
}

}  // namespace

std::string html_series_class(const std::string& substrate) {
  // Any other name is the user's own switch, which gets the first colour.
  static const std::map<std::string, int> colours{
      {"asm", 1},   {"asm-lean", 2},      {"stackless", 3},   {"ucontext", 4},
      {"win32", 4}, {"boost-context", 5}, {"boost-fiber", 5}, {"boost-asio", 6},
      {"libuv", 7}, {"thread", 7},        {"onetbb", 6},      {"bare", 4}};
  return fmt::format("series-{}", colours.contains(substrate) ? colours.at(substrate) : 0);
}

std::string html_cost_charts(const std::vector<CostGroup>& groups, const Matrix& matrix) {
  std::map<std::string, std::string> by_target;
  for (const CostGroup& group : groups) {
    if (!group.first().emulated) by_target[group.first().key.target] += chart(group, matrix);
  }
  std::string out;
  for (const auto& [target, charts] : by_target) {
    out += render_html({Heading{target.empty() ? "Costs" : "Costs on " + target},
                        Text("Medians with their 95% intervals; shorter is better. A bar that "
                             "fades runs off the scale. The marks are what the ABI checks showed.",
                             Tone::muted)});
    out += "<div class=\"charts\">\n" + charts + "</div>\n";
  }
  return out;
}

}  // namespace xtc::report
