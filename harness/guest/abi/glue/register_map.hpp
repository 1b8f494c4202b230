// Where each callee-saved register lies in interrupted_state(). It is found by interrupting calls
// whose registers hold known patterns, so no system's signal frame is described anywhere here.
#pragma once

#include <span>
#include <vector>

#include "harness/guest/abi/convention.hpp"

namespace xtc::guest::abi {

// A value for each register, laid out as in a Snapshot.
using RegisterValues = decltype(Snapshot::registers);

class RegisterMap {
 public:
  struct Entry {
    const Register* of;
    // Counted in half bytes, for a field's sake. A vector register's record may hold a second copy.
    std::vector<std::size_t> places{};
    bool takes_any_value = true;  // unlike one that links frames or passes an argument
  };

  RegisterMap();

  const std::vector<Entry>& entries() const { return entries_; }

  // These do not allocate.
  RegisterValues read_all(std::span<const unsigned char> state) const;
  static void write(const Entry& entry, const RegisterValues& values,
                    std::span<unsigned char> state);

 private:
  static void read(const Entry& entry, std::span<const unsigned char> state,
                   RegisterValues& values);

  std::vector<Entry> entries_;
};

}  // namespace xtc::guest::abi
