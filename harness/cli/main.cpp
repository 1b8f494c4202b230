#include "harness/cli/commands.hpp"

int main(int argc, char** argv) { return xtc::cli::dispatch(xtc::cli::all_commands(), argc, argv); }
