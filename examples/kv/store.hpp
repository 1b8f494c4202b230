// The keys, which all loops share. They are split among locks, so that loops seldom meet.
#pragma once

#include <xtc/sync.hpp>

#include <array>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>
#include <variant>

namespace kv {

struct WrongType : std::runtime_error {
  WrongType() : std::runtime_error("WRONGTYPE the key holds another kind of value") {}
};

class Store {
 public:
  enum class End { front, back };

  void set(const std::string& key, std::string value) {
    Shard& shard = shard_of(key);
    const std::lock_guard lock(shard.mutex);
    shard.values[key] = std::move(value);
  }

  std::optional<std::string> get(const std::string& key) {
    Shard& shard = shard_of(key);
    const std::lock_guard lock(shard.mutex);
    const std::string* value = shard.find<std::string>(key);
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }

  // Gives the list's new length.
  std::size_t push(const std::string& key, End end, std::span<std::string> items) {
    Shard& shard = shard_of(key);
    const std::lock_guard lock(shard.mutex);
    List* list = shard.find<List>(key);
    if (list == nullptr) list = &shard.values[key].emplace<List>();
    for (std::string& item : items)
      list->insert(end == End::front ? list->begin() : list->end(), std::move(item));
    return list->size();
  }

  std::optional<std::string> pop(const std::string& key) {
    Shard& shard = shard_of(key);
    const std::lock_guard lock(shard.mutex);
    List* list = shard.find<List>(key);
    if (list == nullptr) return std::nullopt;
    std::string item = std::move(list->front());
    list->pop_front();
    if (list->empty()) shard.values.erase(key);
    return item;
  }

 private:
  using List = std::deque<std::string>;

  struct alignas(64) Shard {
    template <class Kind>
    Kind* find(const std::string& key) {
      const auto entry = values.find(key);
      if (entry == values.end()) return nullptr;
      if (!std::holds_alternative<Kind>(entry->second)) throw WrongType();
      return &std::get<Kind>(entry->second);
    }

    xtc::Mutex mutex;
    std::unordered_map<std::string, std::variant<std::string, List>> values;
  };

  Shard& shard_of(const std::string& key) {
    return shards_[std::hash<std::string>()(key) % shards_.size()];
  }

  std::array<Shard, 64> shards_;
};

}  // namespace kv
