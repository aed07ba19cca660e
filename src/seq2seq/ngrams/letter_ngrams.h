// A second opinion on a word's translations: an n-gram model of letters together with the tokens that they stand for.
#ifndef CLSEQ_SEQ2SEQ_NGRAMS_LETTER_NGRAMS_H
#define CLSEQ_SEQ2SEQ_NGRAMS_LETTER_NGRAMS_H

#include "io/text/string_table.h"
#include "io/tokenizer/id_list.h"
#include "seq2seq/ngrams/kneser_ney.h"
#include "seq2seq/text/sentence.h"
#include "store/archive.h"

enum {
    UNIT_IDS = 4,         // a unit is a letter with the 0 to 3 target tokens that it stands for
    LONGEST_ALIGNED = 64, // tokens on a side, with TOKEN_EOS
};

// All zeros is empty.
typedef struct {
    IdList units;        // [units, UNIT_IDS], filled up with TOKEN_PAD. That of ROW_BOUNDARY has nothing else
    IdList rows;         // the unit of each letter, with ROW_BOUNDARY before and after each row
    StringTable numbers; // of the units
    KneserNey model;     // of the rows
} LetterNgrams;

// `starts` is [source.length]: where each letter's tokens begin in the target, and then where its TOKEN_EOS is.
MUST_CHECK Status letter_ngrams_add_row(LetterNgrams *ngrams, Sentence source, Sentence target, const int *starts);
// After the last row, of which there must be one.
MUST_CHECK Status letter_ngrams_finish(LetterNgrams *ngrams);
void letter_ngrams_free(LetterNgrams *ngrams);
size_t letter_ngrams_count_rows(const LetterNgrams *ngrams);

// Of the likeliest alignment. It is -infinity for a pair that is too long, or that no units spell.
float letter_ngrams_logprob(const LetterNgrams *ngrams, Sentence source, Sentence target);
// Replaces those of a source's targets by how far each is below the highest, up to a limit.
void logprobs_to_doubts(float *values, int count);

enum { NGRAM_TENSORS = 2 };
// Gives the number of tensors, which borrow from the n-grams.
size_t letter_ngrams_attach(const LetterNgrams *ngrams, StoredTensor tensors[NGRAM_TENSORS]);
bool letter_ngrams_are_in(const Archive *archive);
// Free them even if this fails.
MUST_CHECK Status letter_ngrams_from_archive(const Archive *archive, int vocabulary, LetterNgrams *ngrams);

#endif
