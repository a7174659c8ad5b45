/* Stands in for the offload runtime: calls each mapper that it is handed in many ways, and prints what that pushes.
   The module defines `enter`, which may write to the memory and then maps it. */

#include <inttypes.h>
#include <stdio.h>

enum { WORDS = 1024, TO = 1, FROM = 2, ALWAYS = 4, DELETE = 8, PTR_AND_OBJ = 16 };

typedef void Mapper(void *handle, void *base, void *begin, int64_t size, int64_t type, void *name);

void enter(void *memory);

static int64_t memory[WORDS];

static void print_address(void *address) {
  uintptr_t offset = (uintptr_t)address - (uintptr_t)memory;
  if (offset <= sizeof memory)
    printf(" memory+%" PRIuPTR, offset);
  else
    printf(" %" PRIuPTR, (uintptr_t)address);
}

int64_t __tgt_mapper_num_components(void *handle) {
  puts("  count");
  return *(int64_t *)handle;
}

void __tgt_push_mapper_component(void *handle, void *base, void *begin, int64_t size, int64_t type, void *name) {
  ++*(int64_t *)handle;
  printf("  push");
  print_address(base);
  print_address(begin);
  printf(" size %" PRId64 " type %#" PRIx64 " %s\n", size, type, name ? "named" : "unnamed");
}

static void exercise(Mapper *mapper, char *begin, int64_t size) {
  static const int64_t types[] = {0, TO, FROM, TO | FROM, ALWAYS | TO, DELETE, DELETE | FROM, PTR_AND_OBJ | TO,
                                  PTR_AND_OBJ | DELETE};
  for (unsigned type = 0; type < sizeof types / sizeof *types; type++)
    for (int elements = 0; elements < 3; elements++)
      for (int apart = 0; apart < 2; apart++) {
        int64_t pushed = elements;
        printf("type %#" PRIx64 ", %d elements, base %s\n", types[type], elements, apart ? "apart" : "at begin");
        mapper(&pushed, begin + 8 * apart, begin, elements * size, types[type], NULL);
      }
}

void __tgt_target_data_begin_mapper(void *location, int64_t device, int32_t count, void **bases, void **begins,
                                    int64_t *sizes, int64_t *types, void **names, Mapper **mappers) {
  for (int index = 0; index < count; index++)
    exercise(mappers[index], begins[index], sizes[index]);
}

int main(void) {
  /* Small numbers serve as bounds, and as pointers that nobody follows. Some are null. */
  for (int index = 0; index < WORDS; index++)
    memory[index] = index * 3 % 7;
  enter(memory);
  return 0;
}
