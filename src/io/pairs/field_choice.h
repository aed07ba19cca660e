// Which fields of an entry make a pair: those that --columns names, or those that the first entry suggests.
#ifndef CLSEQ_IO_PAIRS_FIELD_CHOICE_H
#define CLSEQ_IO_PAIRS_FIELD_CHOICE_H

#include "io/pairs/entry.h"
#include "io/table/columns.h"

// Set the first two, and leave the rest zero.
typedef struct {
    FieldKind kind;
    bool source_only;
    bool given;     // by --columns
    bool on_trial;  // they are TableOptions.languages, which the first entry may overrule
    LineList names; // empty until they are chosen
    Columns sides;  // as indices into `names`
} FieldChoice;

// Errors name no file.
MUST_CHECK Status field_choice_parse(FieldChoice *choice, const char *columns);
// Gives indices into the entry, and SIZE_MAX for a field that it lacks. Errors name no file.
MUST_CHECK Status field_choice_apply(FieldChoice *choice, const Entry *entry, Columns *columns);
// Of a key, the part after its last dot.
const char *field_short_name(const FieldChoice *choice, const Entry *entry, size_t field);
void field_choice_release(FieldChoice *choice);

#endif
