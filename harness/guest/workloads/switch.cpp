#include "harness/guest/workloads/switch.hpp"

#include "substrates/selected.hpp"

namespace xtc::guest {
namespace {

[[maybe_unused]] const bool added = add_switch_workloads<substrates::Selected>();

}  // namespace
}  // namespace xtc::guest
