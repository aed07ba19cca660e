// Works out from its first lines how a table of numbers is written, and reads its rows accordingly.
#ifndef CLSEQ_IO_TABLE_VECTOR_LAYOUT_H
#define CLSEQ_IO_TABLE_VECTOR_LAYOUT_H

#include "io/table/pairs.h"
#include "io/table/row.h"

enum { WIDEST_VECTOR = 1 << 16 };

// All zeros is ready for detection. Errors name no file.
typedef struct {
    Dialect dialect; // a space stands for any run of blanks
    char decimal_mark;
    size_t data_line; // an index into the lines
    bool has_header;  // or a title
    size_t extent;    // the cells of a row, up to the last that has text
    size_t *used;     // the columns that make a vector, from 0
    size_t used_count;
    size_t first_unused; // the number (from 1) of the first column that is ignored, or 0
    LineList rewritten;  // scratch
    TextBuffer line;     // scratch
} VectorLayout;

MUST_CHECK Status vector_layout_detect(const LineList *lines, const TableOptions *options, VectorLayout *layout);
// As row_parse.
MUST_CHECK Status vector_layout_split(VectorLayout *layout, const LineList *lines, size_t first, Row *row);
// Fills `used_count` values.
MUST_CHECK Status vector_layout_parse(const VectorLayout *layout, const Row *row, float *values);
// Takes over `text`, which is NULL if memory ran out.
MUST_CHECK Status vector_note_add(LineList *notes, char *text);
// Adds what was assumed to `notes`.
MUST_CHECK Status vector_layout_describe(const VectorLayout *layout, const TableOptions *options, const char *name,
                                         LineList *notes);
void vector_layout_free(VectorLayout *layout);

#endif
