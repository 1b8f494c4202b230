#include "harness/utility/files.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "harness/utility/testing.hpp"

namespace xtc {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t mebibyte = 1 << 20;

class Files : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { fs::remove_all(folder_); }

  std::string path(const char* name) const { return folder_ + '/' + name; }
  std::string text_of(const char* name) const { return read_file(path(name), mebibyte); }
  auto entries() const { return std::distance(fs::directory_iterator(folder_), {}); }

 private:
  std::string folder_ = fs::temp_directory_path() / "xtc-files-XXXXXX";
};

TEST_F(Files, AReplacedFileKeepsItsPermissions) {
  constexpr auto unusual = fs::perms::owner_all | fs::perms::others_read;
  write_file(path("a"), "a longer text");
  fs::permissions(path("a"), unusual);
  write_file(path("a"), "new");
  EXPECT_EQ(text_of("a"), "new");
  EXPECT_EQ(fs::status(path("a")).permissions(), unusual);
  EXPECT_EQ(entries(), 1);
}

TEST_F(Files, ALinkStaysWhetherOrNotItsFileExists) {
  fs::create_symlink("middle", path("link"));
  fs::create_symlink("file", path("middle"));
  for (const char* text : {"made", "replaced"}) {
    write_file(path("link"), text);
    EXPECT_TRUE(fs::is_symlink(path("link")) && fs::is_symlink(path("middle")));
    EXPECT_EQ(text_of("file"), text);
  }
  fs::create_symlink("loop", path("loop"));
  EXPECT_THAT(refusal_of([&] { write_file(path("loop"), ""); }), HasSubstr("symbolic links"));
}

// As in `-o /dev/stdout >>summary.md`.
TEST_F(Files, ADescriptorIsWrittenToAndItsFileKept) {
  write_file(path("log"), "first ");
  const int descriptor = open(path("log").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  const std::string by_number = "/dev/fd/" + std::to_string(descriptor);
  fs::create_symlink(by_number, path("stdout"));
  write_file(by_number, "second ");
  write_file(path("stdout"), "third");
  close(descriptor);
  EXPECT_EQ(text_of("log"), "first second third");
}

TEST_F(Files, AFailedWriteLeavesTheOldTextAndNothingElse) {
  write_file(path("a"), "old");
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{4, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tiny);
  const std::string refusal = refusal_of([&] { write_file(path("a"), "too long"); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_EQ(refusal, "cannot write " + path("a") + ": File too large");
  EXPECT_EQ(text_of("a"), "old");
  EXPECT_EQ(entries(), 1);
}

TEST_F(Files, AWrongPathIsRefusedBeforeAnythingIsWritten) {
  const auto refusal = [](const std::string& name) {
    return refusal_of([&] { require_writable(name); });
  };
  EXPECT_THAT(refusal(path("absent/a")), HasSubstr("No such file or directory"));
  EXPECT_THAT(refusal(path(".")), HasSubstr("Is a directory"));
  EXPECT_THAT(refusal(""), HasSubstr("empty"));
  EXPECT_EQ(refusal(path("a")), "(accepted)");
  EXPECT_EQ(entries(), 0);
}

TEST_F(Files, AFolderIsNotRead) {
  EXPECT_THAT(refusal_of([&] { text_of("."); }), HasSubstr("Is a directory"));
}

TEST_F(Files, ReadingStopsAtTheLimitEvenWhereThereIsNoSize) {
  write_file(path("full"), std::string(mebibyte, 'x'));
  write_file(path("over"), std::string(mebibyte + 1, 'x'));
  EXPECT_EQ(text_of("full").size(), mebibyte);
  for (const std::string& name : {path("over"), std::string("/dev/zero")}) {
    EXPECT_EQ(refusal_of([&] { read_file(name, mebibyte); }),
              name + ": larger than the limit of 1 MiB");
  }
}

}  // namespace
}  // namespace xtc
