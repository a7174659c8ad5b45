/* Stands in for the offload runtime, and prints what it is handed.

   A module may define `enter`, which gets some memory that it may write to and map. Addresses are then printed as
   offsets in that, and each mapper is called in many ways. A program with its own `main` has other addresses in each
   build, so they are printed by what they lead to. */

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { WORDS = 1024, SHADOWS = 64, SHADOW_BYTES = 96, WORKING_DEVICE = 7 };
enum { TO = 1, FROM = 2, ALWAYS = 4, DELETE = 8, PTR_AND_OBJ = 16, PARAM = 32, RETURN_PARAM = 64, LITERAL = 256 };

typedef void Mapper(void *handle, void *base, void *begin, int64_t size, int64_t type, void *name);

typedef struct {
  char **bases, **begins;
  int64_t *sizes, *types;
  void **names;
  Mapper **mappers;
} Maps;

typedef struct {
  int32_t version, count;
  Maps maps;
  int64_t iterations, flags;
  int32_t teams[3], threads[3], memory;
} Kernel;

typedef struct {
  int64_t reserved;
  int16_t version, kind;
  int32_t flags;
  void *address;
  char *name;
  int64_t size, data;
  void *more;
} Entry;

__attribute__((weak)) void enter(void *memory);
__attribute__((weak)) extern Entry __start_llvm_offload_entries[], __stop_llvm_offload_entries[];
__attribute__((weak)) extern Entry __start_omp_offloading_entries[], __stop_omp_offloading_entries[];

static int64_t memory[WORDS];
/* The device's copies of what a program asks the address of. */
static _Alignas(16) char shadows[SHADOWS][SHADOW_BYTES];
static int shadows_used;

static void print_address(void *address) {
  uintptr_t offset = (uintptr_t)address - (uintptr_t)memory;
  if (offset <= sizeof memory)
    printf(" memory+%" PRIuPTR, offset);
  else
    printf(" %" PRIuPTR, (uintptr_t)address);
}

static void print_start(void *data, int64_t size) {
  uint64_t word = 0;
  if (data && size > 0)
    memcpy(&word, data, size < 8 ? size : 8);
  if (word >> 40 && !(word >> 47))
    printf(" holds an address");
  else
    printf(" holds %#" PRIx64, word);
}

static void print_component(char *base, char *begin, int64_t size, int64_t type, void *name) {
  uintptr_t shadow = (uintptr_t)base - (uintptr_t)shadows;
  if (type & LITERAL && (uint16_t)(type & ~PARAM) != LITERAL) { /* with no other bit it is a device's address */
    print_start(&base, size);
    print_start(&begin, size);
  } else if (enter) {
    print_address(base);
    print_address(begin);
  } else {
    if (shadow < sizeof shadows)
      printf(" shadow %" PRIuPTR, shadow / SHADOW_BYTES);
    else if (type & PTR_AND_OBJ)
      printf(" *base%+td", begin - *(char **)base);
    else if (begin - base >= 0 && begin - base < 1 << 12)
      printf(" base%+td", begin - base);
    print_start(begin, size);
  }
  printf(" size %" PRId64 " type %#" PRIx64 " %s\n", size, type, name ? "named" : "unnamed");
}

int64_t __tgt_mapper_num_components(void *handle) {
  puts("  count");
  return *(int64_t *)handle;
}

void __tgt_push_mapper_component(void *handle, void *base, void *begin, int64_t size, int64_t type, void *name) {
  ++*(int64_t *)handle;
  printf("  push");
  print_component(base, begin, size, type, name);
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

static void print_maps(const char *call, int64_t device, int count, Maps maps) {
  printf("%s on device %" PRId64 ", %d components\n", call, device, count);
  for (int index = 0; index < count; index++) {
    int first = 0;
    while (!(maps.types[index] & LITERAL) && maps.bases[first] != maps.bases[index])
      first++;
    printf(" base of %d,", first);
    print_component(maps.bases[index], maps.begins[index], maps.sizes[index], maps.types[index], maps.names[index]);
    Mapper *mapper = maps.mappers ? maps.mappers[index] : NULL;
    int64_t pushed = 0;
    if (mapper && enter)
      exercise(mapper, maps.begins[index], maps.sizes[index]);
    else if (mapper)
      mapper(&pushed, maps.bases[index], maps.begins[index], maps.sizes[index], maps.types[index], maps.names[index]);
  }
}

static void answer(int count, Maps maps) {
  for (int index = 0; index < count && !enter; index++)
    if (maps.types[index] & RETURN_PARAM)
      maps.bases[index] = memcpy(shadows[shadows_used++ % SHADOWS], maps.bases[index], SHADOW_BYTES);
}

#define DATA_CALL(name, answers)                                                                                     \
  void __tgt_target_data_##name##_mapper(void *location, int64_t device, int32_t count, char **bases, char **begins, \
                                         int64_t *sizes, int64_t *types, void **names, Mapper **mappers) {           \
    Maps maps = {bases, begins, sizes, types, names, mappers};                                                       \
    print_maps(#name, device, count, maps);                                                                          \
    answer(answers ? count : 0, maps);                                                                               \
  }

DATA_CALL(begin, 1)
DATA_CALL(end, 0)
DATA_CALL(update, 0)
DATA_CALL(begin_nowait, 0)
DATA_CALL(end_nowait, 0)
DATA_CALL(update_nowait, 0)

static void print_entries(const char *section, Entry *entry, Entry *stop, void *address) {
  for (; entry < stop; entry++)
    if (address ? entry->address == address : entry->size || entry->data)
      printf(" %s entry for %s: version %d kind %d flags %d size %" PRId64 " data %" PRId64 "\n", section,
             address ? "the region" : entry->name, entry->version, entry->kind, entry->flags, entry->size, entry->data);
}

/* Those of one region, or else those of all variables. */
static void print_registered(void *region) {
  print_entries("llvm", __start_llvm_offload_entries, __stop_llvm_offload_entries, region);
  print_entries("omp", __start_omp_offloading_entries, __stop_omp_offloading_entries, region);
}

__attribute__((constructor)) static void start(void) {
  if (!enter)
    setvbuf(stdout, NULL, _IOLBF, 0); /* lest the program's own output land inside a line */
  print_registered(NULL);
}

int __tgt_target_kernel(void *location, int64_t device, int32_t teams, int32_t threads, void *region, Kernel *kernel) {
  print_maps("kernel", device, kernel->count, kernel->maps);
  print_registered(region);
  printf(" version %d, %d teams (%d %d %d), %d threads (%d %d %d), %" PRId64 " iterations, flags %" PRId64
         ", memory %d\n",
         kernel->version, teams, kernel->teams[0], kernel->teams[1], kernel->teams[2], threads, kernel->threads[0],
         kernel->threads[1], kernel->threads[2], kernel->iterations, kernel->flags, kernel->memory);
  return device != WORKING_DEVICE;
}

__attribute__((weak)) int main(void) {
  /* Small numbers serve as bounds, and as pointers that nobody follows. Some are null. */
  for (int index = 0; index < WORDS; index++)
    memory[index] = index * 3 % 7;
  enter(memory);
  return 0;
}
