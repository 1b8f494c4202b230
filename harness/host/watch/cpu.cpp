#include "harness/host/watch/cpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>

#include "harness/utility/error.hpp"

namespace xtc::host::watch {
namespace {

std::size_t digits_of(const std::string& name) { return name.find_last_not_of("0123456789") + 1; }

int number_of(const rules::Register& r) { return std::stoi(r.name.substr(digits_of(r.name))); }

// POWER numbers the four-bit fields of its condition register from the top.
int shift_of_field(const rules::Register& r) { return 28 - 4 * number_of(r); }

}  // namespace

Cpu::Cpu(Remote& remote, const Machine& machine) : remote_(remote), machine_(machine) {
  read_description("target.xml");
  if (slots_.empty() && machine.layout != nullptr) {
    for (const std::string& item : split(machine.layout, " ")) {
      const Words parts = split(item, ":");
      const bool numbered = parts.size() > 2;
      for (int i = 0; i < (numbered ? std::stoi(parts[2]) : 1); ++i) {
        add(parts[0] + (numbered ? std::to_string(i) : ""), std::stoul(parts[1]), next_.number);
      }
    }
  }
  one_by_one_ = !remote.ask("p0").empty();
  if (one_by_one_) test_vector_order();
}

// QEMU 7.2 reads a POWER vector with its halves swapped, though it writes one as it should.
void Cpu::test_vector_order() {
  for (const rules::Register& r : machine_.convention().registers) {
    if (r.size != 16 || !has(r)) continue;
    Blob own = get(r);
    Blob marked(r.size);
    marked[0] = 1;
    set(r, marked);
    flush();
    swaps_halves_ = get(r) != marked;
    flush();
    if (swaps_halves_) std::ranges::rotate(own, own.begin() + 8);
    return set(r, own);
  }
}

void Cpu::add(const std::string& name, std::size_t size, int number) {
  slots_.emplace(lowercase(name), Slot{number, next_.offset, size});
  next_ = {number + 1, next_.offset + size, 0};
}

void Cpu::read_description(const std::string& file) {
  pugi::xml_document document;
  document.load_string(remote_.object("features", file).c_str());
  for (const pugi::xpath_node& found : document.select_nodes("//reg | //*[@href]")) {
    const pugi::xml_node node = found.node();
    if (const pugi::xml_attribute included = node.attribute("href")) {
      read_description(included.value());
    } else {
      add(node.attribute("name").value(), node.attribute("bitsize").as_uint() / 8,
          node.attribute("regnum").as_int(next_.number));
    }
  }
}

const Cpu::Slot* Cpu::find(const rules::Register& r) const {
  const std::string prefix = r.name.substr(0, digits_of(r.name));
  Words names = {r.role == rules::Role::field ? prefix : r.name};
  for (const auto& [ours, theirs, offset] : machine_.aliases) {
    if (ours == r.name) {
      names.push_back(theirs);
    } else if (ours == prefix) {
      names.push_back(theirs + std::to_string(number_of(r) + offset));
    }
  }
  for (const std::string& name : names) {
    if (const auto found = slots_.find(name); found != slots_.end()) return &found->second;
  }
  return nullptr;
}

const Cpu::Slot& Cpu::slot(const std::string& name) const {
  const auto found = slots_.find(name);
  if (found == slots_.end()) throw InconclusiveError("the debugging stub does not show " + name);
  return found->second;
}

Blob Cpu::load(const Slot& slot) {
  Blob& value = loaded_[slot.number];
  if (!value.empty()) return value;
  if (one_by_one_) {
    value = from_hex(remote_.ask(fmt::format("p{:x}", slot.number)));
    if (swaps_halves_ && value.size() == 16) std::ranges::rotate(value, value.begin() + 8);
  } else {
    if (block_.empty()) block_ = remote_.ask("g");
    value = from_hex(block_.substr(std::min(block_.size(), 2 * slot.offset), 2 * slot.size));
  }
  if (value.size() < 4) throw InconclusiveError("the debugging stub cannot read a register");
  return value;
}

void Cpu::store(const Slot& slot, const Blob& value) {
  if (value == load(slot)) return;
  loaded_[slot.number] = value;
  if (one_by_one_) {
    remote_.order(fmt::format("P{:x}={}", slot.number, to_hex(value)));
  } else {
    block_.replace(2 * slot.offset, 2 * slot.size, to_hex(value));
    block_changed_ = true;
  }
}

void Cpu::flush() {
  // An x stands for a digit of a register that the processor lacks.
  std::ranges::replace(block_, 'x', '0');
  if (std::exchange(block_changed_, false)) remote_.order("G" + block_);
  block_.clear();
  loaded_.clear();
}

Blob Cpu::get(const rules::Register& r) {
  const Blob whole = load(*find(r));
  if (r.role == rules::Role::field) return to_bytes(to_number(whole) >> shift_of_field(r) & 15, 1);
  const auto size = static_cast<std::ptrdiff_t>(r.size);
  const auto first = machine_.order == std::endian::little ? whole.begin() : whole.end() - size;
  return {first, first + size};
}

void Cpu::set(const rules::Register& r, const Blob& value) {
  Blob whole = load(*find(r));
  if (r.role == rules::Role::field) {
    const int shift = shift_of_field(r);
    whole =
        to_bytes((to_number(whole) & ~(Word{15} << shift)) | Word{value[0]} << shift, whole.size());
  } else if (machine_.order == std::endian::little) {
    std::ranges::copy(value, whole.begin());
  } else {
    std::ranges::copy_backward(value, whole.end());
  }
  store(*find(r), whole);
}

Word Cpu::get(const std::string& name) { return to_number(load(slot(name))); }

void Cpu::set(const std::string& name, Word value) {
  store(slot(name), to_bytes(value, load(slot(name)).size()));
}

void Cpu::jump(Word address) {
  set(machine_.pc, address);
  if (machine_.next_pc != nullptr) set(machine_.next_pc, address + 4);
}

Word Cpu::link() { return machine_.link != nullptr ? get(machine_.link) : word_at(sp()); }

void Cpu::set_link(Word value) {
  if (machine_.link != nullptr) {
    set(machine_.link, value);
  } else {
    remote_.write(sp(), to_bytes(value, machine_.word_size));
  }
}

rules::FpSetting Cpu::fp_control() {
  rules::FpSetting setting{};
  for (std::size_t i = 0; i < machine_.fp_control.size(); ++i)
    setting[i] = get(machine_.fp_control[i]);
  return setting;
}

void Cpu::set_fp_control(const rules::FpSetting& setting) {
  for (std::size_t i = 0; i < machine_.fp_control.size(); ++i)
    set(machine_.fp_control[i], setting[i]);
}

Word Cpu::word_at(Word address) { return to_number(remote_.read(address, machine_.word_size)); }

Word Cpu::to_number(const Blob& bytes) const {
  Word number = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    number = number << 8 | bytes[machine_.order == std::endian::big ? i : bytes.size() - 1 - i];
  }
  return number;
}

Blob Cpu::to_bytes(Word number, std::size_t size) const {
  Blob bytes(size);
  for (std::size_t i = 0; i < size; ++i, number >>= 8) {
    bytes[machine_.order == std::endian::little ? i : size - 1 - i] = number & 0xff;
  }
  return bytes;
}

}  // namespace xtc::host::watch
