// Finds the field of a public struct of options by its name.
#include "api/handles.h"
#include "api/links.h"
#include "base/memory.h"
#include "base/suggestion.h"

#include <string.h>

typedef struct {
    const char *name;
    clseq_field field;
} NamedField;

// clang-format off
#define FIELD(owner, Struct, member)                                                                                   \
    {#member, {owner, _Generic((Struct){0}.member, int: CLSEQ_FIELD_INT, uint64_t: CLSEQ_FIELD_INT64,                  \
                               int64_t: CLSEQ_FIELD_INT64, double: CLSEQ_FIELD_DOUBLE, bool: CLSEQ_FIELD_BOOL,         \
                               const char *: CLSEQ_FIELD_TEXT, default: CLSEQ_FIELD_POINTER),                          \
               offsetof(Struct, member)}}
#define DEVICE(member) FIELD(CLSEQ_OPTIONS_DEVICE, clseq_device_options, member)
#define TRAIN(member) FIELD(CLSEQ_OPTIONS_TRAIN, clseq_train_options, member)
#define TRANSLATE(member) FIELD(CLSEQ_OPTIONS_TRANSLATE, clseq_translate_options, member)
#define GLOSSARY(member) FIELD(CLSEQ_OPTIONS_GLOSSARY, clseq_glossary_options, member)

// The fields that no row of settings declares.
static const NamedField UNLINKED[] = {
    DEVICE(platform), DEVICE(device), DEVICE(precision), DEVICE(kernels), DEVICE(memory_limit),
    TRAIN(out), TRAIN(resume), TRAIN(config), TRAIN(tokens), TRAIN(switches_off),
    TRAIN(progress), TRAIN(progress_context), TRAIN(interrupted),
    TRANSLATE(first_line), TRANSLATE(glossary), TRANSLATE(markup),
    GLOSSARY(encoding), GLOSSARY(columns), GLOSSARY(separator), GLOSSARY(header), GLOSSARY(quotes),
    GLOSSARY(note), GLOSSARY(note_context), GLOSSARY(languages),
};
// clang-format on

static const struct {
    clseq_options_kind kind;
    size_t size;
    const Links *links;
} STRUCTS[] = {
    {CLSEQ_OPTIONS_DEVICE, sizeof(clseq_device_options), NULL},
    {CLSEQ_OPTIONS_TRAIN, sizeof(clseq_train_options), TRAIN_LINKS},
    {CLSEQ_OPTIONS_TRANSLATE, sizeof(clseq_translate_options), TRANSLATE_LINKS},
    {CLSEQ_OPTIONS_GLOSSARY, sizeof(clseq_glossary_options), NULL},
};

static const clseq_field_type ROW_TYPES[] = {
    [SETTING_INT] = CLSEQ_FIELD_INT,   [SETTING_INT64] = CLSEQ_FIELD_INT64, [SETTING_REAL] = CLSEQ_FIELD_DOUBLE,
    [SETTING_FLAG] = CLSEQ_FIELD_BOOL, [SETTING_CHOICE] = CLSEQ_FIELD_TEXT, [SETTING_TEXT] = CLSEQ_FIELD_TEXT,
};

enum { NAME_SIZE = 64 };

typedef struct {
    unsigned kinds;
    const char *name; // as the caller spelt it
    Suggestion nearest;
    char nearest_name[NAME_SIZE];
    clseq_field found; // without an owner until then
} Search;

size_t clseq_options_size(clseq_options_kind kind) {
    for (size_t i = 0; i < COUNT_OF(STRUCTS); i++)
        if (STRUCTS[i].kind == kind)
            return STRUCTS[i].size;
    return 0;
}

// Names are compared and suggested with the caller's own mark between words.
static void consider(Search *search, const char *name, clseq_field field) {
    if (!(search->kinds & field.owner))
        return;
    char spelt[NAME_SIZE] = "", mark = strchr(search->name, '-') ? '-' : '_';
    for (size_t i = 0; name[i] && i < NAME_SIZE - 1; i++)
        spelt[i] = (char)(name[i] == '-' || name[i] == '_' ? mark : name[i]);
    if (strcmp(spelt, search->name) == 0)
        search->found = field;
    else if (field.offset && suggestion_consider(&search->nearest, spelt))
        memcpy(search->nearest_name, spelt, sizeof spelt);
}

static void consider_rows(Search *search, clseq_options_kind owner, const Links *links) {
    for (; links && links->table; links++)
        for (size_t row = 0; links->table[row].name; row++)
            consider(search, links->table[row].name,
                     (clseq_field){owner, ROW_TYPES[links->table[row].kind], links->fields[row]});
}

static Status find(unsigned kinds, const char *name, clseq_field *field) {
    TRY(REQUIRE(name));
    TRY(REQUIRE(field));
    Search search = {.kinds = kinds, .name = name, .nearest = suggestion_start(name, strlen(name))};
    for (size_t i = 0; i < COUNT_OF(STRUCTS); i++)
        consider_rows(&search, STRUCTS[i].kind, STRUCTS[i].links);
    for (size_t i = 0; i < COUNT_OF(UNLINKED); i++)
        consider(&search, UNLINKED[i].name, UNLINKED[i].field);
    *field = search.found;
    if (field->owner)
        return field->offset ? OK : fail(FAULT_INPUT, "the option %s is for the clseq program alone", name);
    if (*search.nearest_name)
        return fail(FAULT_INPUT, "unknown option %s: did you mean %s?", name, search.nearest_name);
    return fail(FAULT_INPUT, "unknown option %s", name);
}

clseq_error *clseq_field_find(unsigned kinds, const char *name, clseq_field *field) {
    return error_of(find(kinds, name, field));
}
