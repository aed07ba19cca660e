// The changes to a tuning that are worth a try, the likeliest gains first.
#ifndef CLSEQ_JOBS_TUNE_MOVES_H
#define CLSEQ_JOBS_TUNE_MOVES_H

#include "device/tuning.h"

int move_count(void);
// Makes move `index`. False, and `tuning` is then of no use, if that has no effect in this mode or the device cannot
// run the result.
bool move_apply(int index, const DeviceInfo *info, TuningMode mode, Tuning *tuning);

#endif
