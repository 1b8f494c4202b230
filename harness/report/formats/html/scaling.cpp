#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "harness/report/formats/html/parts.hpp"
#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

// Workloads whose names differ only in a final number.
struct Family {
  using Line = std::map<double, Estimate>;
  std::map<std::pair<std::string, std::string>, Line> lines;  // by substrate and poller
  std::set<double> counts;
  std::set<double> costs;
};

class LogAxis {
 public:
  LogAxis(double least, double most, double from, double to)
      : least_(least), most_(most), from_(from), to_(to) {}
  double operator()(double value) const {
    const double along = std::log(std::clamp(value, least_, most_) / least_);
    return std::lerp(from_, to_, along / std::log(most_ / least_));
  }

 private:
  double least_, most_, from_, to_;
};

// The plot's edges within a view box of 440 by 250.
constexpr double left = 54, right = 426, top = 12, bottom = 222;

// Round values that enclose the costs: 1, 2, 5, 10 and so on, or powers of ten over a wide range.
std::vector<double> cost_ticks(double least, double most) {
  const std::vector<double> steps =
      most / least > 200 ? std::vector{1.0} : std::vector{1.0, 2.0, 5.0};
  std::vector<double> ticks;
  for (auto exponent = static_cast<int>(std::floor(std::log10(least))) - 1;; ++exponent) {
    for (const double step : steps) {
      const double tick = step * std::pow(10.0, exponent);
      if (tick < least) ticks.clear();
      ticks.push_back(tick);
      if (tick > most) return ticks;
    }
  }
}

std::string axes(const Family& family, const std::vector<double>& ticks, const LogAxis& x,
                 const LogAxis& y) {
  std::string out;
  for (const double tick : ticks) {
    out += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", left, y(tick), right);
    out += fmt::format(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)", left - 8,
                       y(tick) + 4, format_count(tick));
  }
  constexpr double label_width = 44;
  double free_from = 0;
  for (const double count : family.counts) {
    if (x(count) < free_from) continue;
    out += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x(count),
                       bottom + 20, format_count(count));
    free_from = x(count) + label_width;
  }
  return out;
}

std::string plot(const Family::Line& line, const std::string& name, const LogAxis& x,
                 const LogAxis& y) {
  std::string points;
  std::string marks;
  for (const auto& [count, cost] : line) {
    points += fmt::format("{:.1f},{:.1f} ", x(count), y(cost.value));
    marks += fmt::format(
        R"(<path d="M{0:.1f} {2:.1f}V{3:.1f}"/><circle cx="{0:.1f}" cy="{1:.1f}" r="3.5">)"
        "<title>{4} at {5}: {6} ({7})</title></circle>",
        x(count), y(cost.value), y(cost.low), y(cost.high), name, format_count(count),
        format_figure(cost.value), format_interval(cost));
  }
  return fmt::format(R"(<polyline points="{}"/>{})", points, marks);
}

std::string chart(const std::string& title, const std::string& unit, const Family& family) {
  const std::vector<double> ticks = cost_ticks(*family.costs.begin(), *family.costs.rbegin());
  const LogAxis x(*family.counts.begin(), *family.counts.rbegin(), left + 14, right - 20);
  const LogAxis y(ticks.front(), ticks.back(), bottom, top);
  std::string drawing = axes(family, ticks, x, y);
  std::string legend;
  std::map<std::string, int> uses;  // lines of one colour differ by their dashes
  for (const auto& [variant, line] : family.lines) {
    const std::string name = html_escaped(variant_of({"", "", variant.first, variant.second}));
    std::string style = html_series_class(variant.first);
    style += fmt::format(" dash-{}", uses[style]++ % 3);
    drawing += fmt::format("<g class=\"{}\">{}</g>\n", style, plot(line, name, x, y));
    legend += fmt::format("<li class=\"{}\">{}</li>", style, name);
  }
  return fmt::format(
      "<figure class=\"card\"><figcaption><h3>{0}</h3><small>{1}</small></figcaption>"
      "<svg viewBox=\"0 0 440 250\" role=\"img\" aria-label=\"{0}, {1}\">\n{2}</svg>"
      "<ul class=\"legend\">{3}</ul></figure>\n",
      html_escaped(title), html_escaped(unit), drawing, legend);
}

// "yield/10" and "scale/yield-10" both give "yield" and 10. A name with no size gives 0.
std::pair<std::string, std::uint32_t> split_size(std::string_view name) {
  if (constexpr std::string_view extra = "scale/"; name.starts_with(extra)) {
    name.remove_prefix(extra.size());
  }
  const std::size_t separator = name.find_last_of("/-");
  if (separator == std::string_view::npos) return {};
  const char* end = name.data() + name.size();
  std::uint32_t count = 0;
  if (std::from_chars(name.data() + separator + 1, end, count).ptr != end) return {};
  return {std::string(name.substr(0, separator)), count};
}

// By title and unit.
std::map<std::pair<std::string, std::string>, Family> families_of(
    const std::vector<CostGroup>& groups) {
  std::map<std::pair<std::string, std::string>, Family> families;
  for (const CostGroup& group : groups) {
    const Key& key = group.first().key;
    const auto [stem, count] = split_size(key.name);
    if (group.first().emulated || count == 0) continue;
    const std::string title = stem + "/N" + (key.target.empty() ? "" : " on " + key.target);
    Family& family = families[{title, unit_of(group.first())}];
    for (const auto& [result, cost] : group.rows) {
      if (cost.value <= 0) continue;
      family.lines[{result->key.substrate, result->key.poller}][count] = cost;
      family.counts.insert(count);
      family.costs.insert(cost.value);
    }
  }
  return families;
}

}  // namespace

std::string html_scaling_charts(const std::vector<CostGroup>& groups) {
  std::string charts;
  for (const auto& [subject, family] : families_of(groups)) {
    if (family.counts.size() > 1) charts += chart(subject.first, subject.second, family);
  }
  if (charts.empty()) return "";
  return render_html(
             {Heading{"Cost against the number of fibers"},
              Text("N, along the bottom, counts fibers, or the timers, messages, connections or "
                   "loops that a workload is about. Both axes are logarithmic.",
                   Tone::muted)}) +
         "<div class=\"charts\">\n" + charts + "</div>\n";
}

}  // namespace xtc::report
