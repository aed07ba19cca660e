#include "store/settings.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

enum { VALUE_TEXT = 64, LIST_TEXT = 256 };

const char *const NO_OR_YES[] = {"no", "yes", NULL};

int choice_index(const char *const *choices, const char *value) {
    for (int i = 0; value && choices[i]; i++)
        if (strcmp(choices[i], value) == 0)
            return i;
    return -1;
}

static void list_choices(const char *const *choices, char list[LIST_TEXT]) {
    for (size_t i = 0, used = 0; choices[i] && used < LIST_TEXT; i++) {
        const char *separator = i == 0 ? "" : choices[i + 1] ? ", " : " or ";
        used += (size_t)snprintf(list + used, LIST_TEXT - used, "%s%s", separator, choices[i]);
    }
}

Status choice_parse(const char *flag, const char *const *choices, const char *value, int *index) {
    *index = value ? choice_index(choices, value) : 0;
    if (*index >= 0)
        return OK;
    char list[LIST_TEXT] = "";
    list_choices(choices, list);
    return fail(FAULT_INPUT, "--%s must be %s, not '%s'", flag, list, value);
}

const Setting *settings_find(const Setting *table, const char *key) {
    for (const Setting *setting = table; setting->name; setting++)
        if (strcmp(setting->name, key) == 0)
            return setting;
    return NULL;
}

static bool is_string(const Setting *setting) {
    return setting->kind == SETTING_CHOICE || setting->kind == SETTING_TEXT;
}

static const void *field_of(const Setting *setting, const void *values) {
    return (const char *)values + setting->offset;
}

static const char *string_of(const Setting *setting, const void *values) {
    return *(const char *const *)field_of(setting, values);
}

static double number_of(const Setting *setting, const void *values) {
    const void *field = field_of(setting, values);
    if (setting->kind == SETTING_INT)
        return *(const int *)field;
    return setting->kind == SETTING_INT64 ? (double)*(const int64_t *)field : *(const double *)field;
}

bool setting_is_set(const Setting *setting, const void *values) {
    if (setting->kind == SETTING_FLAG)
        return *(const bool *)field_of(setting, values);
    return is_string(setting) ? string_of(setting, values) != NULL : number_of(setting, values) != UNSET;
}

void settings_unset(const Setting *table, void *values) {
    for (const Setting *setting = table; setting->name; setting++) {
        void *field = (char *)values + setting->offset;
        if (setting->kind == SETTING_INT)
            *(int *)field = UNSET;
        else if (setting->kind == SETTING_INT64)
            *(int64_t *)field = UNSET;
        else if (setting->kind == SETTING_REAL)
            *(double *)field = UNSET;
    }
}

// Not by strtod, which follows the locale of a program that embeds the library. Both parts are exact, so the quotient
// is the nearest double.
static double real_of(const char *decimal) {
    double digits = 0, scale = 1;
    for (bool fraction = false; *decimal; decimal++) {
        if (*decimal == '.') {
            fraction = true;
            continue;
        }
        digits = 10 * digits + (*decimal - '0');
        scale *= fraction ? 10 : 1;
    }
    return digits / scale;
}

// `text` is from the table, and a switch that is not set is off already.
static void fill(const Setting *setting, void *values, const char *text) {
    void *field = (char *)values + setting->offset;
    if (!text || setting_is_set(setting, values))
        return;
    if (setting->kind == SETTING_INT)
        *(int *)field = (int)strtol(text, NULL, 10);
    else if (setting->kind == SETTING_INT64)
        *(int64_t *)field = strtoll(text, NULL, 10);
    else if (setting->kind == SETTING_REAL)
        *(double *)field = real_of(text);
    else if (is_string(setting))
        *(const char **)field = text;
}

void settings_default(const Setting *table, void *values) {
    for (const Setting *setting = table; setting->name; setting++)
        fill(setting, values, setting->fallback);
}

void settings_assume_revision(const Setting *table, void *values, int revision) {
    for (const Setting *setting = table; setting->name; setting++)
        if (revision < setting->since)
            fill(setting, values, setting->before);
}

static bool in_range(const Setting *setting, double number) {
    return number >= setting->lowest && number <= setting->highest;
}

Status settings_check(const Setting *table, const void *values) {
    for (const Setting *setting = table; setting->name; setting++) {
        int index = 0;
        if (!setting_is_set(setting, values) || setting->kind == SETTING_FLAG || setting->kind == SETTING_TEXT)
            continue;
        if (setting->kind == SETTING_CHOICE)
            TRY(choice_parse(setting->name, setting->choices, string_of(setting, values), &index));
        else if (!in_range(setting, number_of(setting, values)))
            return fail(FAULT_INPUT, "--%s must be from %.10g to %.10g, not %.10g", setting->name, setting->lowest,
                        setting->highest, number_of(setting, values));
    }
    return OK;
}

static json_t *to_json(const Setting *setting, const void *values) {
    switch (setting->kind) {
    case SETTING_INT:
        return json_integer(*(const int *)field_of(setting, values));
    case SETTING_INT64:
        return json_integer(*(const int64_t *)field_of(setting, values));
    case SETTING_REAL:
        return json_real(number_of(setting, values));
    case SETTING_FLAG:
        return json_boolean(setting_is_set(setting, values));
    default:
        return json_string(string_of(setting, values));
    }
}

Status settings_store(const Setting *table, const void *values, json_t *object) {
    for (const Setting *setting = table; setting->name; setting++)
        if (setting_is_set(setting, values) || setting->kind == SETTING_FLAG)
            if (json_object_set_new(object, setting->name, to_json(setting, values)) != 0)
                return fail_memory();
    return OK;
}

static bool is_valid(const Setting *setting, const json_t *value) {
    if (setting->kind == SETTING_FLAG)
        return json_is_boolean(value);
    if (setting->kind == SETTING_CHOICE)
        return choice_index(setting->choices, json_string_value(value)) >= 0;
    if (setting->kind == SETTING_TEXT)
        return json_string_length(value) > 0;
    bool typed = setting->kind == SETTING_REAL ? json_is_number(value) : json_is_integer(value);
    return typed && in_range(setting, json_number_value(value));
}

static Status refuse_value(const Setting *setting, const json_t *value) {
    if (!value)
        return fail(FAULT_INPUT, "the setting '%s' is missing", setting->name);
    if (setting->kind == SETTING_TEXT)
        return fail(FAULT_INPUT, "the setting '%s' must be text in quotes, and not empty", setting->name);
    char wanted[LIST_TEXT] = "true or false";
    if (setting->kind == SETTING_CHOICE)
        list_choices(setting->choices, wanted);
    else if (setting->kind != SETTING_FLAG)
        (void)snprintf(wanted, sizeof wanted, "a %snumber from %.10g to %.10g",
                       setting->kind == SETTING_REAL ? "" : "whole ", setting->lowest, setting->highest);
    return fail(FAULT_INPUT, "the setting '%s' must be %s", setting->name, wanted);
}

static Status from_json(const Setting *setting, void *values, const json_t *value) {
    if (!is_valid(setting, value))
        return refuse_value(setting, value);
    void *field = (char *)values + setting->offset;
    if (setting->kind == SETTING_INT)
        *(int *)field = (int)json_integer_value(value);
    else if (setting->kind == SETTING_INT64)
        *(int64_t *)field = json_integer_value(value);
    else if (setting->kind == SETTING_REAL)
        *(double *)field = json_number_value(value);
    else if (setting->kind == SETTING_FLAG)
        *(bool *)field = json_is_true(value);
    else if (setting->kind == SETTING_TEXT)
        *(const char **)field = json_string_value(value);
    else
        *(const char **)field = setting->choices[choice_index(setting->choices, json_string_value(value))];
    return OK;
}

Status setting_inherit(const Setting *setting, void *values, const json_t *saved) {
    const json_t *value = json_object_get(saved, setting->name);
    return value && !setting_is_set(setting, values) ? from_json(setting, values, value) : OK;
}

Status settings_inherit(const Setting *table, void *values, const json_t *saved) {
    for (const Setting *setting = table; setting->name; setting++)
        TRY(setting_inherit(setting, values, saved));
    return OK;
}

static json_t *earlier_value(const Setting *setting) {
    if (setting->kind == SETTING_FLAG)
        return json_false();
    if (is_string(setting))
        return json_string(setting->before);
    return setting->kind == SETTING_REAL ? json_real(real_of(setting->before))
                                         : json_integer(strtoll(setting->before, NULL, 10));
}

int settings_format(const Setting *table, const json_t *saved, int least) {
    for (const Setting *setting = table; setting->name; setting++) {
        const json_t *value = json_object_get(saved, setting->name);
        if (!value || setting->format <= least)
            continue;
        json_t *before = earlier_value(setting);
        least = json_equal(value, before) ? least : setting->format;
        json_decref(before);
    }
    return least;
}

Status settings_backfill(const Setting *table, json_t *saved) {
    for (const Setting *setting = table; setting->name; setting++)
        if (setting->before && !json_object_get(saved, setting->name) &&
            json_object_set_new(saved, setting->name, earlier_value(setting)) != 0)
            return fail_memory();
    return OK;
}

Status settings_load(const Setting *table, void *values, const json_t *saved) {
    json_t *whole = json_deep_copy(saved);
    Status status = settings_backfill(table, whole);
    for (const Setting *setting = table; !status && setting->name; setting++)
        status = from_json(setting, values, json_object_get(whole, setting->name));
    json_decref(whole);
    return status;
}

// Reals are used as floats, so 9 digits tell apart all that matter.
static void value_text(const json_t *value, char text[VALUE_TEXT]) {
    if (json_is_integer(value))
        (void)snprintf(text, VALUE_TEXT, "%lld", json_integer_value(value));
    else if (json_is_real(value))
        (void)snprintf(text, VALUE_TEXT, "%.9g", json_real_value(value));
    else if (json_is_string(value))
        (void)snprintf(text, VALUE_TEXT, "%s", json_string_value(value));
    else
        (void)snprintf(text, VALUE_TEXT, "%s", json_is_true(value) ? "on" : "off");
}

Status settings_compare(const Setting *table, const void *values, const json_t *saved) {
    for (const Setting *setting = table; setting->name; setting++) {
        if (setting->may_change || !setting_is_set(setting, values) || !json_object_get(saved, setting->name))
            continue;
        char before[VALUE_TEXT], now[VALUE_TEXT];
        json_t *value = to_json(setting, values);
        value_text(value, now);
        json_decref(value);
        value_text(json_object_get(saved, setting->name), before);
        if (strcmp(before, now) != 0)
            return fail(FAULT_INPUT, "--%s was %s, and is now %s", setting->name, before, now);
    }
    return OK;
}

char *settings_as_flags(json_t *object) {
    char *flags = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&flags, &size);
    if (!stream)
        return NULL;
    const char *name = NULL, *separator = "";
    json_t *value = NULL;
    json_object_foreach(object, name, value) {
        if (json_is_false(value))
            continue;
        char text[VALUE_TEXT] = "";
        if (!json_is_true(value))
            value_text(value, text);
        (void)fprintf(stream, "%s--%s%s%s", separator, name, *text ? " " : "", text);
        separator = " ";
    }
    if (fclose(stream) == 0)
        return flags;
    free(flags);
    return NULL;
}
