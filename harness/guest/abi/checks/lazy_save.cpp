// SME's matrix register ZA is saved lazily: a function that uses it describes a buffer in
// TPIDR2_EL0 before a call, and afterwards takes ZA to be intact unless that register is null. Here
// each context does so round its switches. The checker's own code leaves both registers alone.
#ifdef __aarch64__
#include <sys/auxv.h>
#endif

#include <vector>

#include "harness/guest/abi/rig.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

#ifdef __aarch64__

#define XTC_TPIDR2 "s3_3_c13_c0_5"

class ZaUser {
 public:
  explicit ZaUser(int seed) : values_(row_size() * row_size()), buffer_(values_.size()) {
    for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = seed + 7 * i % 251;
    block_ = {buffer_.data(), row_size()};
  }

  void fill_and_call() {
    if (const Block* pending = lazy_save()) copy_rows<false>(pending->buffer);
    start();
    copy_rows<true>(values_.data());
    asm volatile("msr " XTC_TPIDR2 ", %0" : : "r"(&block_) : "memory");
  }

  bool finds_own_values() {
    start();
    if (lazy_save() == nullptr) copy_rows<true>(buffer_.data());
    std::vector<unsigned char> found(values_.size());
    copy_rows<false>(found.data());
    asm volatile("msr " XTC_TPIDR2 ", xzr\n\t.inst 0xd503447f" : : : "memory");  // smstop za
    return found == values_;
  }

 private:
  struct alignas(16) Block {
    unsigned char* buffer;
    Word rows;
  };

  static Word row_size() {
    register Word size asm("x0");
    asm(".inst 0x04bf5820" : "=r"(size));  // rdsvl x0, 1
    return size;
  }

  static void start() { asm volatile(".inst 0xd503457f" : : : "memory"); }  // smstart za

  static const Block* lazy_save() {
    const Block* block;
    asm volatile("mrs %0, " XTC_TPIDR2 : "=r"(block) : : "memory");
    return block;
  }

  template <bool into_za>
  static void copy_rows(unsigned char* memory) {
    for (Word i = 0, size = row_size(); i < size; ++i) {
      register Word row asm("x12") = i;
      register unsigned char* place asm("x0") = memory + i * size;
      // ldr or str za[w12, 0], [x0]
      asm volatile(".inst %c2"
                   :
                   : "r"(row), "r"(place), "i"(into_za ? 0xe1000000 : 0xe1200000)
                   : "memory");
    }
  }

  std::vector<unsigned char> values_;
  std::vector<unsigned char> buffer_;
  Block block_{};
};

#undef XTC_TPIDR2

void check_lazy_save() {
  constexpr unsigned long hwcap2_sme = 1UL << 23;
  if ((getauxval(AT_HWCAP2) & hwcap2_sme) == 0) skip("this processor has no SME");
  Rig rig({});
  Context* contexts[] = {&rig.thread(), &rig.spawn(), &rig.spawn()};
  ZaUser users[] = {ZaUser(1), ZaUser(2), ZaUser(3)};
  int running = 0;
  for (const int next : {1, 2, 1, 0, 2, 0}) {
    const bool at_entry = !contexts[next]->started;
    users[running].fill_and_call();
    rig.switch_to(*contexts[next]);
    rig.defects().fail_if_any();
    if (!at_entry && !users[next].finds_own_values()) {
      fail(
          text("%s came back to another context's ZA. AAPCS64, \"Complying with the lazy saving "
               "scheme\": a switch commits a pending lazy save first, as __arm_za_disable does",
               contexts[next]->name.c_str()));
    }
    running = next;
  }
}

const char* unless_aarch64() { return nullptr; }

#else

const char* unless_aarch64() { return "only aarch64 has SME"; }
void check_lazy_save() {}

#endif

}  // namespace

// Outside abi/*, so that a user's switch gets it only by name: few programs use ZA yet.
CHECK("sme/lazy-save", "On aarch64, a context that uses ZA finds it again after a switch",
      .why_not = unless_aarch64) {
  check_lazy_save();
}

}  // namespace xtc::guest::abi
