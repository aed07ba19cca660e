// Splits the lines of a table into cells.
#ifndef CLSEQ_IO_TABLE_ROW_H
#define CLSEQ_IO_TABLE_ROW_H

#include "io/text/line_list.h"
#include "io/text/text_buffer.h"

#include <stdbool.h>

enum { ROW_LINE_LIMIT = 1000 }; // how many lines the quoted cells of one row may span

typedef struct {
    char separator[8]; // " " splits once, at the first run of blanks; "" never splits
    bool quoted;       // double quotes enclose cells
    bool numeric;      // " " splits at every run of blanks, and a row may stand in the brackets of a list
} Dialect;

typedef enum {
    ROW_COMPLETE,
    ROW_UNCLOSED,  // the lines ran out inside quotes
    ROW_MALFORMED, // text follows a closing quote, or the quote stays open too long
} RowState;

// All zeros is ready for use, and a row can be parsed into again.
typedef struct {
    RowState state;
    LineList cells;        // without blanks at either end; a line break inside quotes is a space
    size_t lines;          // how many it takes; 1 unless it is complete
    size_t filled, extent; // how many cells have text, and the number (from 1) of the last that has
    bool has_quoted_cell, has_stray_quote;
    TextBuffer cell;    // scratch
    LineList rewritten; // scratch
} Row;

enum { SAMPLED_ROWS = 64 };

// A table's first rows that are not empty. All zeros is empty.
typedef struct {
    Row rows[SAMPLED_ROWS];
    size_t lines[SAMPLED_ROWS]; // where each starts
    size_t count;
} RowSample;

// The fences round a table copied from Markdown count as blank.
bool row_line_is_blank(const char *line);
// Parses the row that starts at line `first`, which must exist.
MUST_CHECK Status row_parse(Row *row, const LineList *lines, size_t first, Dialect dialect);
// "" beyond the end of the row.
const char *row_cell(const Row *row, size_t column);
// How many bytes of a cell a message shows.
int cell_shown_size(const char *cell);
void row_free(Row *row);

#endif
