// IDX, the format of MNIST: an array of big-endian numbers of any rank, plain or gzip.
#ifndef CLSEQ_IO_FORMATS_IDX_H
#define CLSEQ_IO_FORMATS_IDX_H

#include "base/file.h"

#include <stdbool.h>

enum { IDX_MAX_RANK = 4 };
#define IDX_LIMIT ((size_t)16 << 30) // bytes of values

// All zeros is empty.
typedef struct {
    int rank, shape[IDX_MAX_RANK]; // the sides past the rank are 1; only the first may be 0
    int type;                      // as the header codes it
    Bytes values;
    char *file;
} Idx;

// "-" is standard input. The values are finite as floats. Free the array even if this fails.
MUST_CHECK Status idx_read(const char *path, Idx *idx);
void idx_free(Idx *idx);

// Converts `count` values, from the `first` in the whole array on.
void idx_values(const Idx *idx, size_t first, size_t count, float *values);

#endif
