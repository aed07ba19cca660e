// Streams pairs from one table. The calls mean what those of io/table/pairs.h do.
#ifndef CLSEQ_IO_TABLE_TABLE_H
#define CLSEQ_IO_TABLE_TABLE_H

#include "io/table/pairs.h"

typedef struct Table Table;

// `input` and `notes` are as for row_reader_start.
MUST_CHECK Status table_open(LineReader *input, const PairFiles *files, LineList *notes, Table **table);
MUST_CHECK Status table_next(Table *table, Pair *pair);
bool table_ready(Table *table);
void table_close(Table *table);

#endif
