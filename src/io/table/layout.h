// Works out where a table's data starts, and which columns to read, from its first lines.
#ifndef CLSEQ_IO_TABLE_LAYOUT_H
#define CLSEQ_IO_TABLE_LAYOUT_H

#include "io/table/columns.h"
#include "io/table/number_columns.h"
#include "io/table/options.h"

// Lines are indices into the list.
typedef struct {
    bool has_title, has_header;
    size_t title_line, header_line, data_line;
    NumberColumns numbers; // of a numeric table. The rest is of a table of text
    size_t width;          // the cells of a full row
    size_t extent;         // the number of the last column that has text
    Columns columns;
    bool by_languages; // TableOptions.languages chose them
} Layout;

// Reads `lines` from `first` on. Errors name no file. Free `numbers.used` even if this fails.
MUST_CHECK Status layout_detect(const LineList *lines, size_t first, Dialect dialect, const TableOptions *options,
                                Layout *layout);

#endif
