// Builds HTML and SVG in memory. Running out of memory sticks, and is reported when the markup is saved.
#ifndef CLSEQ_REPORT_MARKUP_H
#define CLSEQ_REPORT_MARKUP_H

#include "io/text/text_buffer.h"

#include <stdbool.h>

// All zeros is empty.
typedef struct {
    TextBuffer buffer;
    bool failed;
} Markup;

// Tags and numbers, in the C locale. A user's text must go through markup_text instead.
void markup_add(Markup *markup, const char *format, ...) PRINTF_LIKE(2, 3);
// Any bytes, as text for an element or a quoted attribute. Text wider than `most` columns ends in an ellipsis.
void markup_text(Markup *markup, const char *text, int most);
// The columns that markup_text would fill: two for an ideograph, one for most else.
int markup_columns(const char *text, int most);
// With commas between the thousands.
void markup_count(Markup *markup, long long count);

// Replaces the file by renaming, and frees the markup.
MUST_CHECK Status markup_save(Markup *markup, const char *path);

#endif
