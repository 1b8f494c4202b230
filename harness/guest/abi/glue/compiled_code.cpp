#include "harness/guest/abi/glue/compiled_code.hpp"

#include <algorithm>

#include "harness/guest/abi/convention.hpp"

#ifdef _WIN32
// The linker sorts these round the sources' .data$xtc_code_marks_m.
asm(R"(
  .section .data$xtc_code_marks_a, "w"
  .balign 16
xtc_code_marks_begin:
  .quad 0
  .section .data$xtc_code_marks_z, "w"
  .balign 16
xtc_code_marks_end:
  .quad 0
  .text)");
extern "C" const char xtc_code_marks_begin[], xtc_code_marks_end[];
#else
extern "C" [[gnu::weak]] const char xtc_code_marks_begin[] asm("__start_xtc_code_marks");
extern "C" [[gnu::weak]] const char xtc_code_marks_end[] asm("__stop_xtc_code_marks");
#endif

namespace xtc::guest::abi {
namespace {

const CodeMark* mark_around(const std::vector<CodeMark>& marks, Word pc) {
  const auto next = std::ranges::upper_bound(marks, pc, {}, &CodeMark::begin);
  return next != marks.begin() && pc < next[-1].end ? &next[-1] : nullptr;
}

}  // namespace

CompiledCode::CompiledCode() {
  for (Word next = address_of(xtc_code_marks_begin); next < address_of(xtc_code_marks_end);) {
    if (at<Word>(next) == 0) {  // padding between two sources' tables
      next += sizeof(Word);
      continue;
    }
    const CodeMark& mark = at<CodeMark>(next);
    if (mark.begin < mark.end) (mark.kind == CodeMark::Kind::call ? calls_ : runs_).push_back(mark);
    next += sizeof(CodeMark);
  }
  for (auto* marks : {&runs_, &calls_}) std::ranges::sort(*marks, {}, &CodeMark::begin);
}

const CodeMark* CompiledCode::around(Word pc) const { return mark_around(runs_, pc); }

const CodeMark* CompiledCode::call_at(Word pc) const {
  const CodeMark* call = mark_around(calls_, pc);
  return call != nullptr && call->begin == pc ? call : nullptr;
}

const CodeMark* CompiledCode::call_returning_to(Word pc) const {
  if (convention().has_delay_slots) return call_at(pc - 8);
  const CodeMark* call = mark_around(calls_, pc - 1);
  return call != nullptr && call->end == pc ? call : nullptr;
}

const CompiledCode& compiled_code() {
  static const CompiledCode code;
  return code;
}

}  // namespace xtc::guest::abi
