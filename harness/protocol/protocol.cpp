// A line is the marker, the message's tag and its fields, with a space before each. A list is its
// length and then its items. Text is percent-encoded, so that no terminal or runner alters it.
#include "harness/protocol/protocol.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <utility>

namespace xtc::protocol {
namespace {

constexpr std::string_view marker = "@xtcbench-1@";
constexpr std::string_view crash_tag = "crash";
constexpr std::string_view crash_site_tag = "crash-site";
constexpr std::array<std::string_view, 5> status_names{"pass", "fail", "warn", "skip", "error"};

// The layout of each message, for both directions.
void layout(auto& io, Describe&) { io("describe"); }
void layout(auto& io, RunCheck& m) {
  io("run-check", m.name, m.poller, m.waivers, m.emulated, m.fork, m.ignored_registers);
}
void layout(auto& io, RunWorkload& m) {
  io("run-workload", m.name, m.substrate, m.poller, m.operations, m.emulated);
}
void layout(auto& io, Started&) { io("started"); }
void layout(auto& io, Identity& m) { io("identity", m.substrate, m.unpromised); }
void layout(auto& io, PollerInfo& m) { io("poller", m.name, m.unavailable); }
void layout(auto& io, CheckInfo& m) {
  io("check", m.name, m.promise, m.depends_on, m.per_poller, m.native_only, m.slow, m.applies);
}
void layout(auto& io, WorkloadInfo& m) {
  io("workload", m.name, m.substrate, m.unit, m.per, m.per_poller, m.deterministic, m.native_only,
     m.on_request, m.whole_run);
}
void layout(auto& io, Stage& m) { io("stage", m.text); }
void layout(auto& io, ExpectDeath& m) { io("expect-death", m.texts); }
void layout(auto& io, Verdict& m) { io("verdict", m.status, m.message, m.lost); }
void layout(auto& io, Measurement& m) {
  io("measurement", m.operations, m.wall_ns, m.cpu_ns, m.value);
}
void layout(auto& io, Crash& m) { io(crash_tag, m.signal, m.address); }
void layout(auto& io, CrashSite& m) { io(crash_site_tag, m.signal, m.pc); }
void layout(auto& io, Ended& m) { io("ended", m.exit_status, m.signal); }

class Writer {
 public:
  void operator()(std::string_view tag, const auto&... fields) {
    put(tag);
    (put(fields), ...);
  }
  std::string line() const { return line_ + '\n'; }

 private:
  void put(std::string_view text) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    line_ += ' ';
    for (const unsigned char c : text) {
      if (c > ' ' && c <= '~' && c != '%' && c != '@') {
        line_ += static_cast<char>(c);
      } else {
        line_ += {'%', digits[c / 16], digits[c % 16]};
      }
    }
  }
  void put(std::uint64_t number) { put(std::to_string(number)); }
  void put(Status status) { put(name_of(status)); }
  void put(const Names& names) {
    put(names.size());
    for (const std::string& name : names) put(name);
  }

  std::string line_{marker};
};

template <class Number>
bool parse(std::string_view text, Number& number, int base = 10) {
  const char* begin = std::to_address(text.begin());
  const char* end = begin + text.size();
  const auto [stop, error] = std::from_chars(begin, end, number, base);
  return error == std::errc{} && stop == end;
}

class Reader {
 public:
  explicit Reader(std::string_view fields) : rest_(fields) {}

  void operator()(std::string_view tag, auto&... fields) {
    matched_ = next() == tag && (get(fields) && ...) && rest_.empty();
  }
  bool matched() const { return matched_; }

 private:
  std::optional<std::string_view> next() {
    if (!rest_.starts_with(' ')) return std::nullopt;
    const std::string_view field = rest_.substr(1, rest_.find(' ', 1) - 1);
    rest_.remove_prefix(1 + field.size());
    return field;
  }
  bool get(std::string& text) {
    const auto field = next();
    if (!field) return false;
    for (std::size_t i = 0; i < field->size(); ++i) {
      auto c = static_cast<unsigned char>((*field)[i]);
      if (c == '%') {
        if (i + 2 >= field->size() || !parse(field->substr(i + 1, 2), c, 16)) return false;
        i += 2;
      }
      text += static_cast<char>(c);
    }
    return true;
  }
  bool get(std::uint64_t& number) { return parse(next().value_or(""), number); }
  bool get(bool& flag) {
    const auto field = next();
    flag = field == "1";
    return flag || field == "0";
  }
  bool get(Status& status) {
    const auto found = std::find(status_names.begin(), status_names.end(), next());
    if (found == status_names.end()) return false;
    status = static_cast<Status>(found - status_names.begin());
    return true;
  }
  bool get(Names& names) {
    std::uint64_t count = 0;
    if (!get(count)) return false;
    while (names.size() < count) {
      if (!get(names.emplace_back())) return false;
    }
    return true;
  }

  std::string_view rest_;
  bool matched_ = false;
};

std::string encode_any(auto message) {
  Writer writer;
  std::visit([&](auto& alternative) { layout(writer, alternative); }, message);
  return writer.line();
}

template <class Message, class Variant>
bool try_decode(std::string_view fields, std::optional<Variant>& result) {
  Message message;
  Reader reader(fields);
  layout(reader, message);
  if (reader.matched()) result.emplace(std::move(message));
  return reader.matched();
}

template <class... Messages>
void decode_any(std::string_view line, std::optional<std::variant<Messages...>>& result) {
  const std::size_t start = line.rfind(marker);
  if (start == std::string_view::npos) return;
  line.remove_prefix(start + marker.size());
  while (line.ends_with('\n') || line.ends_with('\r')) line.remove_suffix(1);
  (void)(try_decode<Messages>(line, result) || ...);
}

}  // namespace

std::string encode(const Request& request) { return encode_any(request); }
std::string encode(const Reply& reply) { return encode_any(reply); }

std::optional<Request> decode_request(std::string_view line) {
  std::optional<Request> request;
  decode_any(line, request);
  return request;
}

std::optional<Reply> decode_reply(std::string_view line) {
  std::optional<Reply> reply;
  decode_any(line, reply);
  return reply;
}

CrashLine::CrashLine(std::string_view signal, std::uint64_t address, Kind kind) {
  constexpr std::size_t longest_signal = 48;
  const std::string_view tag = kind == Kind::site ? crash_site_tag : crash_tag;
  char* end = text;
  for (const std::string_view word : {marker, tag, signal.substr(0, longest_signal)}) {
    end = std::copy(word.begin(), word.end(), end);
    *end++ = ' ';
  }
  end = std::to_chars(end, std::end(text) - 1, address).ptr;
  *end++ = '\n';
  size = static_cast<std::size_t>(end - text);
}

std::string_view name_of(Status status) { return status_names[static_cast<std::size_t>(status)]; }

}  // namespace xtc::protocol
