// Knows the words that people put at the head of a column.
#ifndef CLSEQ_IO_LABELS_H
#define CLSEQ_IO_LABELS_H

#include "io/row.h"

typedef enum { LABEL_NONE, LABEL_SOURCE, LABEL_TARGET, LABEL_ID, LABEL_OTHER } Label;

Label label_of(const char *cell);
// True if the row reads as column names, and not as a word and its translation.
bool row_is_labels(const Row *row);

#endif
