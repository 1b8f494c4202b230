// compare, report and merge, and the files that they read and write.
#include "harness/cli/tests/fixture.hpp"
#include "harness/report/storage/report_file.hpp"
#include "harness/utility/text.hpp"

namespace xtc::cli {
namespace {

using testing::StartsWith;

// The folder starts with old.json, and with slow.json in which one row takes 20% longer.
class Reports : public CliTest {
 protected:
  Reports() {
    write("old.json", to_json(old_));
    report::Report slow = old_;
    for (report::Result& result : slow.results) {
      if (result.key != report::Key{"switch/ping-pong", "x86_64", "asm", ""}) continue;
      for (double& sample : result.samples) sample *= 1.2;
    }
    write("slow.json", to_json(slow));
  }

  const report::Report old_ =
      report::load_report(XTC_SOURCES "/harness/report/testdata/schema-1.json");
};

TEST_F(Reports, CompareExitsByWhatItFound) {
  EXPECT_THAT(outcome("xtcbench compare old.json old.json"), StartsWith("exit 0"));
  EXPECT_THAT(outcome("xtcbench compare old.json slow.json"),
              AllOf(StartsWith("exit 1"), HasSubstr("1.200"), HasSubstr("1 regression")));
  EXPECT_THAT(outcome("xtcbench compare slow.json old.json"),
              AllOf(StartsWith("exit 0"), HasSubstr("1 improvement")));
  EXPECT_THAT(outcome("xtcbench compare old.json slow.json --threshold 25%"), StartsWith("exit 0"));
  EXPECT_THAT(outcome("xtcbench compare old.json slow.json --threshold 15"), StartsWith("exit 1"));
  EXPECT_THAT(outcome("xtcbench compare old.json slow.json --metric Instructions"),
              StartsWith("exit 0"));
  EXPECT_THAT(outcome("xtcbench compare old.json"), AllOf(StartsWith("exit 0"), HasSubstr("best")));
  write("other.json", R"({"benchmarks": [{"name": "x", "real_time": 1, "time_unit": "s"}]})");
  EXPECT_THAT(outcome("xtcbench compare old.json other.json --metric time"),
              AllOf(StartsWith("exit 3"), HasSubstr("no time in common")));
}

TEST_F(Reports, EveryFormatOfAComparisonKeepsItsExitAndNamesTheRegression) {
  for (const std::string format : {"markdown", "html", "junit", "csv", "json"}) {
    EXPECT_THAT(outcome("xtcbench compare old.json slow.json -o out --format " + format),
                AllOf(StartsWith("exit 1"), HasSubstr("FAILED")));
    EXPECT_THAT(read("out"), AllOf(HasSubstr("regression"), HasSubstr("1.2"))) << format;
  }
}

TEST_F(Reports, AMistakeIsExitTwoAndNamesTheCause) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"xtcbench report absent.json", "absent.json: No such file"},
      {"xtcbench report .", "Is a directory"},
      {": >empty.json; xtcbench report empty.json", "empty.json: the file is empty"},
      {"head -c 900 old.json >cut.json; xtcbench compare old.json cut.json", "cut.json: not valid"},
      {"truncate -s 1G big.json; xtcbench report big.json", "big.json: larger than the limit"},
      {"xtcbench report /dev/zero", "limit of 128 MiB"},
      {"xtcbench report old.json --format pdf", "markdown"},
      {"xtcbench report old.json -o ./old.json --format csv", "would replace"},
      {"xtcbench report old.json -o no/such.md", "no/such.md"},
      {"xtcbench report old.json -o /dev/full", "No space left"},
      {"xtcbench report old.json >/dev/full", "standard output"},
      {"xtcbench compare old.json old.json old.json", "one report or two"},
      {"xtcbench compare old.json old.json --threshold=-1", "percentage"},
      {"xtcbench compare old.json old.json --threshold nan", "percentage"},
      {"xtcbench compare old.json old.json --threshold 2,5", "percentage"},
      {"xtcbench merge old.json", "--output"},
      {"xtcbench merge old.json slow.json -o old.json", "old.json and slow.json conflict"},
  };
  for (const auto& [script, words] : mistakes) {
    EXPECT_THAT(outcome(script), AllOf(StartsWith("exit 2"), HasSubstr(words))) << script;
  }
  EXPECT_EQ(read("old.json"), to_json(old_));
}

TEST_F(Reports, AMarkCrlfAnOddPathOrAPipeChangesNothing) {
  const std::string clean = outcome("xtcbench report old.json");
  ASSERT_THAT(clean, StartsWith("exit 0"));
  write("a b;$c\u00e9.JSON", "\xef\xbb\xbf" + replace_all(read("old.json"), "\n", "\r\n"));
  EXPECT_EQ(outcome("xtcbench report a*.JSON"), clean);
  EXPECT_EQ(outcome("cat old.json | xtcbench report -"), clean);
}

TEST_F(Reports, AWriteThatFailsLeavesTheOldFileAndNoOther) {
  write("out/r.json", "precious");
  EXPECT_THAT(outcome("trap '' XFSZ; ulimit -f 4; xtcbench merge old.json -o out/r.json"),
              AllOf(StartsWith("exit 2"), HasSubstr("cannot write out/r.json")));
  EXPECT_EQ(outcome("ls -A out; cat out/*"), "exit 0: r.json\nprecious");
}

TEST_F(Reports, AWriteKeepsALinkAndAMode) {
  EXPECT_EQ(outcome("install -m 640 /dev/null real; ln -s real link.html;"
                    "xtcbench report old.json -o link.html; stat -c '%F %a' link.html real;"
                    "head -1 real"),
            "exit 0: symbolic link 777\nregular file 640\n<!DOCTYPE html>\n");
}

TEST_F(Reports, ShardsMergeBackIntoTheWhole) {
  ASSERT_EQ(outcome(R"(for t in x86_64 aarch64; do
      jq --arg t $t '(.xtc | .checks, .results, .unmeasured) |= map(select(.target == $t))' \
        old.json >shard-$t.json; done; xtcbench merge shard-*.json -o all.json)"),
            "exit 0: ");
  const report::Report all = report::load_report(folder() / "all.json");
  EXPECT_THAT(all.checks, testing::UnorderedElementsAreArray(old_.checks));
  EXPECT_THAT(all.results, testing::UnorderedElementsAreArray(old_.results));
  EXPECT_EQ(all.unmeasured, old_.unmeasured);
  EXPECT_EQ(all.targets, old_.targets);
}

// GitHub's own renderer, then an HTML parser, must give back the very text.
TEST_F(Reports, MarkupStaysTextInMarkdown) {
  const std::string text =
      R"(=a|b\|<i>c</i> *d* _e_ `f` [g](h) ![i](j) &lt; ~~k~~ www.l.org "m" \)";
  report::Report marked = old_;
  marked.results[0].key.substrate = text;
  marked.checks[0] = {marked.checks[0].key, Status::fail, "first\n# " + text, {}, text};
  write("marked.json", to_json(marked));
  const auto found = [&](const std::string& command, const std::string& path) {
    return sh("xtcbench " + command + " --format markdown 2>/dev/null |" +
              "cmark-gfm --unsafe -e table -e autolink -e strikethrough |" +
              "xmllint --html --xpath 'string(" + path + ")' -")
        .all_text();
  };
  for (const char* command : {"report marked.json", "compare old.json marked.json"}) {
    EXPECT_EQ(found(command, "//td[starts-with(., \"=\")]"), text + '\n');
    EXPECT_EQ(found(command, "//code[starts-with(., \"=\")]"), text + '\n');
    EXPECT_THAT(found(command, "//li[contains(., \"first#\")]"), HasSubstr("first# " + text));
    EXPECT_EQ(found(command, "count(//a | //i | //em | //del | //img | //h1)"), "0\n");
  }
}

TEST_F(Reports, ARealReportFitsTheSchemaAndNamesNoMachine) {
  const std::string validate = "'" XTC_VALIDATOR "' r.json";
  write("my files/fault.h", "");
  ASSERT_THAT(
      outcome("cp switch.c 'my files'; mkdir elsewhere; cd elsewhere;"
              "xtcbench run --substrate asm --source \"$OLDPWD/my files/switch.c\""
              " --cflag \"-DIN_SWITCH=fputs(\\\"on $HOSTNAME in $PWD/x\\\", stderr); abort()\""
              " --workload switch/ping-pong --rounds 2 -o ../r.json" +
              one_check),
      AllOf(StartsWith("exit 1"), HasSubstr(folder().string())));
  EXPECT_THAT(read("r.json"), AllOf(HasSubstr("on <host> in x"), Not(HasSubstr(folder().string())),
                                    Not(HasSubstr("my files"))));
  EXPECT_EQ(outcome(validate), "exit 0: ");
  EXPECT_THAT(outcome("sed -i 's/\"fail\"/\"broken\"/' r.json;" + validate),
              AllOf(StartsWith("exit 1"), HasSubstr("status")));
}

TEST_F(Reports, TheGoalsTableJudgesWhatWasMeasuredAndFailsOnTheRest) {
  const std::string table = outcome("'" XTC_SOURCES "/ci/goals' old.json");
  EXPECT_THAT(table, AllOf(StartsWith("exit 1"), HasSubstr("| 7× | not measured |"),
                           testing::ContainsRegex("`yield/2` \\| `asm` [^\n]*\\| 3.5× \\| met \\|"),
                           HasSubstr("| 2.2× | **missed** |")));
}

TEST_F(Reports, RunningOutOfMemoryNamesTheFileAndWritesNothing) {
  std::string rows;
  for (int i = 0; i < 100'000; ++i) {
    rows += R"({"check":"c)" + std::to_string(i) +
            R"(","target":"t","substrate":"s","status":"pass"},)";
  }
  rows.pop_back();
  write("big.json", R"({"xtc":{"schema":1,"targets":{},"results":[],"checks":[)" + rows + "]}}");
  for (const std::string command : {"report", "compare big.json", "merge"}) {
    EXPECT_THAT(outcome("ulimit -v 50000; xtcbench " + command + " big.json -o out"),
                testing::StartsWith("exit 3: xtcbench: big.json: too large for the memory"));
    EXPECT_FALSE(exists(folder() / "out"));
  }
}

}  // namespace
}  // namespace xtc::cli
