// A log file that one fiber writes for all, so that no client waits for the disk.
#pragma once

#include <xtc/xtc.hpp>

#include <cstdint>
#include <ctime>
#include <string>

namespace kv {

class Log {
 public:
  explicit Log(const std::string& path)
      : file_(xtc::File::open(path, xtc::File::update)),
        writer_(xtc::spawn({.name = "log"}, [this] { write_lines(); })) {}

  void add(const std::string& text) {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    char time[32];
    std::strftime(time, sizeof time, "%FT%TZ ", gmtime_r(&now, &parts));
    lines_.send(time + text + '\n');
  }

  // It ends early only if the file cannot be written.
  const xtc::Task<>& writer() const { return writer_; }

  // Returns once every line is on the disk, or throws why one is not.
  void close() {
    lines_.close();
    writer_.get();
  }

 private:
  void write_lines() {
    xtc::defer([this] { lines_.close(); });  // or after a failure, `add` would wait for ever
    std::uint64_t end = file_.size();
    while (auto batch = lines_.receive()) {
      while (const auto line = lines_.try_receive()) *batch += *line;
      file_.write_at(end, *batch);
      end += batch->size();
    }
    file_.sync();
  }

  xtc::File file_;
  xtc::Channel<std::string> lines_{1024};
  xtc::Task<> writer_;  // last, so that it ends before what it uses
};

}  // namespace kv
