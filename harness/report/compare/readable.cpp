#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "harness/report/compare/show.hpp"
#include "harness/report/formats/sections.hpp"
#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

constexpr auto right = Table::Align::right;

Text label_of(Verdict verdict) {
  const std::string name(name_of(verdict));
  if (verdict <= Verdict::refused) return {name, Tone::bad};
  if (verdict <= Verdict::changed || verdict == Verdict::missing) return {name, Tone::caution};
  if (verdict == Verdict::improvement || verdict == Verdict::best) return {name, Tone::good};
  return {name, verdict == Verdict::unchanged ? Tone::muted : Tone::plain};
}

std::string figure(const Change& change, std::optional<double> value) {
  if (!value) return "";
  if (change.metric == Metric::instructions) return format_count(*value);
  return format_figure(*value) + ' ' + change.unit + (change.emulated ? " emulated" : "");
}

std::string format_ratio(double ratio) {
  return ratio < 10 ? fmt::format("{:.3f}", ratio) : format_figure(ratio);
}

std::string ratio_text(const Change& change) {
  return change.ratio ? format_ratio(change.ratio->value) : "";
}

std::string interval_text(const Change& change) {
  if (!change.has_interval) return "";
  return format_ratio(change.ratio->low) + " to " + format_ratio(change.ratio->high);
}

Document costs_section(const Comparison& comparison, Metric metric, const char* heading) {
  std::vector<const Change*> changes;
  for (const Change& change : comparison.changes) {
    if (change.metric == metric) changes.push_back(&change);
  }
  if (changes.empty()) return {};
  const bool ranking = comparison.is_ranking;
  if (!ranking) std::ranges::stable_sort(changes, {}, &Change::verdict);
  Table table{{{"workload"},
               {"target"},
               {"substrate"},
               {"old", right},
               {ranking ? "cost" : "new", right},
               {"ratio", right},
               {"interval", right},
               {"verdict"},
               {ranking ? "keeps" : "why"}},
              {}};
  for (const Change* change : changes) {
    table.rows.push_back({change->key.name,
                          change->key.target,
                          variant_of(change->key),
                          ranking ? "" : figure(*change, change->before),
                          figure(*change, change->after),
                          ratio_text(*change),
                          {interval_text(*change), Tone::muted},
                          label_of(change->verdict),
                          change->note});
  }
  table.drop_empty_columns();
  return {Heading{heading}, std::move(table)};
}

Document checks_section(const Comparison& comparison) {
  std::vector<const Change*> changed;
  // Whole targets come and go, so those rows are listed by substrate.
  std::map<std::pair<Verdict, std::string>, std::vector<std::string>> listed;
  for (const Change& change : comparison.changes) {
    if (change.metric != Metric::check || change.verdict == Verdict::unchanged) continue;
    if (change.verdict == Verdict::added || change.verdict == Verdict::missing) {
      listed[{change.verdict, change.key.target + ' ' + variant_of(change.key)}].push_back(
          change.key.name);
    } else {
      changed.push_back(&change);
    }
  }
  if (changed.empty() && listed.empty()) return {};
  std::ranges::stable_sort(changed, {}, &Change::verdict);
  Document document{Heading{"Checks"}};
  for (const Change* change : changed) {
    document.emplace_back(Notice{label_of(change->verdict),
                                 describe(change->key) + ": " + summary_of(*change), change->note,
                                 change->rerun});
  }
  for (const auto& [subject, names] : listed) {
    document.emplace_back(Notice{label_of(subject.first),
                                 subject.second + ": " + counted(names.size(), "row"),
                                 join(names, ", "), ""});
  }
  return document;
}

}  // namespace

std::string summary_of(const Change& change) {
  const auto side = [&](std::optional<Status> status, std::optional<double> value) {
    if (status) return std::string(name_of(*status));
    return value ? figure(change, value) : "absent";
  };
  std::string text = "was " + side(change.status_before, change.before) + ", now " +
                     side(change.status_after, change.after);
  if (change.ratio) text += ": " + ratio_text(change);
  if (change.has_interval) text += " (" + interval_text(change) + ')';
  return text;
}

Text outcome_of(const Comparison& comparison) {
  std::map<Verdict, std::size_t> counts;
  for (const Change& change : comparison.changes) ++counts[change.verdict];
  std::vector<std::string> parts;
  for (const auto& [verdict, count] : counts) {
    const bool noun = verdict == Verdict::regression || verdict == Verdict::improvement;
    parts.push_back(noun ? counted(count, name_of(verdict))
                         : fmt::format("{} {}", count, name_of(verdict)));
  }
  const std::string tally = parts.empty() ? "" : " Rows: " + join(parts, ", ") + '.';
  if (comparison.exit_status() == Exit::failed) return {"FAILED." + tally, Tone::bad};
  if (comparison.inconclusive) {
    return {"INCONCLUSIVE: " + *comparison.inconclusive + '.' + tally, Tone::bad};
  }
  return {(comparison.is_ranking ? "Ranked." : "Passed.") + tally, Tone::good};
}

Document readable(const Comparison& comparison) {
  Document document = costs_section(comparison, Metric::time, "Costs");
  append(document, costs_section(comparison, Metric::instructions, "Instructions per operation"));
  append(document, checks_section(comparison));
  append(document, warnings_of(comparison.warnings));
  return document;
}

}  // namespace xtc::report
