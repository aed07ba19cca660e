// Raw text in, a run folder with a translation model out.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_H
#define CLSEQ_SEQ2SEQ_TRAINING_H

#include "seq2seq/training/request.h"

MUST_CHECK Status seq2seq_train(Ops *ops, const TrainingRequest *request, Observer *observer);

#endif
