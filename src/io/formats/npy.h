// NumPy's .npy format, for arrays of floats with one or two dimensions.
#ifndef CLSEQ_IO_FORMATS_NPY_H
#define CLSEQ_IO_FORMATS_NPY_H

#include "io/formats/vectors.h"

// Gives at least one row. The values may be infinite or NaN. Free them even if this fails.
MUST_CHECK Status npy_read(const char *path, Vectors *vectors);

#endif
