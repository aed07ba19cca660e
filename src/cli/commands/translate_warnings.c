#include "cli/commands/translate_warnings.h"

#include "cli/console.h"

enum { SEPARATOR = TALLIED_KINDS - 1, NUMBER_BYTES = 24 };

// The first ones are in the order of the bits of clseq_warning_kind.
static const struct {
    const char *complaint, *advice;
} KINDS[TALLIED_KINDS] = {
    {"may have lost or misplaced something", "; --json says what"},
    {"reached the cap on length", "; --max-length sets it"},
    {"had a sentence too long for the model, which was cut", ""},
    {"ran into a loop", "; --no-repeat-ngram blocks repeats"},
    {"had input that is mostly unknown to the model", ""},
    {"had a character, tag or order of tags that training never saw", "; --json says which"},
    {"lacked the tags that the model was trained with",
     "; put them after a tab, or give --pairs with --columns such as 1+3"},
    {"held '|||', which also parts the fields", "; --json is not ambiguous"},
};

static void note(WarningTally *tally, int kind, size_t line) {
    size_t *count = &tally->counts[kind];
    if (*count < MOST_NAMED_LINES)
        tally->lines[kind][*count] = line;
    ++*count;
}

void warnings_note(WarningTally *tally, const clseq_result *result, size_t line) {
    unsigned kinds = result->warning_kinds | (result->cut_short ? CLSEQ_WARNING_CAPPED : 0U);
    for (int kind = 0; kind < SEPARATOR; kind++)
        if (kinds >> kind & 1)
            note(tally, kind, line);
}

void warnings_note_separator(WarningTally *tally, size_t line) {
    note(tally, SEPARATOR, line);
}

void warnings_tell(const WarningTally *tally) {
    for (int kind = 0; kind < TALLIED_KINDS; kind++) {
        size_t count = tally->counts[kind];
        char further[MOST_NAMED_LINES * NUMBER_BYTES] = "", *end = further;
        for (size_t i = 1; i < count && i < MOST_NAMED_LINES; i++)
            end += snprintf(end, NUMBER_BYTES + (i == 1 ? 8 : 0), "%s%zu", i == 1 ? ", then on " : ", ",
                            tally->lines[kind][i]);
        if (count)
            tell("warning: %zu translation%s %s, the first on line %zu%s%s%s", count, count == 1 ? "" : "s",
                 KINDS[kind].complaint, tally->lines[kind][0], further, count > MOST_NAMED_LINES ? " and more" : "",
                 KINDS[kind].advice);
    }
}
