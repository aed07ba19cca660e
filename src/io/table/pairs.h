// Streams (source, target) pairs from two aligned files or from one table.
#ifndef CLSEQ_IO_TABLE_PAIRS_H
#define CLSEQ_IO_TABLE_PAIRS_H

#include "io/text/lines.h"

typedef enum { CHOICE_AUTO, CHOICE_YES, CHOICE_NO } Choice;
// Indexed by Choice, and ended by NULL.
extern const char *const CHOICE_NAMES[];

// All zeros detects everything.
typedef struct {
    const char *columns;   // --columns: "2,1", "1+3,2" or names from the header; NULL is the first two in use
    const char *separator; // --separator: tab, comma, semicolon, pipe, space or one character; NULL detects it
    Choice header;         // --header
    Choice quotes;         // --quotes: whether double quotes enclose fields, or are text
    bool source_only;      // for translating: one column is enough, and every target is ""
    bool labelled;         // for classifying: the source is a label, and the target its text
    bool numeric;          // for io/formats/vectors.h: a row is numbers, not a pair
} TableOptions;

// Either `table`, or both `source` and `target`. The strings need only last for the call that takes them.
typedef struct {
    const char *source, *target, *table; // paths, as for lines_open
    TextOptions text;
    TableOptions layout;
} PairFiles;

// Both sides have the form of a Line, and either may be blank. The exception is a column joined with "+": each of its
// tags follows a tab, as in "sing\tV\tPST", and the tokenisers make one token of it.
typedef struct {
    const char *source, *target; // last until the next call on the reader; NULL at the end of the input
    size_t source_size, target_size;
    size_t line; // where the pair starts, from 1
} Pair;

typedef struct PairReader PairReader;

// Reads the start of a table to work out its layout.
MUST_CHECK Status pairs_open(const PairFiles *files, PairReader **reader);
// Skips the empty rows of a table, and blank lines at the very end of aligned files. It is an error if aligned files
// differ in length, or (unless `source_only`) if the input ends without one pair that has text on both sides.
MUST_CHECK Status pairs_next(PairReader *reader, Pair *pair);
// True if the next pair, the end or an error has begun to arrive. Always true of regular files.
bool pairs_ready(PairReader *reader);
// Hands over, one at a time, what was assumed or ignored, for the user to see; NULL when there is no more. Ask after
// opening and again at the end. A note names its file, and lasts until the next call on the reader.
const char *pairs_take_note(PairReader *reader);
// For messages: the table, or the source file.
const char *pairs_name(const PairReader *reader);
// True if `path` is a regular file being read, under whatever name.
bool pairs_come_from(const PairReader *reader, const char *path);
void pairs_close(PairReader *reader);

#endif
