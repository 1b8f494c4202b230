// Carries out requests.
#pragma once

#include "harness/protocol/protocol.hpp"

namespace xtc::guest {

void serve(const protocol::Describe& request);
void serve(const protocol::RunCheck& request);
void serve(const protocol::RunWorkload& request);

// Serves the requests on standard input, until it ends or a check has run in this process.
void serve_host();

// Tears down what a workload kept, while the runtime under it is still whole.
void end_service();

}  // namespace xtc::guest
