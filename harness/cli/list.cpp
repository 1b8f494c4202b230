#include <algorithm>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>

#include "harness/cli/commands.hpp"
#include "harness/host/client/catalog.hpp"
#include "harness/host/plan/plan.hpp"
#include "harness/report/formats/document.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/text.hpp"

namespace xtc::cli {
namespace {

// Each listing is an array of objects with the same keys, which are also the table's columns.
using Json = nlohmann::ordered_json;
using host::Words;

Json targets() {
  Json rows;
  for (const host::Target& target : host::all_targets()) {
    Words aliases = target.aliases;
    if (target.is_host()) aliases.insert(aliases.begin(), "host");
    rows.push_back({{"name", target.name},
                    {"group", target.group},
                    {"compiler", target.compiler()},
                    {"runner", target.is_host() ? "" : target.emulator},
                    {"substrates", target.substrates},
                    {"aliases", aliases}});
  }
  return rows;
}

Json substrates() {
  host::Job everything;
  everything.targets = host::target_groups();
  Json rows;
  std::map<std::string, std::size_t> index_of;
  for (const host::Subject& subject : select_subjects(everything, peers_in(host::host_catalog()))) {
    const auto [index, is_new] = index_of.emplace(subject.substrate, rows.size());
    if (is_new) {
      const bool peer = subject.kind == host::Subject::Kind::peer;
      rows.push_back({{"name", subject.substrate}, {"kind", peer ? "peer" : "substrate"}});
    }
    rows[index->second]["targets"].push_back(subject.target->name);
  }
  return rows;
}

Json pollers() {
  Json rows;
  for (const protocol::PollerInfo& poller : host::host_catalog().pollers) {
    Words targets;
    for (const host::Target& target : host::all_targets()) {
      if (host::contains(target.pollers, poller.name)) targets.push_back(target.name);
    }
    rows.push_back({{"name", poller.name},
                    {"available", poller.unavailable.empty()},
                    {"reason", poller.unavailable},
                    {"targets", targets}});
  }
  return rows;
}

Json checks() {
  std::vector<protocol::CheckInfo> all = host::host_catalog().checks;
  std::ranges::sort(all, {}, &protocol::CheckInfo::name);
  Json rows = Json::array();
  for (const auto& check : all) rows.push_back({{"name", check.name}, {"promise", check.promise}});
  return rows;
}

Json workloads() {
  const std::vector<protocol::WorkloadInfo> all = host::host_catalog().workloads;
  Json rows = Json::array();
  for (const std::string& name : host::names_in(all)) {
    Words substrates;
    for (const auto& workload : all) {
      if (workload.name != name) continue;
      host::append(substrates, workload.substrate.empty() ? host::host_target().substrates
                                                          : Words{workload.substrate});
    }
    const auto& first = *std::ranges::find(all, name, &protocol::WorkloadInfo::name);
    rows.push_back({{"name", name},
                    {"unit", first.unit},
                    {"per", first.per},
                    {"default", !first.on_request},
                    {"deterministic", first.deterministic},
                    {"substrates", substrates}});
  }
  return rows;
}

const std::map<std::string, Json (*)()> listings = {{"targets", targets},
                                                    {"substrates", substrates},
                                                    {"pollers", pollers},
                                                    {"checks", checks},
                                                    {"workloads", workloads}};

std::string cell_text(const Json& value) {
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  return value.is_array() ? join(value.get<Words>(), " ") : value.get<std::string>();
}

std::string as_table(const Json& rows) {
  report::Table table;
  for (const Json& row : rows) {
    std::vector<report::Text>& cells = table.rows.emplace_back();
    for (const auto& field : row.items()) {
      if (table.rows.size() == 1) table.columns.push_back({field.key()});
      cells.emplace_back(cell_text(field.value()));
    }
  }
  return render_terminal({table}, report::colour_for_stdout());
}

}  // namespace

Command list_command() {
  struct Arguments {
    std::string kind;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  Words kinds;
  for (const auto& [kind, listing] : listings) kinds.push_back(kind);
  return {"list",
          "Show the valid names",
          {"xtcbench list checks", "xtcbench list targets --json"},
          {{"kind", &arguments->kind, "KIND", "What to list", kinds, true},
           {"--json", &arguments->json, "", "Print an array of objects"}},
          [arguments] {
            const Json rows = listings.at(arguments->kind)();
            write_file("-", arguments->json ? rows.dump(2) + "\n" : as_table(rows));
            return 0;
          }};
}

}  // namespace xtc::cli
