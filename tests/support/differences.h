// The slope of a loss, by finite differences.
#ifndef CLSEQ_TESTS_SUPPORT_DIFFERENCES_H
#define CLSEQ_TESTS_SUPPORT_DIFFERENCES_H

// The loss, computed in fp32, with some weights moved by `offset`.
typedef double LossAt(void *context, float offset);

// One estimate of the slope at offset 0, from the losses alone: it cannot lean towards the gradient under test.
double measure_slope(LossAt *loss_at, void *context);

#endif
