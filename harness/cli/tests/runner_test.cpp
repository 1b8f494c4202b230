// --runner, over ssh to a server on the loopback interface that the test starts.
#include <fmt/format.h>
#include <netinet/in.h>

#include "harness/cli/tests/fixture.hpp"

namespace xtc::cli {
namespace {

using namespace std::chrono_literals;
using testing::StartsWith;

const std::string over_ssh = " --runner 'ssh -F ssh_config far-board' ";

int free_port() {
  const host::Descriptor probe(socket(AF_INET, SOCK_STREAM, 0));
  if (probe.get() < 0) throw std::runtime_error("cannot open a socket");
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  EXPECT_EQ(bind(probe.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  getsockname(probe.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

class Ssh : public CliTest {
 protected:
  void SetUp() override {
    const std::string here = folder();
    const int port = free_port();
    // The board shares no files: it runs a shell, and programs in its own folder, and nothing else.
    write_program("login", fmt::format(R"(echo Welcome; cd {0}/board
      export TMPDIR={0}/board XTC_TEST_FOLDER={0}
      case $SSH_ORIGINAL_COMMAND in sh | {0}/board/*) exec $SSH_ORIGINAL_COMMAND;; esac; exit 127)",
                                       here));
    write("sshd_config",
          fmt::format("ListenAddress 127.0.0.1:{1}\nHostKey {0}/host_key\n"
                      "AuthorizedKeysFile {0}/key.pub\nStrictModes no\nPidFile none\n"
                      "PasswordAuthentication no\nKbdInteractiveAuthentication no\n"
                      "UsePAM yes\nForceCommand {0}/login\n",
                      here, port));
    write("ssh_config", fmt::format("Host far-board\nHostName 127.0.0.1\nPort {1}\nBatchMode yes\n"
                                    "IdentityFile {0}/key\nIdentitiesOnly yes\nIdentityAgent none\n"
                                    "UserKnownHostsFile {0}/known\nStrictHostKeyChecking no\n"
                                    "KexAlgorithms curve25519-sha256\nLogLevel ERROR\n",
                                    here, port));
    // Root's sshd needs a folder that the system makes only when it starts the service.
    ASSERT_THAT(
        outcome("mkdir board; for k in key host_key; do ssh-keygen -qt ed25519 -N '' -f $k; "
                "done; [ $UID != 0 ] || mkdir -p /run/sshd"),
        StartsWith("exit 0"));
    server_.emplace(host::Invocation{{"/usr/sbin/sshd", "-De", "-f", here + "/sshd_config"}});
    while (server_->errors().find("Server listening") == std::string::npos) {
      ASSERT_EQ(server_->wait(host::Clock::now() + 60s), host::Child::Event::text)
          << server_->errors();
    }
  }

  std::optional<host::Child> server_;
};

TEST_F(Ssh, CarriesTheGuestRunsItAndCleansUp) {
  const report::Report report =
      report_of("run --substrate asm --check 'abi/*,*overflow*' --workload switch/live --rounds 2" +
                over_ssh);
  EXPECT_EQ(report.results.at(0).samples.size(), 2U);
  EXPECT_FALSE(report.results.at(0).emulated);
  EXPECT_EQ(report.targets.begin()->second.runner, "ssh");
  EXPECT_EQ(sh("ls -A board").output, "");
}

TEST_F(Ssh, EndsAHungGuestOnTheFarSideAndKeepsTheHostsNameOut) {
  write("fault.h", "#define IN_MAKE for (;;)\n");
  const report::Check check =
      report_of("verify --source switch.c --time-limit 3" + one_check + over_ssh, 1).checks.at(0);
  EXPECT_THAT(check.message, HasSubstr("hung"));
  EXPECT_THAT(read("r.json"), Not(HasSubstr("far-board")));
  EXPECT_EQ(survivors(), "");
}

TEST_F(Ssh, AServerThatIsDownIsExitThree) {
  server_.reset();
  EXPECT_THAT(outcome("xtcbench verify" + over_ssh),
              AllOf(StartsWith("exit 3"), HasSubstr("refused")));
}

using Runner = CliTest;

TEST_F(Runner, ThatIsAnEmulatorIsLabelledAsOne) {
  const report::Report report =
      report_of("verify --target aarch64 --substrate asm --runner 'qemu-aarch64 -cpu cortex-a53'" +
                one_check);
  EXPECT_TRUE(report.targets.at("aarch64").emulated);
}

TEST_F(Runner, ThatRunsNothingIsNoPass) {
  for (const std::string runner : {"true", "no-such-command", "cat"}) {
    EXPECT_THAT(outcome("xtcbench verify --runner " + runner), StartsWith("exit 3")) << runner;
  }
}

TEST_F(Runner, HasItsUserAndHostKeptOutOfTheReport) {
  write_program("bin/login", R"(echo "no shell for ${1%@*} on ${1#*@}" >&2; shift; exec "$@")");
  write("fault.h", "#define IN_MAKE exit(1)\n");
  const std::string verify = "verify --source switch.c --runner 'login alice@far-board nice'";
  EXPECT_THAT(report_of(verify + one_check, 1).checks.at(0).message, HasSubstr("no shell for"));
  EXPECT_THAT(read("r.json"), AllOf(Not(HasSubstr("alice")), Not(HasSubstr("far-board"))));
}

// Wine's failure to start a program is exit 1, without a word.
TEST_F(Runner, ThatDoesNotReachTheGuestIsTriedAgainAndThenIsAnError) {
  write_program("bin/two-in-three",
                R"sh(echo >>calls; [ $(($(wc -l <calls) % 3)) = 1 ] || exit 1; exec "$@")sh");
  const report::Report report = report_of(
      "run --source switch.c --workload switch/live --rounds 1 --runner two-in-three" + one_check);
  EXPECT_EQ(report.checks.at(0).status, Status::pass);
  EXPECT_EQ(report.results.size(), 1U);

  write_program("bin/twice",
                R"sh(echo >>starts; [ $(wc -l <starts) -le 2 ] || exit 1; exec "$@")sh");
  const report::Check check =
      report_of("verify --source switch.c --runner twice" + one_check, 3).checks.at(0);
  EXPECT_EQ(check.status, Status::error);
  EXPECT_THAT(check.message, HasSubstr("before the guest had started"));
  EXPECT_EQ(read("starts").size(), 5U);
}

TEST_F(Runner, ThatIsSlowToStartUsesNoneOfTheChecksTime) {
  write_program("bin/slow", R"sh(sleep 1.5; exec "$@")sh");
  EXPECT_EQ(report_of("verify --substrate asm --runner slow --time-limit 1" + one_check)
                .checks.at(0)
                .status,
            Status::pass);
}

TEST_F(Runner, ThatDropsTheLineIsAnErrorAndNotAFailure) {
  write_program("bin/flaky",
                R"sh(echo >>calls; [ "$(wc -l <calls)" -le 2 ] || exit 255; exec "$@")sh");
  EXPECT_EQ(report_of("verify --substrate asm --runner flaky" + one_check, 3).checks.at(0).status,
            Status::error);
}

}  // namespace
}  // namespace xtc::cli
