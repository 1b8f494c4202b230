// Loads the library that it is given, runs its `main`, and unloads it: twice.
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char** argv) {
  for (int i = 0; i < 2 && argc > 1; ++i) {
    void* const library = dlopen(argv[1], RTLD_NOW);
    if (library == NULL) return 1;
    int (*run)(void) = NULL;
    *(void**)&run = dlsym(library, "main");
    if (run() != 0 || dlclose(library) != 0) return 1;
  }
  return 0;
}
