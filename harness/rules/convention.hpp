// What a target's ABI asks of a function call. Each targets/<name>.cpp is written from
// the ABI's own document and shares nothing with substrates/, so one mistake cannot hide itself.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace xtc::rules {

using Word = std::uintptr_t;
using FpSetting = std::array<Word, 2>;  // the second is x86's x87 control word

// Reads this process's memory, so only a guest may call what uses it.
template <class T>
T& at(Word address) {
  return *reinterpret_cast<T*>(address);
}

enum class Role {
  saved,             // callee-saved: gets a pattern
  field,             // the same, four bits wide
  outer_window,      // the same, one SPARC window further out
  reserved,          // the same in every context: gets no pattern
  loosely_reserved,  // the same, but judged only where a switch returns
  platform,          // scratch here, but reserved on other systems: gets a pattern
};

struct Register {
  std::string name;
  std::size_t offset;  // in the probe's Snapshot::registers
  std::size_t size;
  Role role;
};

// Packs registers in the order in which the probe stores them.
class Registers {
 public:
  Registers& named(std::initializer_list<const char*> names, std::size_t size,
                   Role role = Role::saved);
  Registers& numbered(const char* prefix, int first, int last, std::size_t size,
                      Role role = Role::saved);

  // The others keep their offsets.
  void remove_those_starting_with(char letter) {
    std::erase_if(all_, [&](const Register& r) { return r.name.front() == letter; });
  }

  bool has(Role role) const;
  // It must be there.
  const Register& operator[](std::string_view name) const;
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }

 private:
  void add(std::string name, std::size_t size, Role role);

  std::vector<Register> all_;
};

struct StackRules {
  Word alignment;           // before a call instruction
  Word return_address = 0;  // bytes that the call pushes
  Word bias = 0;
  Word red_zone = 0;
  Word callee_area = 0;  // bytes above the caller's stack pointer that a callee may write
  const char* callee_area_name = "";
  Word probe_area = 0;  // bytes above a context's frame that the probe's own call needs
};

// A structure of two words is what the fcontext shape passes and returns.
struct Passing {
  std::size_t in_registers = 5;          // of the probe's five arguments; the rest go on the stack
  Word stack_offset = 0;                 // of the first of those
  const char* fifth_argument = nullptr;  // its register, if that is also callee-saved
  Word variadic_area = 0;  // further bytes above the callee's area that a variadic one may write
  bool pops_result_address = false;
  bool pair_returned_in_memory = false;
  bool returns_result_address = false;  // of that memory, in the result register
  bool pair_passed_by_reference = false;
};

struct FpField {
  const char* name;
  std::size_t word;  // of an FpSetting
  Word mask;
  bool any_at_start = false;  // the platform's toolchains disagree on its default
};

struct FpRules {
  const char* rule;
  bool callee_saved = false;
  FpSetting initial{};
  std::vector<FpField> fields;
  bool x87_stack_is_empty = true;  // at every call and return
};

struct FrameChain {
  const char* head;  // a register, or null when the first link is where the stack pointer points
  std::ptrdiff_t link_offset;
};

struct Convention {
  const char* document;
  const char* callee_saved;  // in words
  Registers registers;
  StackRules stack;
  Passing passing{};
  FpRules fp;
  std::optional<FrameChain> frame_chain{};
  const char* entry_register = nullptr;  // holds a function's address when it is entered
  // A pointer to a function is to its code's address and its TOC, which `entry_register` then
  // holds.
  bool has_function_descriptors = false;
  bool has_teb = false;
  bool has_delay_slots = false;  // then a call returns to its own address plus 8
  // Whether hardware, though not QEMU, faults at this instruction if the stack is misaligned.
  bool (*needs_aligned_sp)(Word pc) = nullptr;
};

}  // namespace xtc::rules
