// A plugin of format version 1, written from docs/plugin-format.md. Every release has to load it as it is.

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint8_t Unit;
typedef void (*Entry)(void);
typedef void (*Free)(void *memory, size_t size, size_t align);
typedef struct { void *items; size_t len, size; Free free; } Buffer;
typedef struct { void *items; size_t len; } Span;
typedef struct { Buffer message; Free free; } Panic;
typedef struct { _Atomic size_t objects; Free free; } Library;
typedef struct Table Table;
typedef struct { void *address; const Table *table; uint8_t holder; bool is_proxy; } Object;
typedef struct { const char *description; size_t len; Library *library; Entry entry; } Export;
typedef struct { void *self; Entry entry; } Closure;

struct Table {
    Library *library;
    const void *interface;
    void *private[2];
    size_t size, align;
    Panic *(*release)(void *address, const Table *table, uint8_t holder);
    size_t len;
    struct { Entry call, each; } methods[5];
};

enum { LENT, BOX, ARC, RC, MOVED };

typedef struct { uint32_t tag; union { size_t ok; Buffer err; } fields; } SizeOrText;
typedef struct { uint64_t low, high; } Wide;

static size_t live_blocks, loops;

static void *allocate(size_t size) {
    live_blocks++;
    return malloc(size);
}

static void give_back(void *memory, size_t size, size_t align) {
    if (size != 0) {
        live_blocks--;
        free(memory);
    }
}

static Library library = {0, give_back};

static Buffer text(const char *characters) {
    size_t len = strlen(characters);
    return (Buffer){memcpy(allocate(len + 1), characters, len), len, len + 1, give_back};
}

static float gain(float *self, Panic **panic, Unit first, Unit second, Unit rest) {
    return *self;
}

static size_t each_gain(float *values, size_t len, float *results, Panic **panic, Unit first, Unit second, Unit rest) {
    loops++;
    memcpy(results, values, len * sizeof(float));
    return 0;
}

static SizeOrText apply(float *self, Panic **panic, Span samples, Unit second, Unit rest) {
    if (samples.len == 0) return (SizeOrText){1, {.err = text("no samples")}};
    for (size_t index = 0; index < samples.len; index++) ((float *)samples.items)[index] *= *self;
    return (SizeOrText){0, {.ok = samples.len}};
}

typedef struct { uint32_t tag; union { Unit none; struct { uint32_t letter; Span word; } named; } fields; } Mode;
typedef struct { Wide wide; Closure closure; } ReportRest;

static Buffer report(float *self, Panic **panic, Mode mode, Object log, ReportRest rest) {
    typedef Unit (*Write)(void *, Panic **, Span, Unit, Unit);
    typedef Wide (*Change)(void *, Panic **, Wide, Unit, Unit);
    ((Write)log.table->methods[0].call)(log.address, panic, mode.fields.named.word, 0, 0);
    Wide wide = ((Change)rest.closure.entry)(rest.closure.self, panic, rest.wide, 0, 0);
    char line[80];
    snprintf(line, sizeof line, "%u %x %d %d", mode.tag, mode.fields.named.letter, (int)wide.high, (int)wide.low);
    return text(line);
}

static Unit rename_to_c(float *self, Panic **panic, Span name, Unit second, Unit rest) {
    Buffer *form = name.items;
    form->free(form->items, form->size, 1);
    *form = text("C");
    return 0;
}

static Unit fail(float *self, Panic **panic, Unit first, Unit second, Unit rest) {
    *panic = allocate(sizeof(Panic));
    **panic = (Panic){text("from C"), give_back};
    return 0;
}

static Panic *release(void *address, const Table *table, uint8_t holder) {
    if (holder == BOX) give_back(address, table->size, table->align);
    return NULL;
}

static const Table table = {
    &library, &table, {0}, sizeof(float), _Alignof(float), release, 5,
    {{(Entry)gain, (Entry)each_gain}, {(Entry)apply}, {(Entry)report}, {(Entry)rename_to_c}, {(Entry)fail}},
};

static Object make_filter(void *self, Panic **panic, float gain, Unit second, Unit rest) {
    return (Object){memcpy(allocate(sizeof gain), &gain, sizeof gain), &table, BOX, false};
}

typedef struct { size_t live_blocks, loops, objects; } Counts;

static Counts counts(void *self, Panic **panic, Unit first, Unit second, Unit rest) {
    return (Counts){live_blocks, loops, library.objects};
}

#define EXPORT(name, signature)                                                                       \
    static const char name##_text[] = "\0vtabula plugin description 1\ntarget " TARGET "\nfn " #name signature; \
    const Export vtabula_1_##name = {name##_text, sizeof name##_text, &library, (Entry)name}

EXPORT(counts, "() -> (usize, usize, usize)\n");
EXPORT(make_filter,
       "(f32) -> Box<dyn Filter#1>\n"
       "interface Filter\n"
       "  fn gain(&self) -> f32\n"
       "  fn apply(&mut self, &mut [f32]) -> Result<usize, String>\n"
       "  fn report(&self, Mode#2<'_>, &dyn Log#3, u128, &dyn Fn(u128) -> u128) -> String\n"
       "  fn rename(&self, &mut String)\n"
       "  default fn fail(&self)\n"
       "enum Mode\n"
       "  Quiet\n"
       "  Named { letter: char, word: &str }\n"
       "interface Log\n"
       "  fn write(&self, &str)\n");
