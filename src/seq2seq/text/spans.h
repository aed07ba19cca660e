// The parts of a line that must reach its translation unchanged.
#ifndef CLSEQ_SEQ2SEQ_TEXT_SPANS_H
#define CLSEQ_SEQ2SEQ_TEXT_SPANS_H

#include "seq2seq/text/language.h"
#include "seq2seq/text/number_settings.h"

typedef enum {
    // Slots stand for words. The model is shown a stand-in for each.
    SPAN_PLACEHOLDER, // %s, {0}, ${name}, <ph1/>
    SPAN_NUMBER,      // with its sign and unit
    SPAN_CODE,        // an address, a path, an identifier; a list of slots
    SPAN_NAME,
    SPAN_TERM, // of a glossary
    // Marks take no room. The model is shown none, and attention says where they go.
    SPAN_OPEN,
    SPAN_CLOSE,
    SPAN_POINT, // an empty tag, an entity, an emoji, a symbol that the model does not know
} SpanKind;

typedef struct {
    Range range;
    SpanKind kind;
    bool ordered;          // a placeholder that takes its argument by its place among the others
    bool counts;           // a placeholder for a number
    bool untyped;          // a placeholder that may be for one
    bool known;            // a number or term that the model learned, and is shown at first
    bool may_change;       // a number that the model learned to write in its own way
    Conversion conversion; // of such a number, which may then become another, or go
    ptrdiff_t pair;        // of SPAN_OPEN and SPAN_CLOSE: how many spans away the other is, or 0 if there is none
    const char *text;      // of a term: its translation
} Span;

// All zeros is empty.
typedef struct {
    Span *items; // in order, without overlaps
    size_t count, capacity;
} Spans;

static inline bool span_is_mark(const Span *span) {
    return span->kind >= SPAN_OPEN;
}

MUST_CHECK Status spans_add(Spans *spans, Span span);
// Appends those that their form alone gives away: all but names and terms.
MUST_CHECK Status spans_find(Language *language, const char *line, Spans *spans);
// Sets `pair` in a run of spans.
void spans_pair(const char *line, Span *spans, size_t count);

// Each of these gives the span that begins at `at`. Its range is empty if there is none.
Span placeholder_at(const char *line, size_t at);
Span markup_at(const char *line, size_t at);

#endif
