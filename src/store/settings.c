#include "store/settings.h"

#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { VALUE_TEXT = 64, LIST_TEXT = 256 };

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

bool settings_has_key(const Setting *table, const char *key) {
    for (const Setting *setting = table; setting->name; setting++)
        if (strcmp(setting->name, key) == 0)
            return true;
    return false;
}

static const void *field_of(const Setting *setting, const void *values) {
    return (const char *)values + setting->offset;
}

static const char *choice_of(const Setting *setting, const void *values) {
    return *(const char *const *)field_of(setting, values);
}

static double number_of(const Setting *setting, const void *values) {
    const void *field = field_of(setting, values);
    if (setting->kind == SETTING_INT)
        return *(const int *)field;
    return setting->kind == SETTING_INT64 ? (double)*(const int64_t *)field : *(const double *)field;
}

static bool is_set(const Setting *setting, const void *values) {
    if (setting->kind == SETTING_FLAG)
        return *(const bool *)field_of(setting, values);
    return setting->kind == SETTING_CHOICE ? choice_of(setting, values) != NULL : number_of(setting, values) != UNSET;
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

static bool in_range(const Setting *setting, double number) {
    return number >= setting->lowest && number <= setting->highest;
}

Status settings_check(const Setting *table, const void *values) {
    for (const Setting *setting = table; setting->name; setting++) {
        int index = 0;
        if (!is_set(setting, values) || setting->kind == SETTING_FLAG)
            continue;
        if (setting->kind == SETTING_CHOICE)
            TRY(choice_parse(setting->name, setting->choices, choice_of(setting, values), &index));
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
        return json_boolean(is_set(setting, values));
    default:
        return json_string(choice_of(setting, values));
    }
}

Status settings_store(const Setting *table, const void *values, json_t *object) {
    for (const Setting *setting = table; setting->name; setting++)
        if (is_set(setting, values) || setting->kind == SETTING_FLAG)
            if (json_object_set_new(object, setting->name, to_json(setting, values)) != 0)
                return fail_memory();
    return OK;
}

static bool is_valid(const Setting *setting, const json_t *value) {
    if (setting->kind == SETTING_FLAG)
        return json_is_boolean(value);
    if (setting->kind == SETTING_CHOICE)
        return choice_index(setting->choices, json_string_value(value)) >= 0;
    bool typed = setting->kind == SETTING_REAL ? json_is_number(value) : json_is_integer(value);
    return typed && in_range(setting, json_number_value(value));
}

static Status refuse_value(const Setting *setting, const json_t *value) {
    if (!value)
        return fail(FAULT_INPUT, "the setting '%s' is missing", setting->name);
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
    else
        *(const char **)field = setting->choices[choice_index(setting->choices, json_string_value(value))];
    return OK;
}

Status settings_inherit(const Setting *table, void *values, const json_t *saved) {
    for (const Setting *setting = table; setting->name; setting++)
        if (!is_set(setting, values) && json_object_get(saved, setting->name))
            TRY(from_json(setting, values, json_object_get(saved, setting->name)));
    return OK;
}

Status settings_load(const Setting *table, void *values, const json_t *saved) {
    for (const Setting *setting = table; setting->name; setting++)
        TRY(from_json(setting, values, json_object_get(saved, setting->name)));
    return OK;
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
        if (setting->may_change || !is_set(setting, values) || !json_object_get(saved, setting->name))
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
