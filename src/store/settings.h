// Tables that describe a struct of settings, so that it can be checked, saved, restored and compared.
//
// Settings that the user chooses are declared once, as the rows of a list such as SCHEDULE_ROWS:
//     ROW(type, field, field in clseq.h, name, placeholder, help, further members of Setting)
// The list makes the struct's fields and its table, and the table makes the flag, help, man page, completion, config
// key and saved setting. A list that the C API does not offer has no third column.
#ifndef CLSEQ_STORE_SETTINGS_H
#define CLSEQ_STORE_SETTINGS_H

#include "base/status.h"

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A number that was not given. A choice or text that was not given is NULL, and a flag is false.
enum { UNSET = -1 };

typedef enum {
    SETTING_INT,
    SETTING_INT64,
    SETTING_REAL,   // double
    SETTING_FLAG,   // bool
    SETTING_CHOICE, // const char *
    SETTING_TEXT,   // const char *
} SettingKind;

// A table ends with a zeroed entry.
typedef struct {
    const char *name; // the flag without its dashes, and the key in JSON
    size_t offset;
    double lowest, highest;
    const char *const *choices; // ended by NULL
    SettingKind kind;
    bool may_change;          // when a run is resumed
    const char *value, *help; // the placeholder of a choice is NULL: help lists the choices
    const char *fallback;     // the default, in plain decimals or words; NULL where code chooses it
    bool quiet;               // help does not end with the default
    // How things were before this setting came, in the same form: a model or checkpoint that lacks it takes this, and
    // so does a config of a revision below `since`. A switch has "off". Without it, a model must have the setting.
    const char *before;
    int since;
    int format; // the format version that a file needs where the value is not `before`; 0 if any will do
    int group;  // for the table's own module
} Setting;

#define SETTING_TYPE_INT int
#define SETTING_TYPE_INT64 int64_t
#define SETTING_TYPE_REAL double
#define SETTING_TYPE_FLAG bool
#define SETTING_TYPE_CHOICE const char *
#define SETTING_TYPE_TEXT const char *

// clang-format off
#define SETTING_FIELD(type, field, ...) SETTING_TYPE_##type field;
#define SETTING_ROW(Struct, type, field, key, placeholder, ...)                                                        \
    {key, offsetof(Struct, field), .kind = SETTING_##type, .value = placeholder, .help = __VA_ARGS__},
#define PUBLIC_SETTING_ROW(Struct, type, field, c_field, ...) SETTING_ROW(Struct, type, field, __VA_ARGS__)
#define SETTINGS_END {0}
// clang-format on
#define RANGE(low, high) .lowest = (low), .highest = (high)

// NULL if the table has no such key.
const Setting *settings_find(const Setting *table, const char *key);
bool setting_is_set(const Setting *setting, const void *values);
// Unsets the numbers of a struct that is all zeros.
void settings_unset(const Setting *table, void *values);
// Gives the values that are not set their `fallback`.
void settings_default(const Setting *table, void *values);
// Gives the values that are not set, and came after that revision of configs, their `before`.
void settings_assume_revision(const Setting *table, void *values, int revision);
// Adds `before` to the settings of a model or checkpoint, for each that it lacks.
MUST_CHECK Status settings_backfill(const Setting *table, json_t *saved);
// Checks the values that are set.
MUST_CHECK Status settings_check(const Setting *table, const void *values);
// The highest of `least` and the format versions that an object of settings needs.
int settings_format(const Setting *table, const json_t *saved, int least);
// Adds the values that are set to `object`.
MUST_CHECK Status settings_store(const Setting *table, const void *values, json_t *object);
// Fills the values that are not set from `saved`, where it has them. Choices point into the table, and texts
// into `saved`.
MUST_CHECK Status settings_inherit(const Setting *table, void *values, const json_t *saved);
MUST_CHECK Status setting_inherit(const Setting *setting, void *values, const json_t *saved);
// Replaces every value, in a table without texts; `saved` must have all that have no `before`.
MUST_CHECK Status settings_load(const Setting *table, void *values, const json_t *saved);
// Fails, naming it, on a value that differs from one in `saved` and may not change.
MUST_CHECK Status settings_compare(const Setting *table, const void *values, const json_t *saved);
// An object of settings as flags: "--layers 2 --input-feed". The caller frees it. NULL when memory runs out.
char *settings_as_flags(json_t *object);

extern const char *const NO_OR_YES[]; // for a choice whose default follows from the corpus

// The place of `value` among `choices`, or -1.
int choice_index(const char *const *choices, const char *value);
// The same for a flag's value, with an error that lists the choices. NULL picks the first.
MUST_CHECK Status choice_parse(const char *flag, const char *const *choices, const char *value, int *index);

static inline void default_int(int *value, int fallback) {
    if (*value == UNSET)
        *value = fallback;
}

static inline void default_real(double *value, double fallback) {
    if (*value == UNSET)
        *value = fallback;
}

static inline void default_choice(const char **value, const char *fallback) {
    if (!*value)
        *value = fallback;
}

#endif
