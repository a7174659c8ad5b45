/* Stands in for the offload runtime. It keeps the runtime's table of mapped memory with its reference counts, and prints
   each copy that the runtime would make, with the line of the construct's first map. Kernels fall back to the host. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TO = 1, FROM = 2, ALWAYS = 4, DELETE = 8, PRIVATE = 128, LITERAL = 256, IMPLICIT = 512, PRESENT = 4096 };
enum { HOLD = 8192, LIMIT = 4096, FOREVER = 1 << 30 };

typedef struct { char *begin; int64_t size, type; } Component;
typedef struct { int count; Component items[LIMIT]; } Components;
typedef void Mapper(void *handle, void *base, void *begin, int64_t size, int64_t type, void *name);
typedef struct { char **bases, **begins; int64_t *sizes, *types; void **names; Mapper **mappers; } Maps;
typedef struct { int32_t version, count; Maps maps; } Kernel;
typedef struct { int64_t reserved, flags; char *address, *name; int64_t size, data, more; } Global;
/* `created` and `counted` are the numbers of calls. A call changes a count once, however many components it has there. */
typedef struct { char *begin, *end; int dynamic, held, created, counted; } Entry;

__attribute__((weak)) extern Global __start_llvm_offload_entries[], __stop_llvm_offload_entries[];

static Entry table[LIMIT];
static int entries, call, line;

__attribute__((constructor)) static void map_globals(void) {
  for (Global *global = __start_llvm_offload_entries; global < __stop_llvm_offload_entries; global++)
    if (global->size)
      table[entries++] = (Entry){global->address, global->address + global->size, 0, FOREVER};
}

/* A test calls this between functions, whose variables would otherwise share addresses on the stack. */
void forget(void) { entries = 0; }

int64_t __tgt_mapper_num_components(Components *list) { return list->count; }

void __tgt_push_mapper_component(Components *list, void *base, void *begin, int64_t size, int64_t type, void *name) {
  list->items[list->count++] = (Component){begin, size, type};
}

static Components *expanded(int count, Maps maps) {
  static Components list;
  list.count = 0;
  call++;
  if (count)
    sscanf(maps.names[0], ";%*[^;];%*[^;];%d", &line);
  for (int i = 0; i < count; i++)
    if (maps.mappers && maps.mappers[i])
      maps.mappers[i](&list, maps.bases[i], maps.begins[i], maps.sizes[i], maps.types[i], NULL);
    else if (!(maps.types[i] & (LITERAL | PRIVATE)))
      __tgt_push_mapper_component(&list, NULL, maps.begins[i], maps.sizes[i], maps.types[i], NULL);
  return &list;
}

static Entry *lookup(Component item) {
  for (Entry *entry = table; entry < table + entries; entry++) {
    if ((!entry->dynamic && !entry->held && entry->counted != call) || item.begin >= entry->end ||
        item.begin + item.size <= entry->begin)
      continue;
    if (!(item.type & IMPLICIT) && (item.begin < entry->begin || item.begin + item.size > entry->end))
      exit(fputs("only a part is present\n", stderr));
    return entry;
  }
  if (item.type & PRESENT)
    exit(fputs("not present\n", stderr));
  return NULL;
}

static void copy(const char *direction, Component item) {
  printf("copy %d %s %" PRId64 "\n", line, direction, item.size);
}

#define EACH(item, list) for (Component *item = list->items; item < list->items + list->count; item++) if (item->size > 0)

static void begin(Components *list) {
  EACH(item, list) {
    Entry *entry = lookup(*item);
    if (!entry)
      *(entry = &table[entries++]) = (Entry){item->begin, item->begin + item->size, .created = call};
    if (entry->counted != call)
      ++*(item->type & HOLD ? &entry->held : &entry->dynamic);
    entry->counted = call;
    if (item->type & TO && (item->type & ALWAYS || entry->created == call))
      copy("to", *item);
  }
}

static void end(Components *list) {
  EACH(item, list) {
    Entry *entry = lookup(*item);
    if (!entry)
      continue;
    int *count = item->type & HOLD ? &entry->held : &entry->dynamic;
    *count = item->type & DELETE ? 0 : *count - (*count && entry->counted != call);
    entry->counted = call;
    if (item->type & FROM && (item->type & ALWAYS || !(entry->dynamic || entry->held)))
      copy("from", *item);
  }
}

static void update(Components *list) {
  EACH(item, list) if (item->type & (TO | FROM) && lookup(*item)) copy(item->type & TO ? "to" : "from", *item);
}

#define DATA_CALL(name)                                                                                          \
  void __tgt_target_data_##name##_mapper(void *location, int64_t device, int32_t count, char **bases,        \
                                         char **begins, int64_t *sizes, int64_t *types, void **names,            \
                                         Mapper **mappers) {                                                     \
    name(expanded(count, (Maps){bases, begins, sizes, types, names, mappers}));                        \
  }

DATA_CALL(begin)
DATA_CALL(end)
DATA_CALL(update)

int __tgt_target_kernel(void *location, int64_t device, int32_t teams, int32_t threads, void *region, Kernel *kernel) {
  begin(expanded(kernel->count, kernel->maps));
  end(expanded(kernel->count, kernel->maps));
  return 1;
}
