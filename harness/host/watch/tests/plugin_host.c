// Loads each library that it is given, runs its `main`, and unloads it.
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    void* const library = dlopen(argv[i], RTLD_NOW);
    if (library == NULL) return 1;
    int (*run)(void) = NULL;
    *(void**)&run = dlsym(library, "main");
    if (run() != 0 || dlclose(library) != 0) return 1;
  }
  return 0;
}
