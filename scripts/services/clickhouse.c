/* chDB's library holds a whole ClickHouse, and exports the entry point of clickhouse-local. */
#include <dlfcn.h>
#include <stdio.h>

typedef void *(*query_cmdline)(int argc, char **argv);
typedef const char *(*result_error)(void *result);

/* Usage: clickhouse LIBRARY [OPTION...] */
int main(int argc, char **argv) {
  void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (!library) {
    fprintf(stderr, "Cannot load chDB: %s\n", argc > 1 ? dlerror() : "no library given");
    return 1;
  }
  argv[1] = "clickhouse";
  void *result = ((query_cmdline)dlsym(library, "chdb_query_cmdline"))(argc - 1, argv + 1);
  const char *error = ((result_error)dlsym(library, "chdb_result_error"))(result);
  if (error) fprintf(stderr, "%s\n", error);
  return error != NULL;
}
