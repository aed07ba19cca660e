// The best translations of a segment so far.
#ifndef CLSEQ_SEQ2SEQ_TEXT_SHORTLIST_H
#define CLSEQ_SEQ2SEQ_TEXT_SHORTLIST_H

#include "seq2seq/text/rendition.h"

typedef struct {
    Rendition rendition;
    size_t sentence; // that the model read
    IdList target;
    double logprob, penalty, score;
    bool cut_short;
} Candidate;

void candidate_free(Candidate *candidate);

// Distinct texts, with the fewest repairs first and then by score. All zeros is empty.
typedef struct {
    Candidate *items; // [most]
    size_t count, most;
    bool sampled; // it keeps all, in the order that they come
} Shortlist;

// Does nothing to a list that is open.
MUST_CHECK Status shortlist_open(Shortlist *list, size_t most, bool sampled);
// True if no candidate of this score or lower could enter.
bool shortlist_is_settled(const Shortlist *list, double score);
// Takes over the candidate.
void shortlist_add(Shortlist *list, Candidate *candidate);
// Ranks go by score, so this drops those that have a higher one than a candidate with fewer repairs.
void shortlist_rank(Shortlist *list);
void shortlist_free(Shortlist *list);

#endif
