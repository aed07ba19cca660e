// Tables that describe a struct of settings, so that it can be checked, saved, restored and compared.
#ifndef CLSEQ_STORE_SETTINGS_H
#define CLSEQ_STORE_SETTINGS_H

#include "base/status.h"

#include <jansson.h>
#include <stdbool.h>

// A number that was not given. A choice that was not given is NULL, and a flag is false.
enum { UNSET = -1 };

typedef enum {
    SETTING_INT,
    SETTING_INT64,
    SETTING_REAL,   // double
    SETTING_FLAG,   // bool
    SETTING_CHOICE, // const char *
} SettingKind;

// A table ends with a zeroed entry.
typedef struct {
    const char *name; // the flag without its dashes, and the key in JSON
    size_t offset;
    double lowest, highest;
    const char *const *choices; // ended by NULL
    SettingKind kind;
    bool may_change; // when a run is resumed
} Setting;

bool settings_has_key(const Setting *table, const char *key);
// Unsets the numbers of a struct that is all zeros.
void settings_unset(const Setting *table, void *values);
// Checks the values that are set.
MUST_CHECK Status settings_check(const Setting *table, const void *values);
// Adds the values that are set to `object`.
MUST_CHECK Status settings_store(const Setting *table, const void *values, json_t *object);
// Fills the values that are not set from `saved`, where it has them. Strings point into the table's choices.
MUST_CHECK Status settings_inherit(const Setting *table, void *values, const json_t *saved);
// Replaces every value; `saved` must have them all.
MUST_CHECK Status settings_load(const Setting *table, void *values, const json_t *saved);
// Fails, naming it, on a value that differs from one in `saved` and may not change.
MUST_CHECK Status settings_compare(const Setting *table, const void *values, const json_t *saved);
// An object of settings as flags: "--layers 2 --input-feed". The caller frees it. NULL when memory runs out.
char *settings_as_flags(json_t *object);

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
