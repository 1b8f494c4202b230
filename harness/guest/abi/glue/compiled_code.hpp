// Which of the user's instructions a compiler wrote. host/toolchain/code_marks.cpp adds this table
// to each C or C++ source; assembly, inline or not, and what came compiled are not in it.
#pragma once

#include <vector>

#include "harness/guest/abi/probe.hpp"

namespace xtc::guest::abi {

struct CodeMark {
  enum class Kind : Word {
    start = 1,  // instructions at the start of a function
    rest = 2,   // instructions further on
    call = 3,   // one instruction, which lies within one of the other kinds
  };

  Kind kind;
  Word begin;
  Word end;
  const char* function;  // one pointer for all the marks of a function
  const char* text;      // of a call
};

// Its queries neither allocate nor call the C library, so an observer of steps may use them.
class CompiledCode {
 public:
  CompiledCode();

  bool empty() const { return runs_.empty(); }
  bool has_calls() const { return !calls_.empty(); }

  const CodeMark* around(Word pc) const;
  const CodeMark* call_at(Word pc) const;
  const CodeMark* call_returning_to(Word pc) const;

 private:
  std::vector<CodeMark> runs_;
  std::vector<CodeMark> calls_;
};

const CompiledCode& compiled_code();

}  // namespace xtc::guest::abi
