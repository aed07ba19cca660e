// Rank 0 alone reads the input, so it may be a pipe, and other hosts need no copy. These hand it to the other ranks.
#ifndef CLSEQ_CLASSIC_SHARING_H
#define CLSEQ_CLASSIC_SHARING_H

#include "collective/ranks.h"
#include "io/formats/vectors.h"

// The others' lists are replaced.
MUST_CHECK Status share_lines(Ranks *ranks, LineList *lines);
// The others' vectors are empty on entry.
MUST_CHECK Status share_vectors(Ranks *ranks, Vectors *vectors);

#endif
