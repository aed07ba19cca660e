// The size of a model and of its run, by the size of the corpus. docs/quality.md says where the tables come from.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_SCALES_H
#define CLSEQ_SEQ2SEQ_TRAINING_SCALES_H

#include <stddef.h>

typedef struct {
    double size; // of the corpus, in its table's unit
    int layers, width, batch;
    double subwords; // beyond the alphabet
    double steps, dropout, consistency;
    double rate;      // up to a width of 512
    int feed_forward; // of blocks
    int batch_tokens; // if above 0, in place of `batch`
} Scale;

// The tokens are those of both sides.
Scale scale_of_stack(double tokens);
Scale scale_of_blocks(double tokens);
Scale scale_of_word_blocks(size_t rows);

// Rounds so that a step of 0.05 gives numbers that print as such.
double in_steps_of(double step, double value);

#endif
