// A line cut into the words or characters that a metric counts.
#ifndef CLSEQ_SEQ2SEQ_METRICS_UNITS_H
#define CLSEQ_SEQ2SEQ_METRICS_UNITS_H

#include "seq2seq/metrics/metrics.h"

// Units i to j - 1 are the bytes from starts[i] up to starts[j]. A word ends in one space, and there is no other white
// space, so equal n-grams are equal bytes. Start from (Units){0}; each split reuses the memory.
typedef struct {
    char *bytes;
    size_t *starts; // [count + 1]
    size_t count;
    size_t bytes_capacity, starts_capacity;
} Units;

MUST_CHECK Status units_split(Units *units, const char *line, BleuTokenize tokenize);
void units_release(Units *units);

#endif
