#include "harness/report/formats/formats.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>

#include <pugixml.hpp>

#include "harness/report/formats/csv.hpp"
#include "harness/report/storage/report_file.hpp"
#include "harness/report/testing/support.hpp"

namespace xtc::report {
namespace {

Report small_report() {
  Report report = report_with(
      {timed("asm", {4, 5, 6}), timed("lean", {1, 1, 1})},
      {checked("abi/registers", Status::pass), checked("abi/fp-control", Status::fail, "a\nb")});
  report.checks[1].lost = {"mxcsr"};
  report.checks[1].rerun = "xtcbench verify";
  return report;
}

TEST(Formats, TheTableEndsWithWhatFailed) {
  EXPECT_EQ(to_table(small_report(), Colour::off), R"(Checks
  target  substrate  checks          keeps
  x86_64  asm        1 fail, 1 pass  registers; not fp-control

Costs on x86_64
  workload          substrate          median  95% interval  ratio       keeps
  switch/ping-pong  lean       1.00 ns/switch  1.00 to 1.00              not verified
                    asm        5.00 ns/switch  4.00 to 6.00  5.00x best  registers; not fp-control

Failures and hazards
FAIL    abi/fp-control of asm on x86_64; lost: mxcsr
        a
        b
        rerun: xtcbench verify

FAILED. 2 checks: 1 fail, 1 pass; 2 results.
)");
}

TEST(Formats, OnlyColourPutsEscapesOnATerminal) {
  Report report = small_report();
  report.checks[1].message = report.results[0].key.substrate = "\x1b[2J";
  EXPECT_THAT(to_table(report, Colour::off), Not(HasSubstr("\x1b")));
  EXPECT_THAT(to_table(report, Colour::on),
              AllOf(HasSubstr("\x1b[1;31m"), Not(HasSubstr("\x1b[2J"))));
}

TEST(Formats, ColumnsLineUpUnderAccentsAndWideCharacters) {
  const Table table{{{"name"}, {"n"}}, {{"\u00e9", "1"}, {"\u65e5\u672c", "2"}}};
  EXPECT_EQ(render_terminal({table}, Colour::off),
            "  name  n\n  \u00e9     1\n  \u65e5\u672c  2\n");
}

TEST(Formats, EveryFormatLabelsEmulatedTimeAndNoneRanksIt) {
  Report report = report_with({timed("asm", {400}), timed("lean", {100})});
  for (Result& result : report.results) result.emulated = true;
  for (const std::string& format : report_formats()) {
    const std::string text = show(report, format, Colour::off);
    const char* label = format == "csv" ? ",true,ns," : "emulated";
    EXPECT_THAT(text, AllOf(HasSubstr(label), HasSubstr("400"), Not(HasSubstr("x best"))))
        << format;
  }
  EXPECT_THAT(to_html(report), Not(HasSubstr("class=\"bars\"")));
}

TEST(Formats, WaiversAndSkipsAreShownWithTheirReasons) {
  Report report =
      report_with({}, {checked("a", Status::waived, "leaks"), checked("b", Status::skip, "no ring"),
                       checked("c", Status::skip, "no ring")});
  report.unmeasured = {{{"w", "x86_64", "asm", ""}, Status::skip, "too many stacks", ""}};
  for (const char* format : {"table", "markdown", "html", "junit", "csv"}) {
    EXPECT_THAT(show(report, format, Colour::off),
                AllOf(HasSubstr("leaks"), HasSubstr("no ring"), HasSubstr("too many stacks")))
        << format;
  }
  EXPECT_THAT(to_table(report, Colour::off), HasSubstr("SKIP    b, c of asm on x86_64 (2 rows)"));
}

TEST(Formats, CsvFieldsStayText) {
  EXPECT_EQ(csv_line({"plain", "", "a,b", "say \"x\"", "two\nlines", "=1+1", " @x", "-2", "+3",
                      "a=b", "a;b"}),
            "plain,,\"a,b\",\"say \"\"x\"\"\",\"two\nlines\",'=1+1,' @x,'-2,'+3,a=b,\"a;b\"\r\n");
  EXPECT_THAT(
      to_csv(small_report()),
      AllOf(HasSubstr("\nworkload,switch/ping-pong,x86_64,asm,,,false,ns,switch,5,4,6,,,\r\n"),
            HasSubstr("\ncheck,abi/fp-control,x86_64,asm,,fail,,,,,,,,mxcsr,\"a\nb\"\r\n")));
}

TEST(Formats, JunitCountsItsCasesAndKeepsTheirText) {
  const std::string markup = "<a b=\"c\">&amp; ]]>";
  Report report = small_report();
  report.checks[1].message = markup + "\x01";
  report.checks.push_back(checked(markup, Status::error));
  report.checks.push_back(checked("skipped", Status::skip));
  report.checks.push_back(checked("waived", Status::waived));
  report.checks.push_back(checked("hazard", Status::warn, "mind"));
  report.checks.back().key.poller = "epoll";
  report.results[0].instructions = 21;
  pugi::xml_document document;
  ASSERT_TRUE(document.load_string(to_junit(report).c_str()));
  const auto value = [&](const char* path) {
    return pugi::xpath_query(path).evaluate_string(document);
  };
  EXPECT_EQ(value("concat(/*/@tests, /*/@failures, /*/@errors, sum(/*/*/@skipped))"), "8112");
  // All that junit-10.xsd allows there, but for `time` and `disabled`.
  EXPECT_EQ(value("count(/*/@*[not(contains('name tests failures errors', name()))])"), "0");
  EXPECT_EQ(value("count(//testcase)"), "8");
  EXPECT_EQ(value("//testcase[@name = 'hazard epoll']/system-out"), "warn: mind");
  EXPECT_EQ(value("//system-out[contains(., 'instr')]"), "5.00 ns/switch, 21 instructions");
  EXPECT_EQ(value("//failure/@message"), markup + "\\x01");
  EXPECT_EQ(value("//error/../@name"), markup);
  EXPECT_THAT(value("//failure"), HasSubstr("lost: mxcsr\nrerun: xtcbench verify"));
}

TEST(Formats, MediansHasOneRowForEachName) {
  const Report medians = parse_report(to_medians(small_report()), "m");
  EXPECT_TRUE(medians.plain);
  ASSERT_EQ(medians.results.size(), 2U);
  EXPECT_EQ(medians.results[0].key.name, "switch/ping-pong/x86_64/asm");
  EXPECT_THAT(medians.results[0].samples, ElementsAre(5));
}

TEST(Formats, MarkdownMakesNoTagOrLinkOfText) {
  EXPECT_EQ(render_markdown({Text("<b> a://b www.c\nd")}), "&lt;b&gt; a\\://b www\\.c<br>d\n");
}

Colour colour_with_stdout_on(const char* device, const char* no_color) {
  const Variable refusal("NO_COLOR", no_color);
  const int usual = dup(STDOUT_FILENO);
  const int opened = open(device, O_RDWR | O_NOCTTY | O_CLOEXEC);
  if (usual < 0 || opened < 0) throw std::system_error(errno, std::generic_category(), device);
  dup2(opened, STDOUT_FILENO);
  const Colour colour = colour_for_stdout();
  dup2(usual, STDOUT_FILENO);
  close(opened);
  close(usual);
  return colour;
}

TEST(Formats, ColourNeedsATerminalAndNoRefusal) {
  EXPECT_EQ(colour_with_stdout_on("/dev/ptmx", ""), Colour::on);
  EXPECT_EQ(colour_with_stdout_on("/dev/ptmx", "1"), Colour::off);
  EXPECT_EQ(colour_with_stdout_on("/dev/null", ""), Colour::off);
}

}  // namespace
}  // namespace xtc::report
