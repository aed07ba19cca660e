// Knows the words that people put at the head of a column.
#ifndef CLSEQ_IO_TABLE_LABELS_H
#define CLSEQ_IO_TABLE_LABELS_H

#include "io/table/row.h"

typedef enum { LABEL_NONE, LABEL_SOURCE, LABEL_TARGET, LABEL_ID, LABEL_OTHER } Label;

Label label_of(const char *cell);
// True if the row reads as column names, and not as a word and its translation.
bool row_is_labels(const Row *row);
// True if the row names a column of classes and one of texts, as "language, sentence" does. Gives their numbers from 0.
bool row_names_examples(const Row *row, size_t *class_column, size_t *text_column);

#endif
