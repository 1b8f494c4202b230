#include "harness/report/model/privacy.hpp"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>

#include "harness/utility/text.hpp"

namespace xtc::report {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-' ||
         static_cast<unsigned char>(c) >= 0x80;
}

// Whether the slash that follows `before` opens a path, as in "at /a" and "-I/a", rather than
// continuing a name, as in "abi/entry", "../a" and "*/b".
bool opens_path(std::string_view before) {
  const std::size_t gap = before.find_last_of(" \t\n\"'`=,:;([{<>|@");
  std::string_view word = gap == npos ? before : before.substr(gap + 1);
  constexpr std::string_view opening_quote = "\u2018";  // as GCC writes it
  if (word.empty() || word.ends_with(opening_quote)) return true;
  const bool colour_code = gap != npos && gap > 0 && before[gap] != ' ' && word.ends_with('m') &&
                           word.find_first_not_of("0123456789") == word.size() - 1;
  if (colour_code) return true;
  return word.starts_with('-') && std::ranges::all_of(word, is_word_character);
}

// The length of the path at the start of `text`. `previous` is the character before it.
std::size_t path_length(std::string_view text, char previous, const PrivateNames& private_names) {
  std::size_t known = 0;
  for (const std::string& directory : private_names.directories) {
    if (text.starts_with(directory)) known = std::max(known, directory.size());
  }
  if (previous == '\'' || previous == '"' || previous == '`') {
    const std::size_t close = text.find_first_of(std::string{previous, '\'', '\n'}, known);
    if (close != npos && text[close] != '\n') return close;
  }
  return std::min(text.find_first_of(" \t\n\"'`,:;)]}<>|", known), text.size());
}

std::string_view without_folders(std::string_view path, const PrivateNames& private_names) {
  const std::string& here = private_names.working_directory;
  if (path == here) return ".";
  if (path.starts_with(here + '/') && here.size() > 1) return path.substr(here.size() + 1);
  const std::size_t last = path.find_last_not_of('/');
  if (last == npos) return path;  // a slash by itself, as in "a / b"
  return path.substr(path.rfind('/', last) + 1);
}

std::string without_paths(std::string_view text, const PrivateNames& private_names) {
  constexpr std::size_t longest_option = 32;
  std::string out;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t context = std::min(at, longest_option);
    if (text[at] != '/' || !opens_path(text.substr(at - context, context))) {
      out += text[at++];
      continue;
    }
    const std::size_t length =
        path_length(text.substr(at), at > 0 ? text[at - 1] : ' ', private_names);
    out += without_folders(text.substr(at, length), private_names);
    at += length;
  }
  return out;
}

// Under Wine, a program sees the host's files as Z:\home and so on.
std::string without_drive_paths(std::string_view text) {
  std::string out;
  for (std::size_t colon = 0; (colon = text.find(":\\", 1)) != npos;) {
    const std::size_t end = std::min(text.find_first_of(" \t\n\"'", colon), text.size());
    const bool is_drive = std::isupper(static_cast<unsigned char>(text[colon - 1])) != 0 &&
                          (colon == 1 || !is_word_character(text[colon - 2]));
    out += text.substr(0, is_drive ? colon - 1 : colon + 2);
    text.remove_prefix(is_drive ? text.rfind('\\', end - 1) + 1 : colon + 2);
  }
  return out.append(text);
}

std::string without_word(std::string_view text, std::string_view word, std::string_view stand_in) {
  std::string out;
  std::size_t copied = 0;
  for (std::size_t at = word.empty() ? npos : text.find(word); at != npos;
       at = text.find(word, std::max(at + 1, copied))) {
    const std::size_t end = at + word.size();
    if (at > 0 && is_word_character(text[at - 1])) continue;
    if (end < text.size() && is_word_character(text[end])) continue;
    out.append(text.substr(copied, at - copied)).append(stand_in);
    copied = end;
  }
  return out.append(text.substr(copied));
}

// A machine called "arm" gives nothing away in a report about arm, and must not garble it.
PrivateNames without_public_names(PrivateNames private_names, const Key& key) {
  const std::string shown = describe(key) + " xtcbench";
  const auto is_public = [&](const std::string& name) {
    return without_word(shown, name, "") != shown;
  };
  std::erase_if(private_names.hosts, is_public);
  std::erase_if(private_names.users, is_public);
  return private_names;
}

}  // namespace

PrivateNames this_machine() {
  PrivateNames private_names;
  char host[256] = {};
  if (gethostname(host, sizeof host - 1) == 0) {
    const std::string full = host;
    private_names.hosts = {full, full.substr(0, full.find('.'))};
  }
  if (const passwd* account = getpwuid(geteuid()))
    private_names.users.emplace_back(account->pw_name);
  for (const char* variable : {"USER", "SUDO_USER"}) {
    if (const char* name = std::getenv(variable)) private_names.users.emplace_back(name);
  }
  std::error_code ignored;
  private_names.working_directory = std::filesystem::current_path(ignored);
  private_names.directories = {
      private_names.working_directory,
      std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path()};
  for (const char* variable : {"HOME", "XDG_CACHE_HOME", "TMPDIR"}) {
    if (const char* folder = std::getenv(variable)) private_names.directories.emplace_back(folder);
  }
  return private_names;
}

std::string anonymised(std::string_view text, const PrivateNames& private_names) {
  std::string out = without_drive_paths(without_paths(text, private_names));
  for (const std::string& host : private_names.hosts) out = without_word(out, host, "<host>");
  for (const std::string& user : private_names.users) out = without_word(out, user, "<user>");
  return out;
}

void anonymise(Report& report, const PrivateNames& private_names) {
  const auto clean = [&](const Key& key, std::initializer_list<std::string*> texts) {
    const PrivateNames secret = without_public_names(private_names, key);
    for (std::string* text : texts) *text = anonymised(*text, secret);
  };
  for (auto& [name, target] : report.targets) {
    clean({"", name, "", ""}, {&target.compiler, &target.flags, &target.runner});
  }
  for (Check& check : report.checks) clean(check.key, {&check.message, &check.rerun});
  for (Unmeasured& row : report.unmeasured) clean(row.key, {&row.reason, &row.rerun});
  for (std::string& warning : report.warnings) clean({}, {&warning});
}

}  // namespace xtc::report
