#include "io/pairs/field_choice.h"

#include "io/pairs/language_tags.h"
#include "io/table/sides.h"

#include <strings.h>

static const size_t ABSENT = SIZE_MAX;

Status field_choice_parse(FieldChoice *choice, const char *columns) {
    choice->given = true;
    TRY(columns_split(columns, &choice->names, &choice->sides));
    if (!choice->source_only && !choice->sides.target.count)
        return fail(FAULT_INPUT, "--columns needs a source and a target, as in en,de");
    return OK;
}

const char *field_short_name(const FieldChoice *choice, const Entry *entry, size_t field) {
    const char *name = line_list_at(&entry->names, field), *dot = strrchr(name, '.');
    return dot && choice->kind == FIELDS_KEYS ? dot + 1 : name;
}

static Status take_names(FieldChoice *choice, const Entry *entry, Columns columns, bool languages_alone) {
    size_t fields[] = {columns.source.numbers[0], columns.target.numbers[0]};
    for (size_t side = 0; side < (columns.target.count ? 2U : 1U); side++) {
        const char *name = line_list_at(&entry->names, fields[side]);
        TRY(line_list_add(&choice->names, name, languages_alone ? strcspn(name, "-_@.") : strlen(name)));
    }
    choice->sides = (Columns){{1, {0}}, {columns.target.count, {1}}};
    return OK;
}

// Memories mix the regions of a language, so these count only where they tell the two sides apart.
static Status choose_languages(FieldChoice *choice, const Entry *entry) {
    for (size_t field = 1; field < entry->names.count; field++) {
        LanguageMatch match = language_match(line_list_at(&entry->names, 0), line_list_at(&entry->names, field));
        if (match != MATCH_WHOLE || choice->kind == FIELDS_BILINGUAL)
            return take_names(choice, entry, (Columns){{1, {0}}, {1, {field}}}, match == MATCH_NONE);
    }
    return OK;
}

// Hugging Face's data sets keep a pair under "translation", with any language as a key.
static Status choose_keys(FieldChoice *choice, const Entry *entry, LineList *names) {
    static const char PAIR[] = "translation.";
    size_t count = entry->names.count, nested = 0, first_nested = 0;
    for (size_t field = 0; field < count; field++) {
        if (!strncmp(line_list_at(&entry->names, field), PAIR, strlen(PAIR)) && !nested++)
            first_nested = field;
        TRY(line_list_add(names, field_short_name(choice, entry, field),
                          strlen(field_short_name(choice, entry, field))));
    }
    Columns columns = {{1, {first_nested}}, {nested > 1, {first_nested + 1}}};
    if (nested > 2 || (!nested && count > PROFILED_COLUMNS))
        return fail(FAULT_INPUT, "more than two keys hold text; name the source and the target with --columns");
    if (!nested) {
        ColumnProfile profiles[PROFILED_COLUMNS] = {0};
        sides_profile(profiles, &entry->texts);
        TRY(sides_choose((SideQuestion){profiles, names, count, choice->source_only, .unordered = true}, &columns));
    }
    bool complete = columns_extent(&columns) <= count && (columns.target.count || choice->source_only);
    return complete ? take_names(choice, entry, columns, false) : OK;
}

// Leaves the choice open if the entry has too few fields.
static Status choose(FieldChoice *choice, const Entry *entry) {
    LineList names = {0};
    Status status = choice->kind == FIELDS_KEYS ? choose_keys(choice, entry, &names) : choose_languages(choice, entry);
    line_list_free(&names);
    return status;
}

// 0 if the field is not the one, and the higher the surer.
static int fit_of(const FieldChoice *choice, const char *wanted, const Entry *entry, size_t field) {
    static const char *const SIDE_NAMES[][2] = {{"source", "msgid"}, {"target", "msgstr"}};
    enum { BY_PLACE = 1, BY_NAME = MATCH_WHOLE + 1 };
    if (!strcasecmp(wanted, line_list_at(&entry->names, field)))
        return BY_NAME;
    if (choice->kind == FIELDS_KEYS && !choice->given)
        return 0;
    if (!wanted[strspn(wanted, "0123456789")])
        return strtoul(wanted, NULL, 10) == field + 1 ? BY_PLACE : 0;
    if (choice->kind == FIELDS_BILINGUAL &&
        (!strcasecmp(wanted, SIDE_NAMES[field][0]) || !strcasecmp(wanted, SIDE_NAMES[field][1])))
        return BY_NAME;
    LanguageMatch match = language_match(wanted, field_short_name(choice, entry, field));
    // Keys such as source_id are no tags of a language.
    bool is_tag = choice->kind != FIELDS_KEYS || strcspn(wanted, "-_") <= 3;
    return match == MATCH_WHOLE || (match == MATCH_PREFIX && is_tag) ? (int)match : 0;
}

// A field goes to the name that it fits best, so that en,en-GB finds en-US and en-GB.
static bool fits_another_better(const FieldChoice *choice, const Entry *entry, size_t field, int fit) {
    for (size_t other = 0; other < choice->names.count; other++)
        if (fit_of(choice, line_list_at(&choice->names, other), entry, field) > fit)
            return true;
    return false;
}

// Of several translations into one language, the first counts.
static Status find_field(const FieldChoice *choice, const char *wanted, const Entry *entry, size_t *found) {
    int best = 0;
    size_t rival = ABSENT;
    *found = ABSENT;
    for (size_t field = 0; field < entry->names.count; field++) {
        int fit = fit_of(choice, wanted, entry, field);
        if (!fit || fit < best || fits_another_better(choice, entry, field, fit))
            continue;
        if (fit > best) {
            best = fit;
            *found = field;
            rival = ABSENT;
        } else if (strcasecmp(line_list_at(&entry->names, field), line_list_at(&entry->names, *found)) != 0) {
            rival = field;
        }
    }
    if (rival == ABSENT)
        return OK;
    return fail(FAULT_INPUT, "'%s' could be '%s' or '%s'; say which with --columns", wanted,
                line_list_at(&entry->names, *found), line_list_at(&entry->names, rival));
}

static Status find_fields(const FieldChoice *choice, const Entry *entry, ColumnSet *set) {
    for (size_t i = 0; i < set->count; i++)
        TRY(find_field(choice, line_list_at(&choice->names, set->numbers[i]), entry, &set->numbers[i]));
    return OK;
}

// A file need not say what language a side is in. It is then whatever the other side is not.
static void take_unnamed_sides(const Entry *entry, Columns *columns) {
    size_t *sides[] = {columns->source.numbers, columns->target.count ? columns->target.numbers : &(size_t){ABSENT}};
    for (size_t side = 0; side < 2; side++) {
        size_t other = *sides[!side], field = other == ABSENT ? side : !other;
        if (*sides[side] == ABSENT && !*line_list_at(&entry->names, field))
            *sides[side] = field;
    }
}

static Status refuse_other_languages(const FieldChoice *choice, const Entry *entry) {
    const char *chosen[] = {line_list_at(&choice->names, 0), line_list_at(&choice->names, 1)};
    for (size_t field = 0; field < entry->names.count; field++) {
        const char *name = line_list_at(&entry->names, field);
        if (*name && *chosen[0] && *chosen[1] && language_match(chosen[0], name) < MATCH_PREFIX &&
            language_match(chosen[1], name) < MATCH_PREFIX)
            return fail(FAULT_INPUT,
                        "there is '%s' as well as '%s' and '%s'; name two languages, as in --columns %s,%s", name,
                        chosen[0], chosen[1], chosen[0], chosen[1]);
    }
    return OK;
}

static Status find_sides(const FieldChoice *choice, const Entry *entry, Columns *columns) {
    TRY(find_fields(choice, entry, &columns->source));
    TRY(find_fields(choice, entry, &columns->target));
    if (choice->kind == FIELDS_BILINGUAL)
        take_unnamed_sides(entry, columns);
    return OK;
}

// The languages stay if the entry has both. In a memory one is enough, since its entries need not have the same ones.
static Status end_trial(FieldChoice *choice, const Entry *entry) {
    Columns columns = choice->sides;
    TRY(find_sides(choice, entry, &columns));
    int found = (columns.source.numbers[0] != ABSENT) + (columns.target.numbers[0] != ABSENT);
    choice->on_trial = false;
    if (found < (choice->kind == FIELDS_LANGUAGES ? 1 : 2)) {
        field_choice_release(choice);
        *choice = (FieldChoice){.kind = choice->kind, .source_only = choice->source_only};
    }
    return OK;
}

Status field_choice_apply(FieldChoice *choice, const Entry *entry, Columns *columns) {
    *columns = (Columns){{1, {ABSENT}}, {1, {ABSENT}}};
    if (choice->on_trial && entry->names.count)
        TRY(end_trial(choice, entry));
    if (!choice->names.count)
        TRY(choose(choice, entry));
    if (!choice->names.count)
        return OK;
    if (!choice->given && choice->kind != FIELDS_KEYS)
        TRY(refuse_other_languages(choice, entry));
    *columns = choice->sides;
    bool bilingual = choice->kind == FIELDS_BILINGUAL;
    if (bilingual && !choice->given && language_match(line_list_at(&choice->names, 0), line_list_at(&choice->names, 1)))
        return OK;
    TRY(find_sides(choice, entry, columns));
    if (columns->target.count && columns->source.numbers[0] == columns->target.numbers[0] &&
        columns->source.numbers[0] != ABSENT)
        return fail(FAULT_INPUT, "--columns takes '%s' for both sides",
                    line_list_at(&entry->names, columns->source.numbers[0]));
    return OK;
}

void field_choice_release(FieldChoice *choice) {
    line_list_free(&choice->names);
}
