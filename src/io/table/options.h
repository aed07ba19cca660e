// What the user or the caller says of a table.
#ifndef CLSEQ_IO_TABLE_OPTIONS_H
#define CLSEQ_IO_TABLE_OPTIONS_H

#include "io/text/lines.h"

typedef enum { CHOICE_AUTO, CHOICE_YES, CHOICE_NO } Choice;
// Indexed by Choice, and ended by NULL.
extern const char *const CHOICE_NAMES[];

// All zeros detects everything.
typedef struct {
    const char *columns;   // --columns: "2,1", "1+3,2" or names from the header; NULL is the first two in use
    const char *languages; // as in "en,de": stands for absent `columns` if the file has both names
    const char *separator; // --separator: tab, comma, semicolon, pipe, space or one character; NULL detects it
    Choice header;         // --header
    Choice quotes;         // --quotes: whether double quotes enclose fields, or are text
    bool source_only;      // for translating: one column is enough, and every target is ""
    bool labelled;         // for classifying: the source is a label, and the target its text
    bool numeric;          // for io/formats/vectors.h: a row is numbers, not a pair
    bool keeps_ignored;    // for judging: see Pair.ignored
    bool first_reading;    // --reading 1: the rules of clseq 0.1, by which its runs resume
} TableOptions;

#endif
