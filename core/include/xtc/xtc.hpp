// The whole C++ API.
#pragma once

#include <xtc/error.hpp>
#include <xtc/fiber.hpp>
#include <xtc/io.hpp>
#include <xtc/loop.hpp>
#include <xtc/process.hpp>
#include <xtc/stackless.hpp>
#include <xtc/task.hpp>
