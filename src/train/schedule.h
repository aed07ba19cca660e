// The settings that every training run has, and the learning rate that follows from them.
#ifndef CLSEQ_TRAIN_SCHEDULE_H
#define CLSEQ_TRAIN_SCHEDULE_H

#include "store/settings.h"
#include "train/progress.h"

#include <stdint.h>

// Any field may be UNSET until schedule_complete. After it only `save_every`, `sync_every`, `minutes` and one of the
// two lengths may be.
typedef struct {
    int batch;             // examples in an update
    int epochs, max_steps; // the run ends at whichever comes first
    int warmup, valid_every;
    int patience;   // validations without progress before the run stops; 0 never stops it
    int save_every; // steps between checkpoints; UNSET saves by the clock
    int sync_every; // steps that ranks take alone before they average their weights; up to 1, they sum each gradient
    double rate, weight_decay, clip, average;
    int64_t seed;
    double minutes; // if above 0, shortens the run before its first update, and is then unset: it is never saved
} Schedule;

enum { SAVE_SECONDS = 120 }; // between checkpoints, without `save_every`

extern const Setting SCHEDULE_SETTINGS[];

// As settings_inherit, except that a length given in epochs or steps replaces the saved length in both.
MUST_CHECK Status schedule_inherit(Schedule *schedule, const json_t *saved);
// For a run that is resumed, before it inherits. The command that started it may be repeated, whose `minutes` have
// since replaced its length. So with those, all three are unset.
MUST_CHECK Status schedule_drop_minutes(Schedule *schedule, Observer *observer);
// Unsets `minutes`, and makes `steps` the length unless that is UNSET.
void schedule_set_length(Schedule *schedule, int steps);
// Fills in what follows from the numbers of training and validation examples. The model has chosen the batch, rate,
// weight decay and average, and a length.
void schedule_complete(Schedule *schedule, int examples, int validation_examples);

// Each use of the seed has a stream of its own.
enum { STREAM_WEIGHTS, STREAM_BATCHES, STREAM_DROPOUT };

// Before schedule_complete too.
uint64_t schedule_key(const Schedule *schedule, int stream);

int schedule_steps_per_epoch(const Schedule *schedule, int examples);
int schedule_steps(const Schedule *schedule, int examples);
// A linear rise over the warm-up, then a linear fall to 2% at the end. `step` counts from 0.
float schedule_rate(const Schedule *schedule, int step, int steps);

#endif
