// Waiting for the first of several things.
//
//   xtc::select(xtc::on_receive(jobs, [&](std::optional<Job> job) { ... }),
//               xtc::on_timeout(5s, [&] { ... }));
#pragma once

#include <xtc/channel.hpp>
#include <xtc/io.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace xtc {
namespace detail {

// A case, and what to call with its value. `Handler` is a reference if it was given a name.
template <class Case, class Handler>
class [[nodiscard("it does nothing unless it is given to select")]] Clause {
 public:
  using HandlerType = Handler;

  template <class... Arguments>
  explicit Clause(Handler&& handler, Arguments&&... arguments)
      : case_(std::forward<Arguments>(arguments)...), handler_(std::forward<Handler>(handler)) {}

  Case& wait() noexcept { return case_; }
  void finish(int status) {
    if constexpr (std::is_void_v<decltype(case_.finish(status))>) {
      case_.finish(status);
      handler_();
    } else {
      handler_(case_.finish(status));
    }
  }

 private:
  Case case_;
  Handler handler_;
};

struct TimeoutCase {
  explicit TimeoutCase(Timeout its_timeout) noexcept : timeout(its_timeout) {}
  static void finish(int /*status*/) noexcept {}
  Timeout timeout;
};

// One that has ended may have outlived its loop, and its handle with it.
template <class T>
struct EndCase {
  explicit EndCase(const Task<T>& its_task) noexcept : task(its_task) {}
  xtc_case_t describe() const noexcept { return xtc_on_end(task.native()); }
  void finish(int status) const {
    if (!task.done()) check(status);
  }
  const Task<T>& task;
};

template <class... Clauses>
class [[nodiscard("it does nothing unless it is awaited")]] Select : public CasesWait {
 public:
  explicit Select(Clauses&... clauses) : clauses_(clauses...) {
    std::size_t position = 0;
    (add(clauses.wait(), position++), ...);
  }

  void run() {
    std::size_t chosen = count_;
    const int code = xtc_select(cases_, count_, &chosen, timeout_.ns());
    finish(code, chosen);
  }

  bool begin() noexcept { return CasesWait::begin(cases_, count_, timeout_); }
  void await_resume() {
    std::size_t chosen = count_;
    const int code = status(&chosen);
    finish(code, chosen);
  }

 private:
  static constexpr std::size_t none = sizeof...(Clauses);

  template <class Case>
  void add(Case& wait, std::size_t position) {
    positions_[count_] = position;
    cases_[count_++] = wait.describe();
  }
  void add(TimeoutCase& wait, std::size_t position) {
    if (wait.timeout.ns() < 0 || (timeout_position_ != none && timeout_.ns() <= wait.timeout.ns()))
      return;
    timeout_ = wait.timeout;
    timeout_position_ = position;
  }

  void finish(int code, std::size_t chosen) {
    const std::size_t position = chosen < count_       ? positions_[chosen]
                                 : code == XTC_E_AGAIN ? timeout_position_
                                                       : none;
    if (position == none) check_wait(code);
    std::size_t next = 0;
    std::apply(
        [&](auto&... clauses) { ((next++ == position ? clauses.finish(code) : void()), ...); },
        clauses_);
  }

  std::tuple<Clauses&...> clauses_;
  xtc_case_t cases_[none];
  std::size_t positions_[none];
  std::size_t count_ = 0;
  std::size_t timeout_position_ = none;
  Timeout timeout_;
};

}  // namespace detail

// Runs exactly one handler. Ready cases take turns, and those that are not chosen take nothing.
template <class... Clauses>
  requires(sizeof...(Clauses) > 0)
void select(Clauses&&... clauses) {
  detail::Select<std::remove_reference_t<Clauses>...>(clauses...).run();
}

// handler(std::optional<T>), which is empty once the channel is closed and drained.
template <class T, class Handler>
auto on_receive(Channel<T>& channel, Handler&& handler) {
  return detail::Clause<detail::Receiving<T>, Handler>(std::forward<Handler>(handler),
                                                       channel.native());
}

// handler(bool sent). The item is moved from only if it is sent.
template <class T, class Given = T, class Handler>
auto on_send(Channel<T>& channel, Given&& item, Handler&& handler) {
  return detail::Clause<detail::Sending<T, Given>, Handler>(
      std::forward<Handler>(handler), channel.native(), std::forward<Given>(item));
}

// For a Socket or a descriptor.
template <class Handler>
auto on_readable(detail::Target target, Handler&& handler) {
  return detail::Clause<detail::IoCase<detail::IoResult::nothing>, Handler>(
      std::forward<Handler>(handler), target.request(XTC_IO_OP_READABLE));
}
template <class Handler>
auto on_writable(detail::Target target, Handler&& handler) {
  return detail::Clause<detail::IoCase<detail::IoResult::nothing>, Handler>(
      std::forward<Handler>(handler), target.request(XTC_IO_OP_WRITABLE));
}

template <class T, class Handler>
auto on_end(const Task<T>& task, Handler&& handler) {
  return detail::Clause<detail::EndCase<T>, Handler>(std::forward<Handler>(handler), task);
}

// With no time, it is the case for when no other is ready.
template <class Handler>
auto on_timeout(Timeout timeout, Handler&& handler) {
  return detail::Clause<detail::TimeoutCase, Handler>(std::forward<Handler>(handler), timeout);
}

namespace co {

template <class... Clauses>
  requires(sizeof...(Clauses) > 0)
auto select(Clauses&&... clauses) {
  (detail::require_safe_in_co_await<typename std::remove_reference_t<Clauses>::HandlerType>(), ...);
  return detail::Select<std::remove_reference_t<Clauses>...>(clauses...);
}

}  // namespace co
}  // namespace xtc
