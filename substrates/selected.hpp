// The substrate that this file is compiled for: linking `xtc-substrate-<name>` picks it.
#pragma once

#include "substrates/substrate.hpp"

#include XTC_SUBSTRATE_HEADER

namespace xtc::substrates {

using Selected = XTC_SUBSTRATE_TYPE;
static_assert(Substrate<Selected>);

}  // namespace xtc::substrates
