// Makes new rows from the start of one pair and the end of another, joined at a letter that sounds the same in both.
// Each letter is then seen in more words, which teaches that its sound depends on what stands near it.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_SPLICER_H
#define CLSEQ_SEQ2SEQ_TRAINING_SPLICER_H

#include "base/random.h"
#include "seq2seq/network/pass.h"

// Where a letter, and what it stands for, start in a row.
typedef struct {
    int row, source, target;
    int unit; // the same for joints that fit each other
} Joint;

// All zeros is empty.
typedef struct {
    Joint *joints, *by_unit;          // the same joints, in the order of their rows and of their units
    size_t *row_starts, *unit_starts; // [rows + 1], [units + 1]
    int longest_source, longest_target;
} Splicer;

// Free the splicer even if this fails.
MUST_CHECK Status splicer_learn(Splicer *splicer, const Example *examples, size_t count, int vocabulary);
void splicer_free(Splicer *splicer);

// The row with the end of another, or the row itself where none is found. Each side is within a token of the row's
// length and no longer than the corpus's longest, and `room` must hold one of each.
Example splicer_draw(const Splicer *splicer, const Example *examples, int row, Random *random, int32_t *room);

#endif
