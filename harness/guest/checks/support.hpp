// What nearly every check of the runtime uses.
#pragma once

#include "harness/guest/check.hpp"
#include "harness/guest/checks/support/durations.hpp"
#include "harness/guest/checks/support/log.hpp"
#include "harness/guest/checks/support/messages.hpp"
#include "harness/guest/checks/support/scene.hpp"
#include "harness/guest/checks/support/threads.hpp"
