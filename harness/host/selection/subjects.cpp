#include "harness/host/selection/subjects.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "harness/host/selection/manifest.hpp"
#include "harness/host/selection/names.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

// What --substrate and its relatives ask for.
struct Wanted {
  bool all = false;
  Words names;  // of built-in substrates; like `baseline`, in lower case
  std::vector<std::shared_ptr<const UserSwitch>> users;
  std::string baseline;
  SwitchOptions for_manifests;  // flags that came without a --source

  bool has_user(const std::string& name) const {
    return std::ranges::any_of(users,
                               [&](const auto& user) { return lowercase(user->name) == name; });
  }
};

bool is_manifest(const std::string& word) {
  return has_manifest_suffix(word) || word.find('/') != std::string::npos;
}

std::vector<Subject> built_in_subjects(const Target& target, const Words& peers) {
  std::vector<Subject> subjects;
  for (const std::string& name : target.substrates) {
    subjects.push_back({&target, name, Subject::Kind::own});
  }
  subjects.push_back({&target, stackless_substrate, Subject::Kind::stackless});
  for (const std::string& name : target.is_host() ? peers : Words{}) {
    subjects.push_back({&target, name, Subject::Kind::peer});
  }
  return subjects;
}

Words built_in_names(const std::vector<const Target*>& targets, const Words& peers) {
  Words names;
  for (const Target* target : targets) {
    for (const Subject& subject : built_in_subjects(*target, peers)) {
      add_once(names, subject.substrate);
    }
  }
  return names;
}

void add_user(Wanted& wanted, UserSwitch user, const Words& peers) {
  const std::string name = lowercase(user.name);
  if (wanted.has_user(name) ||
      contains(built_in_names(select_targets(target_groups()), peers), name)) {
    throw InputError(fmt::format("two substrates are named '{}': give {} another name", user.name,
                                 user.manifest.empty() ? "yours" : user.manifest));
  }
  wanted.users.push_back(std::make_shared<UserSwitch>(std::move(user)));
}

// Loads it unless it is there already, and returns the switch's name.
std::string add_manifest(Wanted& wanted, const std::string& path, const Words& peers) {
  for (const auto& user : wanted.users) {
    std::error_code absent;
    if (std::filesystem::equivalent(user->manifest, path, absent)) return user->name;
  }
  UserSwitch user = load_manifest(path);
  add_flags(user, wanted.for_manifests.cflags, wanted.for_manifests.ldflags);
  add_user(wanted, std::move(user), peers);
  return wanted.users.back()->name;
}

Words substrate_words(const Words& lists) {
  Words words;
  for (const std::string& list : lists) {
    // A path may hold a comma.
    const bool one_file = is_manifest(list) && access(list.c_str(), F_OK) == 0;
    append(words, one_file ? Words{list} : split_lists({list}));
  }
  return words;
}

Wanted read_wanted(const Job& job, const Words& peers) {
  Wanted wanted;
  SwitchOptions options = job.user_switch;
  const bool has_manifest =
      is_manifest(job.against) || std::ranges::any_of(substrate_words(job.substrates), is_manifest);
  if (has_manifest && options.sources.empty()) {
    wanted.for_manifests.cflags.swap(options.cflags);
    wanted.for_manifests.ldflags.swap(options.ldflags);
  }
  if (auto user = switch_from_options(options)) add_user(wanted, std::move(*user), peers);
  wanted.all = job.substrates.empty() && wanted.users.empty();
  const auto add = [&](const std::string& word) {
    return wanted.names.emplace_back(
        lowercase(is_manifest(word) ? add_manifest(wanted, word, peers) : word));
  };
  for (const std::string& word : substrate_words(job.substrates)) {
    if (lowercase(word) == "all") {
      wanted.all = true;
    } else {
      add(word);
    }
  }
  if (!job.against.empty()) wanted.baseline = add(job.against);
  std::erase_if(wanted.names, [&](const std::string& name) { return wanted.has_user(name); });
  return wanted;
}

std::shared_ptr<const UserSwitch> as_on(const Target& target, UserSwitch user) {
  for (const auto& [role, symbol] : user.symbols_per_target[target.name]) {
    user.symbols[role] = symbol;
  }
  return std::make_shared<UserSwitch>(std::move(user));
}

std::vector<Subject> subjects_on(const Target& target, const Wanted& wanted, const Words& peers) {
  std::vector<Subject> subjects;
  for (const auto& user : wanted.users) {
    if (user->exists_on(target)) {
      subjects.push_back({&target, user->name, Subject::Kind::user, true, as_on(target, *user)});
    }
  }
  for (Subject& subject : built_in_subjects(target, peers)) {
    subject.named = contains(wanted.names, subject.substrate);
    if (subject.named || wanted.all) subjects.push_back(subject);
  }
  for (Subject& subject : subjects)
    subject.is_baseline = lowercase(subject.substrate) == wanted.baseline;
  return subjects;
}

[[noreturn]] void refuse_absent(const UserSwitch& user, const Words& asked) {
  Words valid;
  Words groups;
  for (const Target& target : all_targets()) {
    if (!user.exists_on(target)) continue;
    valid.push_back(target.name);
    add_once(groups, target.group);
  }
  throw InputError(fmt::format("{} does not exist on {}. Give --target {}, or one of: {}",
                               user.label(), join(asked, " "), join(groups, ","),
                               join(valid, " ")));
}

// With a manifest, `all` takes in the extra targets that it names, or a job would pass without
// them.
Words target_words(const Job& job, const Wanted& wanted) {
  Words words = job.targets;
  const auto is_all = [](const std::string& word) { return lowercase(word) == "all"; };
  if (std::ranges::none_of(split_lists(job.targets), is_all)) return words;
  for (const auto& user : wanted.users) {
    for (const auto& [name, inputs] : user->per_target) words.push_back(name);
  }
  return words;
}

void require_each_found(const Wanted& wanted, const std::vector<const Target*>& targets,
                        const Words& peers) {
  Words asked;
  for (const Target* target : targets) asked.push_back(target->name);
  const Words valid = built_in_names(targets, peers);
  for (const std::string& name : wanted.names) {
    if (!contains(valid, name)) {
      refuse_name("substrate on " + join(asked, " "), name, valid,
                  "A switch of your own is given as --source FILE, or as --substrate FILE.json");
    }
  }
  for (const auto& user : wanted.users) {
    const auto has_it = [&](const Target* target) { return user->exists_on(*target); };
    if (std::ranges::none_of(targets, has_it)) refuse_absent(*user, asked);
  }
}

}  // namespace

Words Subject::options() const {
  Words words = {"--target", target->name};
  append(words, user ? user->options : Words{"--substrate", substrate});
  return words;
}

std::vector<const Target*> select_targets(const Words& lists) {
  Words names;
  for (const std::string& word : lists.empty() ? Words{"host"} : split_lists(lists)) {
    if (const Words group = targets_in_group(word); !group.empty()) {
      append(names, group);
    } else if (const Target* target = find_target(word)) {
      names.push_back(target->name);
    } else {
      Words valid = target_names();
      valid.emplace_back("host");
      append(valid, target_groups());
      refuse_name("target", word, valid);
    }
  }
  std::vector<const Target*> targets;
  for (const Target& target : all_targets()) {
    if (contains(names, target.name)) {
      targets.insert(target.is_host() ? targets.begin() : targets.end(), &target);
    }
  }
  return targets;
}

std::vector<Subject> select_subjects(const Job& job, const Words& peers) {
  const Wanted wanted = read_wanted(job, peers);
  std::vector<const Target*> targets = select_targets(target_words(job, wanted));
  const bool by_group = std::ranges::any_of(
      split_lists(job.targets), [](const auto& word) { return !targets_in_group(word).empty(); });
  require_each_found(wanted, targets, peers);
  if (by_group && !wanted.users.empty()) {
    std::erase_if(targets, [&](const Target* target) {
      return std::ranges::none_of(wanted.users,
                                  [&](const auto& user) { return user->exists_on(*target); });
    });
    require_each_found(wanted, targets, peers);
  }

  std::vector<Subject> subjects;
  for (const Target* target : targets) {
    const std::vector<Subject> found = subjects_on(*target, wanted, peers);
    // A target that was asked for by name must not drop out unnoticed.
    if (found.empty() && !by_group) require_each_found(wanted, {target}, peers);
    append(subjects, found);
  }
  return subjects;
}

}  // namespace xtc::host
