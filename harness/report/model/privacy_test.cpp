#include "harness/report/model/privacy.hpp"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "harness/report/testing/support.hpp"

namespace xtc::report {
namespace {

PrivateNames someone() {
  return {
      {"box7.example.org", "box7"}, {"login1"}, "/home/login1/my work", {"/home/login1/my work"}};
}

TEST(Privacy, PathsAndNamesGo) {
  const std::pair<const char*, const char*> cases[] = {
      {"/srv/src/a.S:3: error", "a.S:3: error"},
      {"--source /home/login1/my work/src/a.S -v", "--source src/a.S -v"},
      {"--source '/srv/other work/a b.S'", "--source 'a b.S'"},
      {"-I/opt/x/include -Wl,-rpath,/opt/lib --sysroot=/a/b",
       "-Iinclude -Wl,-rpath,lib --sysroot=b"},
      {"in \u2018/srv/x/a.c\u2019 (/srv/x/)", "in \u2018a.c\u2019 (x/)"},
      {"cd /home/login1/my work", "cd ."},
      {"cd /home/login1", "cd <user>"},
      {"at file:///srv/x/a.c", "at file:a.c"},
      {"\x1b[1m/srv/x/a.c", "\x1b[1ma.c"},
      {R"(Z:\home\login1\a.exe died)", "a.exe died"},
      {"login1@box7.example.org, box7.", "<user>@<host>, <host>."},
  };
  for (const auto& [text, clean] : cases) EXPECT_EQ(anonymised(text, someone()), clean);
}

TEST(Privacy, OtherTextStays) {
  for (const char* text : {"--check 'abi/*' --workload '*/2'", "../a/b.S and ./c.S", "1 / 2",
                           "4 ns/switch", "box70 login1x mybox7", "mount --check=fiber/x"}) {
    EXPECT_EQ(anonymised(text, someone()), text);
  }
}

TEST(Privacy, EveryFreeTextIsCovered) {
  const std::string secret = "/srv/x";
  Report report = report_with({}, {checked("a", Status::fail, secret)});
  report.checks[0].rerun = secret;
  report.targets["x86_64"] = {secret, secret, secret, false, ""};
  report.unmeasured = {{{}, Status::skip, secret, secret}};
  report.warnings = {secret};
  anonymise(report, someone());
  EXPECT_EQ(report.targets["x86_64"], (Target{"x", "x", "x", false, ""}));
  EXPECT_EQ(report.checks[0].message + report.checks[0].rerun + report.unmeasured[0].reason +
                report.unmeasured[0].rerun + report.warnings[0],
            "xxxxx");
}

TEST(Privacy, AMachineNamedLikeASubstrateDoesNotGarbleItsRows) {
  Report report = report_with({}, {checked("a", Status::fail, "--substrate asm")});
  anonymise(report, {{"asm"}, {"asm"}, "/", {}});
  EXPECT_EQ(report.checks[0].message, "--substrate asm");
}

TEST(Privacy, ThisMachineIsKnownByAllItsNames) {
  const Variable login("USER", "login1");
  const Variable before_sudo("SUDO_USER", "login2");
  const Variable home("HOME", "/home/a b");
  const PrivateNames private_names = this_machine();
  utsname system{};
  uname(&system);
  EXPECT_THAT(private_names.hosts, Contains(std::string(system.nodename)));
  std::vector<std::string> users{"login1", "login2"};
  if (const passwd* account = getpwuid(geteuid())) users.emplace_back(account->pw_name);
  EXPECT_THAT(private_names.users, testing::UnorderedElementsAreArray(users));
  EXPECT_THAT(private_names.directories, Contains("/home/a b"));
}

}  // namespace
}  // namespace xtc::report
