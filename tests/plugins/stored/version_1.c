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

#define OUTCOME(Name, Form) typedef struct { Form value; Panic *panic; } Name
typedef struct { uint32_t tag; union { size_t ok; Buffer err; } fields; } SizeOrText;
typedef struct { uint64_t low, high; } Wide;
OUTCOME(UnitOutcome, Unit);
OUTCOME(FloatOutcome, float);
OUTCOME(SizeOutcome, size_t);
OUTCOME(TextOutcome, Buffer);
OUTCOME(ResultOutcome, SizeOrText);
OUTCOME(ObjectOutcome, Object);
OUTCOME(WideOutcome, Wide);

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

static FloatOutcome gain(float *self, Unit first, Unit second, Unit rest) {
    return (FloatOutcome){*self};
}

static SizeOutcome each_gain(float *values, size_t len, float *results, Unit first, Unit second, Unit rest) {
    loops++;
    memcpy(results, values, len * sizeof(float));
    return (SizeOutcome){0};
}

static ResultOutcome apply(float *self, Span samples, Unit second, Unit rest) {
    if (samples.len == 0) return (ResultOutcome){{1, {.err = text("no samples")}}};
    for (size_t index = 0; index < samples.len; index++) ((float *)samples.items)[index] *= *self;
    return (ResultOutcome){{0, {.ok = samples.len}}};
}

typedef struct { uint32_t tag; union { Unit none; struct { uint32_t letter; Span word; } named; } fields; } Mode;
typedef struct { Wide wide; Closure closure; } ReportRest;

static TextOutcome report(float *self, Mode mode, Object log, ReportRest rest) {
    typedef UnitOutcome (*Write)(void *, Span, Unit, Unit);
    typedef WideOutcome (*Change)(void *, Wide, Unit, Unit);
    ((Write)log.table->methods[0].call)(log.address, mode.fields.named.word, 0, 0);
    Wide wide = ((Change)rest.closure.entry)(rest.closure.self, rest.wide, 0, 0).value;
    char line[80];
    snprintf(line, sizeof line, "%u %x %d %d", mode.tag, mode.fields.named.letter, (int)wide.high, (int)wide.low);
    return (TextOutcome){text(line)};
}

static UnitOutcome rename_to_c(float *self, Span name, Unit second, Unit rest) {
    Buffer *form = name.items;
    form->free(form->items, form->size, 1);
    *form = text("C");
    return (UnitOutcome){0};
}

static UnitOutcome fail(float *self, Unit first, Unit second, Unit rest) {
    Panic *panic = allocate(sizeof(Panic));
    *panic = (Panic){text("from C"), give_back};
    return (UnitOutcome){0, panic};
}

static Panic *release(void *address, const Table *table, uint8_t holder) {
    if (holder == BOX) give_back(address, table->size, table->align);
    return NULL;
}

static const Table table = {
    &library, &table, {0}, sizeof(float), _Alignof(float), release, 5,
    {{(Entry)gain, (Entry)each_gain}, {(Entry)apply}, {(Entry)report}, {(Entry)rename_to_c}, {(Entry)fail}},
};

static ObjectOutcome make_filter(void *self, float gain, Unit second, Unit rest) {
    return (ObjectOutcome){{memcpy(allocate(sizeof gain), &gain, sizeof gain), &table, BOX, false}};
}

typedef struct { size_t live_blocks, loops, objects; } Counts;
OUTCOME(CountsOutcome, Counts);

static CountsOutcome counts(void *self, Unit first, Unit second, Unit rest) {
    return (CountsOutcome){{live_blocks, loops, library.objects}};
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
