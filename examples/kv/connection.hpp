// One client: its commands, and the two ways in which it can wait.
#pragma once

#include <xtc/xtc.hpp>

#include <cctype>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "protocol.hpp"
#include "store.hpp"
#include "topics.hpp"

namespace kv {

struct Database {
  Store store;
  Topics channels;
  Topics pushes;  // by key, for those in BLPOP
};

class Connection {
 public:
  Connection(const xtc::Socket& socket, Database& database) : socket_(socket), data_(database) {}

  // Until the client leaves. It throws if there is another reason.
  void serve() {
    try {
      while (is_open_) {
        answer_requests();
        flush();
        if (is_open_) subscriber_ ? relay_or_read() : read();
      }
    } catch (const ProtocolError& error) {
      output_ += reply::error(std::string("ERR Protocol error: ") + error.what());
      flush();
      throw;
    }
  }

 private:
  static constexpr std::size_t batch = 16 << 10;

  void read() {
    input_.erase(0, std::exchange(taken_, 0));
    if (input_.size() > 2 * largest_request) throw ProtocolError("too much is waiting in line");
    char room[batch];
    const std::size_t size = socket_.read(room);
    input_.append(room, size);
    is_open_ = size != 0;
  }

  void flush() {
    if (!output_.empty()) socket_.write(output_);
    output_.clear();
  }

  // The replies to a pipeline go out together.
  void answer_requests() {
    while (is_open_) {
      std::string_view rest = std::string_view(input_).substr(taken_);
      std::optional<Request> request = take_request(rest);
      if (!request) return;
      taken_ = input_.size() - rest.size();
      try {
        const std::string answer = execute(*request);
        output_ += answer;
      } catch (const WrongType& error) {
        output_ += reply::error(error.what());
      }
      if (output_.size() >= batch) flush();
    }
  }

  std::string execute(Request& request) {
    std::string& name = request.front();
    for (char& letter : name)
      letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    const std::span arguments = std::span(request).subspan(1);
    const std::size_t count = arguments.size();

    if (name == "SUBSCRIBE" && count >= 1) return subscribe(arguments);
    if (subscriber_) return reply::error("ERR a subscriber may only SUBSCRIBE");
    if (name == "PING" && count == 0) return reply::status("PONG");
    if (name == "GET" && count == 1) return reply::string_if(data_.store.get(arguments[0]));
    if (name == "SET" && count == 2) return set(arguments[0], arguments[1]);
    if (name == "LPUSH" && count >= 2) return push(Store::End::front, arguments);
    if (name == "RPUSH" && count >= 2) return push(Store::End::back, arguments);
    if (name == "LPOP" && count == 1) return reply::string_if(data_.store.pop(arguments[0]));
    if (name == "BLPOP" && count >= 2)
      return pop_within(arguments.first(count - 1), request.back());
    if (name == "PUBLISH" && count == 2) return publish(arguments[0], arguments[1]);
    return reply::error("ERR unknown command, or wrong number of arguments");
  }

  std::string set(const std::string& key, std::string& value) {
    data_.store.set(key, std::move(value));
    return reply::status("OK");
  }

  std::string push(Store::End end, std::span<std::string> arguments) {
    const std::size_t length = data_.store.push(arguments[0], end, arguments.subspan(1));
    data_.pushes.publish(arguments[0], nullptr);
    return reply::integer(length);
  }

  std::string pop_within(std::span<const std::string> keys, const std::string& limit) {
    char* end = nullptr;
    const double seconds = std::strtod(limit.c_str(), &end);
    if (limit.empty() || end != limit.c_str() + limit.size() || !std::isfinite(seconds) ||
        seconds < 0) {
      return reply::error("ERR the timeout must be a number of seconds, or 0 for none");
    }
    // Outside the timeout, which could cut a write short or refuse even an item that is there.
    if (std::optional<std::string> answer = pop_first(keys)) return *answer;
    flush();
    const xtc::Timeout timeout =
        seconds == 0 ? xtc::forever : std::chrono::duration<double>(seconds);
    return xtc::with_timeout(timeout, [&] { return await_item(keys); }).value_or(reply::no_array);
  }

  std::optional<std::string> pop_first(std::span<const std::string> keys) {
    for (const std::string& key : keys) {
      if (const auto item = data_.store.pop(key))
        return reply::array(reply::string(key), reply::string(*item));
    }
    return std::nullopt;
  }

  // It watches the socket too, so that a client that has left takes no item with it.
  std::string await_item(std::span<const std::string> keys) {
    while (is_open_) {
      Subscriber pushes(data_.pushes, 1);
      for (const std::string& key : keys) pushes.subscribe(key);
      if (std::optional<std::string> answer = pop_first(keys)) return *answer;
      xtc::select(xtc::on_readable(socket_, [&] { read(); }),
                  xtc::on_receive(pushes.messages, [](const std::optional<Message>&) {}));
    }
    return {};
  }

  std::string publish(const std::string& channel, const std::string& text) {
    const auto message = std::make_shared<const std::string>(
        reply::array(reply::string("message"), reply::string(channel), reply::string(text)));
    return reply::integer(data_.channels.publish(channel, message));
  }

  std::string subscribe(std::span<const std::string> channels) {
    constexpr std::size_t backlog = 4096;
    if (!subscriber_) subscriber_.emplace(data_.channels, backlog);
    std::string replies;
    for (const std::string& channel : channels) {
      replies += reply::array(reply::string("subscribe"), reply::string(channel),
                              reply::integer(subscriber_->subscribe(channel)));
    }
    return replies;
  }

  void relay_or_read() {
    const auto relay = [&](std::optional<Message> message) {
      if (!message) throw std::runtime_error("it fell too far behind its subscriptions");
      do {
        output_ += **message;
      } while (output_.size() < batch && (message = subscriber_->messages.try_receive()));
    };
    xtc::select(xtc::on_receive(subscriber_->messages, relay),
                xtc::on_readable(socket_, [&] { read(); }));
  }

  const xtc::Socket& socket_;
  Database& data_;
  bool is_open_ = true;
  std::string input_;
  std::size_t taken_ = 0;  // of the input
  std::string output_;
  std::optional<Subscriber> subscriber_;
};

}  // namespace kv
