// The registers and the memory of the thread that has stopped, by the convention's names.
#pragma once

#include <map>

#include "harness/host/watch/machines.hpp"
#include "harness/host/watch/remote.hpp"

namespace xtc::host::watch {

class Cpu {
 public:
  // Asks the stub which registers there are.
  Cpu(Remote& remote, const Machine& machine);

  const Machine& machine() const { return machine_; }
  Remote& remote() const { return remote_; }

  // Writes back what is not yet written and forgets the rest: before any thread runs again.
  void flush();

  bool has(const rules::Register& r) const { return find(r) != nullptr; }
  Blob get(const rules::Register& r);
  void set(const rules::Register& r, const Blob& value);

  Word get(const std::string& name);
  void set(const std::string& name, Word value);

  Word pc() { return get(machine_.pc); }
  Word sp() { return get(machine_.sp); }
  void jump(Word address);
  // The return address as a call leaves it, with any mode bits and without any offset.
  Word link();
  void set_link(Word value);
  rules::FpSetting fp_control();
  void set_fp_control(const rules::FpSetting& setting);

  // Zero if it cannot be read.
  Word word_at(Word address);

  Word to_number(const Blob& bytes) const;
  Blob to_bytes(Word number, std::size_t size) const;

 private:
  struct Slot {
    int number;
    std::size_t offset;  // in the block of all registers
    std::size_t size;
  };

  void add(const std::string& name, std::size_t size, int number);
  void read_description(const std::string& file);
  void test_vector_order();
  const Slot* find(const rules::Register& r) const;
  const Slot& slot(const std::string& name) const;
  Blob load(const Slot& slot);
  void store(const Slot& slot, const Blob& value);

  Remote& remote_;
  const Machine& machine_;
  std::map<std::string, Slot> slots_;
  Slot next_{};
  // gdbserver moves registers only as one block. QEMU's block lacks some, or misplaces them.
  bool one_by_one_;
  bool swaps_halves_ = false;
  std::map<int, Blob> loaded_;
  std::string block_;
  bool block_changed_ = false;
};

}  // namespace xtc::host::watch
