#include "harness/host/toolchain/code_marks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <regex>

namespace xtc::host {
namespace {

enum class Kind { start = 1, rest = 2, call = 3 };

// The matcher recurses on each character, and a line may hold a long name or string.
bool begins_with(std::string_view line, const std::regex& pattern) {
  line = line.substr(0, 400);
  return std::regex_search(line.begin(), line.end(), pattern,
                           std::regex_constants::match_continuous);
}

// As GCC and Clang write them, for every target.
struct Patterns {
  std::regex assembly_begins{R"((#|//?|@|!) ?(APP$|\d+ ".*" 1$))"};
  std::regex assembly_ends{R"((#|//?|@|!) ?(NO_APP|0 "" 2)$)"};
  std::regex function_begins{R"([.$]L(FB|func_begin)\d+(:| ?=))"};
  std::regex function_ends{R"([.$]L(FE|func_end)\d+(:| ?=))"};
  std::regex section_changes{
      R"(\.(section|text|data|rdata|bss|previous|pushsection|popsection)\b)"};
  // A retpoline's thunk takes its target in any register, and is no function.
  std::regex call{
      R"((\d+:\s*)?(notrack |rex\.W )?)"
      R"((bctrl|(call[lq]?|blx?(eq|ne|cs|cc|mi|pl|hi|ls|ge|lt|gt|le)?|blr|brasl?|basr|jalr?|bal)\s+(?!__x86)\S|jirl\s+\$(ra|r1),))"};
  // What a compiler puts even at the head of a naked function.
  std::regex padding{R"(endbr|bti|hint|nop|(\d+:\s*)?(addis?|lis) 2,)"};
};

class Marker {
 public:
  explicit Marker(bool windows) : windows_(windows) {}

  void take(std::string_view line) {
    const std::string_view code = line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
    if (in_assembly_) {
      in_assembly_ = !begins_with(code, patterns_.assembly_ends);
    } else if (code.starts_with('.') || code.starts_with('$')) {
      take_directive(code);
    } else if (code.find_first_of("#/@!") == 0) {
      in_assembly_ = begins_with(code, patterns_.assembly_begins);
      if (in_assembly_) end_run();
    } else if (line.size() == code.size() && code.find(':') != std::string_view::npos &&
               std::isdigit(static_cast<unsigned char>(code.front())) == 0) {
      last_symbol_ = code.substr(0, code.find(':'));
      // For MIPS, GCC names a function only after it has begun.
      if (run_ && run_->is_start && !run_->has_work) function_ = text_label(last_symbol_);
    } else if (function_ && !code.empty()) {
      return take_instruction(line, code);
    }
    output_.append(line).append("\n");
  }

  std::string finish() && {
    if (windows_ && !table_.empty()) {
      output_ += "\t.section .data$xtc_code_marks_m, \"w\"\n\t.balign 8\n" + table_;
    }
    if (!texts_.empty()) output_ += "\t.data\n" + texts_;
    return std::move(output_);
  }

 private:
  struct Run {
    std::string begin;
    bool is_start;
    bool has_work = false;
  };

  void take_directive(std::string_view code) {
    if (begins_with(code, patterns_.function_begins)) {
      function_ = text_label(last_symbol_);
      run_ = Run{place_label(), true};
    } else if (function_ && begins_with(code, patterns_.function_ends)) {
      end_run();
      function_.reset();
    } else if (run_ && begins_with(code, patterns_.section_changes)) {
      end_run();
    }
  }

  void take_instruction(std::string_view line, std::string_view code) {
    if (!run_) run_ = Run{place_label(), false};
    run_->has_work = run_->has_work || !begins_with(code, patterns_.padding);
    const bool is_call = begins_with(code, patterns_.call);
    const std::string begin = is_call ? place_label() : "";
    output_.append(line).append("\n");
    if (is_call) add_mark(Kind::call, begin, text_label(code));
  }

  // A function that begins with inline assembly has not been entered as compiled code.
  void end_run() {
    if (!run_) return;
    add_mark(run_->is_start && run_->has_work ? Kind::start : Kind::rest, run_->begin, "0");
    run_.reset();
    if (windows_) return;
    // In the function's own group, so that both are discarded together.
    output_ += "\t.pushsection xtc_code_marks, \"aw?\", %progbits\n\t.balign 8\n" + table_ +
               "\t.popsection\n";
    table_.clear();
  }

  // The mark ends here.
  void add_mark(Kind kind, const std::string& begin, const std::string& text) {
    table_ += fmt::format("\t.dc.a {}, {}, {}, {}, {}\n", static_cast<int>(kind), begin,
                          place_label(), function_.value_or("0"), text);
  }

  std::string new_label() { return fmt::format(".Lxtc_mark_{}", ++labels_); }

  std::string place_label() {
    std::string label = new_label();
    output_ += label + ":\n";
    return label;
  }

  std::string text_label(std::string_view words) {
    std::string text(words.substr(0, 200));
    std::ranges::replace_if(text, [](char c) { return c < ' ' || c == '"' || c == '\\'; }, ' ');
    std::string label = new_label();
    texts_ += fmt::format("{}:\t.asciz \"{}\"\n", label, text);
    return label;
  }

  const Patterns patterns_;
  bool windows_;
  std::string output_;
  std::string table_;
  std::string texts_;
  int labels_ = 0;

  bool in_assembly_ = false;
  std::string last_symbol_;
  std::optional<std::string> function_;  // the label of its name
  std::optional<Run> run_;
};

}  // namespace

std::string mark_compiled_code(std::string_view listing, bool windows) {
  Marker marker(windows);
  while (!listing.empty()) {
    const std::size_t end = std::min(listing.find('\n'), listing.size());
    marker.take(listing.substr(0, end));
    listing.remove_prefix(std::min(end + 1, listing.size()));
  }
  return std::move(marker).finish();
}

}  // namespace xtc::host
