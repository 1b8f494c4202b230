// Boost.Context at its fastest: the bare assembly routines, without the fiber class above them.
#include <boost/context/detail/fcontext.hpp>

#include "harness/guest/workloads/switch.hpp"
#include "substrates/foreign/fcontext_adapter.hpp"

namespace xtc::guest {
namespace {

namespace fcontext = boost::context::detail;
using BoostContext = substrates::FcontextAdapter<fcontext::transfer_t, fcontext::make_fcontext,
                                                 fcontext::jump_fcontext>;

[[maybe_unused]] const bool added = add_switch_workloads<BoostContext>("boost-context");

}  // namespace
}  // namespace xtc::guest
