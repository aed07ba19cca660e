// Which columns of a table make each side of a pair.
#ifndef CLSEQ_IO_TABLE_COLUMNS_H
#define CLSEQ_IO_TABLE_COLUMNS_H

#include "io/table/row.h"

enum { MOST_JOINED = 8 };

// The first column is the text, and the others are its tags. Numbered from 0.
typedef struct {
    size_t count, numbers[MOST_JOINED];
} ColumnSet;

typedef struct {
    ColumnSet source, target; // the target's may be empty
} Columns;

// True if a value of --columns has anything but numbers in it.
bool columns_are_named(const char *choice);
// Splits a value of --columns into its names or numbers. `columns` then holds indices into `names`.
MUST_CHECK Status columns_split(const char *choice, LineList *names, Columns *columns);
// Parses a value of --columns. Names come from `header`, which may be NULL.
MUST_CHECK Status columns_parse(const char *choice, const Row *header, Columns *columns);
bool columns_include(const Columns *columns, size_t column);
// The number (from 1) of the last column in use.
size_t columns_extent(const Columns *columns);

// What parts tags. The first reading knows only the semicolon, comma, pipe and space of ASCII.
typedef enum { GAPS_ANY_SCRIPT, GAPS_ASCII } TagGaps;

// Appends each tag of a cell such as "V;PST", after a tab.
MUST_CHECK Status tags_append(const char *cell, TagGaps gaps, TextBuffer *text);
// Replaces the content of `text` with one side of a Pair, taken from cells in the form of Lines.
MUST_CHECK Status columns_join(const ColumnSet *set, const LineList *cells, TagGaps gaps, TextBuffer *text);

#endif
