// Publish and subscribe, between the fibers of any loops.
#pragma once

#include <xtc/channel.hpp>
#include <xtc/sync.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>

namespace kv {

using Message = std::shared_ptr<const std::string>;

class Topics {
 public:
  // Gives the number of subscribers that it reached. It never waits for one: whoever has fallen too
  // far behind finds the channel closed.
  std::size_t publish(const std::string& topic, const Message& message) {
    const std::shared_lock lock(mutex_);
    std::size_t reached = 0;
    for (auto [entry, end] = subscribers_.equal_range(topic); entry != end; ++entry) {
      if (entry->second->try_send(message)) {
        ++reached;
      } else {
        entry->second->close();
      }
    }
    return reached;
  }

 private:
  friend class Subscriber;
  using Table = std::multimap<std::string, xtc::Channel<Message>*>;

  xtc::SharedMutex mutex_;
  Table subscribers_;
};

class Subscriber {
 public:
  Subscriber(Topics& topics, std::size_t backlog) : messages(backlog), topics_(topics) {}
  Subscriber(const Subscriber&) = delete;
  Subscriber& operator=(const Subscriber&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): with the cancel held, the lock cannot fail
  ~Subscriber() {
    const xtc::CancelHold hold;  // since a destructor waits here
    const std::lock_guard lock(topics_.mutex_);
    for (const auto& [topic, entry] : entries_) topics_.subscribers_.erase(entry);
  }

  // Gives the number of topics that it now has.
  std::size_t subscribe(const std::string& topic) {
    const std::lock_guard lock(topics_.mutex_);
    if (!entries_.contains(topic))
      entries_.emplace(topic, topics_.subscribers_.emplace(topic, &messages));
    return entries_.size();
  }

  xtc::Channel<Message> messages;

 private:
  Topics& topics_;
  std::map<std::string, Topics::Table::iterator> entries_;
};

}  // namespace kv
