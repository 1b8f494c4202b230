#include <sstream>

#include <pugixml.hpp>

#include "harness/report/formats/formats.hpp"
#include "harness/report/formats/overview.hpp"
#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

// XML cannot hold control characters or stray bytes, even escaped.
void set(pugi::xml_node node, const char* attribute, std::string_view text) {
  node.append_attribute(attribute) = printable(text).c_str();
}

void add_counts(pugi::xml_node node, const std::vector<const Check*>& cases) {
  Tally tally;
  for (const Check* row : cases) tally.add(row->status);
  node.append_attribute("tests") = cases.size();
  node.append_attribute("failures") = tally.count(Status::fail);
  node.append_attribute("errors") = tally.count(Status::error);
  // Jenkins's junit-10.xsd allows this count on a suite, but not on the root.
  if (node.parent() == node.root()) return;
  node.append_attribute("skipped") = tally.count(Status::skip) + tally.count(Status::waived);
}

const char* element_for(Status status) {
  switch (status) {
    case Status::fail: return "failure";
    case Status::error: return "error";
    case Status::waived:
    case Status::skip: return "skipped";
    case Status::warn:
    case Status::pass: break;
  }
  return nullptr;
}

void add_case(pugi::xml_node suite, const std::string& suite_name, const Check& row) {
  pugi::xml_node node = suite.append_child("testcase");
  set(node, "classname", suite_name);
  set(node, "name", row.key.poller.empty() ? row.key.name : row.key.name + ' ' + row.key.poller);

  std::string text = row.message;
  if (row.status == Status::warn || row.status == Status::waived) {
    text = std::string(name_of(row.status)) + ": " + text;
  }
  const std::string summary = text.substr(0, text.find('\n'));
  if (!row.lost.empty()) text += "\nlost: " + join(row.lost, " ");
  if (!row.rerun.empty()) text += "\nrerun: " + row.rerun;
  if (const char* element = element_for(row.status)) {
    pugi::xml_node outcome = node.append_child(element);
    set(outcome, "message", summary);
    outcome.text() = printable(text).c_str();
  } else if (!text.empty()) {
    node.append_child("system-out").text() = printable(text).c_str();
  }
}

// A result is a case that passed, and prints its figures.
Check case_for(const Result& result) {
  std::vector<std::string> figures;
  if (!result.samples.empty()) {
    figures.push_back(format_cost(median(result.samples), result) +
                      (result.emulated ? " (emulated)" : ""));
  }
  if (result.instructions) figures.push_back(format_count(*result.instructions) + " instructions");
  return {result.key, Status::pass, join(figures, ", "), {}, ""};
}

}  // namespace

std::string to_junit(const Report& report) {
  std::vector<Check> rows = outcomes_of(report);
  for (const Result& result : report.results) rows.push_back(case_for(result));
  std::vector<const Check*> all;
  std::map<std::string, std::vector<const Check*>> suites;
  for (const Check& row : rows) {
    const Key& key = row.key;
    all.push_back(&row);
    suites[key.target.empty() ? "xtcbench" : key.target + '.' + key.substrate].push_back(&row);
  }

  // Short of memory, pugixml and the stream would each leave out rows without a word.
  pugi::set_memory_management_functions([](std::size_t size) { return ::operator new(size); },
                                        [](void* block) { ::operator delete(block); });
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  set(root, "name", "xtcbench");
  add_counts(root, all);
  for (const auto& [name, cases] : suites) {
    pugi::xml_node suite = root.append_child("testsuite");
    set(suite, "name", name);
    add_counts(suite, cases);
    for (const Check* row : cases) add_case(suite, name, *row);
  }
  std::ostringstream out;
  out.exceptions(std::ios::badbit);
  document.save(out, "  ");
  return std::move(out).str();
}

}  // namespace xtc::report
