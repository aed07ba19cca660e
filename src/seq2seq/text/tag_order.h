// The order in which a word list gave its tags. A model reads them as a sequence, so another order misleads it.
#ifndef CLSEQ_SEQ2SEQ_TEXT_TAG_ORDER_H
#define CLSEQ_SEQ2SEQ_TEXT_TAG_ORDER_H

#include "base/file.h"
#include "seq2seq/text/habits.h"

// Adds to the pairs that the habits have. It leaves none if the tags keep to no one order.
MUST_CHECK Status tag_order_learn(Habits *habits, const LineList *sources);
// Finds two tags that training had only the other way round, as they stand in `tags`: each after a tab.
bool tag_order_is_broken(const Habits *habits, const char *tags, Bytes *first, Bytes *second);

#endif
