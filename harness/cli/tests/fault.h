/* Tests replace their copy of this file, to define the macros that spoil switch.c. */
