// A line's translation, and what its reader should be told of it.
#ifndef CLSEQ_SEQ2SEQ_TEXT_TRANSLATION_H
#define CLSEQ_SEQ2SEQ_TEXT_TRANSLATION_H

#include "io/tokenizer/id_list.h"

#include <stdbool.h>

// The values are those of clseq_warning_kind.
typedef enum {
    WARNING_LOST = 1,    // a span, or the whole sentence
    WARNING_CAPPED = 2,  // the translation reached the cap on its length
    WARNING_SEVERED = 4, // a sentence was translated in parts
    WARNING_LOOP = 8,
    WARNING_UNKNOWN = 16,
    WARNING_UNSEEN = 32,   // a character, a tag or an order of tags
    WARNING_UNTAGGED = 64, // the model needs tags
} WarningKind;

enum { MOST_WARNINGS = 32 }; // any more only add their kind

// All zeros is empty.
typedef struct {
    char **messages; // distinct
    size_t count, capacity;
    unsigned kinds;
} Warnings;

MUST_CHECK Status warnings_add(Warnings *warnings, WarningKind kind, const char *format, ...) PRINTF_LIKE(3, 4);
// How much of a text a warning quotes.
size_t quoted_size(const char *text, size_t size);
// "'SPAN' COMPLAINT", of kind WARNING_LOST. A long span is shortened.
MUST_CHECK Status warnings_add_span(Warnings *warnings, const char *span, size_t size, const char *complaint);
MUST_CHECK Status warnings_append(Warnings *warnings, const Warnings *more);
void warnings_free(Warnings *warnings);

typedef struct {
    char *text; // NULL where a line has fewer translations than were asked for; it always has one
    double logprob, penalty;
    bool cut_short;        // by the cap on its length
    IdList source, target; // what the model read and wrote: each segment ends in EOS, and stand-ins are as it saw them
    IdList alignment;      // if asked for: the source word of each word of the text, or -1
    Warnings warnings;
} Translation;

MUST_CHECK Status ids_append(IdList *list, const int32_t *ids, size_t count);
void translations_free(Translation *translations, size_t count);

#endif
