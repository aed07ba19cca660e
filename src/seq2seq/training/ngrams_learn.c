#include "seq2seq/training/ngrams_learn.h"

#include "seq2seq/training/letter_aligner.h"

enum { MOST_ROWS = 250000 }; // each time that the model is loaded, they are counted again

static Status add_rows(LetterNgrams *ngrams, const LetterAligner *aligner, const Example *examples, size_t count) {
    size_t taken = count < MOST_ROWS ? count : MOST_ROWS;
    for (size_t row = 0; row < taken; row++) {
        Example example = examples[(uint64_t)row * count / taken];
        AlignedLetter letters[LONGEST_ALIGNED];
        if (!letter_aligner_align(aligner, example, letters))
            continue;
        int starts[LONGEST_ALIGNED];
        for (int i = 0; i < example.source.length; i++)
            starts[i] = i + 1 < example.source.length ? letters[i].target_start : example.target.length - 1;
        TRY(letter_ngrams_add_row(ngrams, example.source, example.target, starts));
    }
    return ngrams->rows.count ? letter_ngrams_finish(ngrams) : OK;
}

Status letter_ngrams_learn(LetterNgrams *ngrams, const Example *examples, size_t count, int vocabulary) {
    LetterAligner aligner = {0};
    Status status = letter_aligner_learn(&aligner, examples, count, vocabulary);
    if (!status)
        status = add_rows(ngrams, &aligner, examples, count);
    letter_aligner_free(&aligner);
    return status;
}
