// Exports the roles from a DLL, as Boost.Context's Windows files do.
  .section .drectve
  .ascii " -export:\"xtc_context_switch\" -export:xtc_context_make"
