// A user's switch in the `fcontext` shape: Boost.Context's signatures.
#pragma once

#include "substrates/foreign/fcontext_adapter.hpp"

namespace xtc::substrates {

struct Transfer {
  void* fctx;
  void* data;
};

extern "C" {
void* xtc_foreign_make(void* stack_top, std::size_t size, void (*entry)(Transfer));
Transfer xtc_foreign_switch(void* to, void* data);
[[gnu::weak]] Transfer xtc_foreign_ontop(void* to, void* data, Transfer (*function)(Transfer));
}

using ForeignFcontext = FcontextAdapter<Transfer, xtc_foreign_make, xtc_foreign_switch>;

}  // namespace xtc::substrates
