// The whole C++ API.
#pragma once

#include <xtc/channel.hpp>
#include <xtc/datagram.hpp>
#include <xtc/error.hpp>
#include <xtc/fiber.hpp>
#include <xtc/file.hpp>
#include <xtc/group.hpp>
#include <xtc/io.hpp>
#include <xtc/local.hpp>
#include <xtc/loop.hpp>
#include <xtc/process.hpp>
#include <xtc/select.hpp>
#include <xtc/signal.hpp>
#include <xtc/stackless.hpp>
#include <xtc/sync.hpp>
#include <xtc/task.hpp>
