// Where a number stands. A corpus that copies most numbers may still turn those of one setting into something else, as
// the 12 of 12月 becomes December, and the 5 of "5 PM" becomes 17.
#ifndef CLSEQ_SEQ2SEQ_TEXT_NUMBER_SETTINGS_H
#define CLSEQ_SEQ2SEQ_TEXT_NUMBER_SETTINGS_H

#include "seq2seq/text/characters.h"
#include "seq2seq/text/habits.h"

// Hashes of the number's shape: with the word before it, with the word after it, and alone if it ends in a unit of
// letters. Model files hold these.
typedef struct {
    uint32_t hashes[3];
    int count;
} NumberSettings;

// Of a number that stands at that place, or would. None for a long one.
NumberSettings number_settings(const char *line, Range place, const char *number, size_t size);

// How often training did something else than copy such a number there.
typedef enum { CONVERSION_RARE, CONVERSION_USUAL, CONVERSION_ROUTINE } Conversion;

Conversion number_conversion(const Habits *habits, const char *line, Range place, const char *number, size_t size);

#endif
