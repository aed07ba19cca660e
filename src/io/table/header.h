// Finds the header, or a title, among a table's first rows.
#ifndef CLSEQ_IO_TABLE_HEADER_H
#define CLSEQ_IO_TABLE_HEADER_H

#include "io/table/layout.h"

// True if a row that could be the header has all the names in `columns`.
bool header_can_name(const RowSample *sample, const TableOptions *options, const char *columns);
// Sets where the title, the header and the data start, given the layout's width and its columns of numbers. Returns the
// header, or NULL.
const Row *header_detect(const RowSample *sample, const TableOptions *options, Layout *layout);

#endif
