#include "train/forecast.h"

#include "base/memory.h"
#include "train/checkpoint.h"

#include <math.h>

enum { SMALLER_MODEL_FROM_HOURS = 4 };

Costs costs_from_step(const Task *task, const Schedule *schedule, double step_seconds) {
    double batch = (double)task->examples / schedule_steps_per_epoch(schedule, task->examples);
    return (Costs){.step = step_seconds, .validation = step_seconds * task->validation_work / batch};
}

double forecast_seconds(const Task *task, const Schedule *schedule, int first_step, Costs costs) {
    double steps = schedule_steps(schedule, task->examples) - first_step;
    double validations = ceil(steps / schedule->valid_every) + (task->origin && first_step == 0);
    double seconds = steps * costs.step + validations * (costs.validation + costs.model_save);
    double saves = floor(schedule->save_every == UNSET ? seconds / SAVE_SECONDS : steps / schedule->save_every) + 1;
    return seconds + saves * CHECKPOINT_ARRAYS * costs.model_save;
}

void forecast_warn(const Task *task, const Run *run, bool resumed, int step, double seconds) {
    int left = schedule_steps(&run->schedule, task->examples) - step;
    double hours = seconds / LONG_RUN_SECONDS, shown = hours < 48 ? hours : hours / 24;
    observer_note(run->observer, "warning: at this device's pace, %d steps will take about %.*f %s", left, shown < 10,
                  shown, hours < 48 ? "hours" : "days");
    if (resumed) {
        observer_note(run->observer, "to end in about an hour, resume without --minutes, and with: --max-steps %d",
                      step + max_int(1, (int)(left / hours)));
        return;
    }
    observer_note(run->observer, "to end in about an hour, start again in another --out with: --minutes 60");
    if (task->smaller_model && hours >= SMALLER_MODEL_FROM_HOURS)
        observer_note(run->observer, "or, for a smaller model that sees more of the data in that time: --minutes 60 %s",
                      task->smaller_model);
}
