// A user's switch in the `fcontext` shape. A context is one handle, which the resumed side learns.
#include "substrates/foreign/fcontext.hpp"
#include "harness/guest/abi/convention.hpp"
#include "harness/guest/abi/subject.hpp"

// MinGW's g++ forgets that a function is weak when only its address is taken.
#ifdef _WIN32
asm(".weak xtc_foreign_ontop");
#endif

namespace xtc::guest::abi::subject {
namespace {

using Pair = std::array<Word, 2>;

Word& handle(void* context) { return *static_cast<Word*>(context); }

Pair transfer(const Snapshot& arrival, bool at_entry, Word result) {
  const Passing& passing = convention().passing;
  if (!at_entry) return passing.pair_returned_in_memory ? at<Pair>(result) : arrival.results;
  if (passing.pair_passed_by_reference) return at<Pair>(arrival.arguments[0]);
  return {arrival.arguments[0], arrival.arguments[1]};
}

}  // namespace

Traits traits() {
  return {.shape = Shape::fcontext,
          .make = address_of(substrates::xtc_foreign_make),
          .jump = address_of(substrates::xtc_foreign_switch),
          .ontop = address_of(substrates::xtc_foreign_ontop)};
}

std::size_t context_size() { return sizeof(Word); }

void destroy(void*) {}

Call make_call(const MakeRequest& request) {
  return {traits().make,
          {request.stack_base + request.stack_size, request.stack_size, request.entry},
          3};
}

void finish_make(void* context, Word result) { handle(context) = result; }

Call switch_call(const Request& request) {
  const Passing& passing = convention().passing;
  const bool is_ontop = request.ontop != 0;
  const Word jump = is_ontop ? traits().ontop : traits().jump;
  const std::size_t count = is_ontop ? 3 : 2;
  const auto data = static_cast<Word>(request.value);
  if (!passing.pair_returned_in_memory) {
    return {jump, {handle(request.to), data, request.ontop}, count};
  }
  Call call{jump, {request.result, handle(request.to), data, request.ontop}, count + 1};
  if (passing.pops_result_address) call.popped = sizeof(Word);
  if (passing.returns_result_address) call.result_address = request.result;
  return call;
}

std::optional<Handover> receive(void* from, const Snapshot& arrival, bool at_entry,
                                std::uint64_t value, Word result) {
  const auto [sender, data] = transfer(arrival, at_entry, result);
  handle(from) = sender;
  return Handover{static_cast<Word>(value), data};
}

}  // namespace xtc::guest::abi::subject
