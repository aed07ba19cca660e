// What every command that trains shares: its flags, the device, signals, the progress line and the last words.
// Such a command sets Command.collective; cli/commands/train.c is an example.
#ifndef CLSEQ_CLI_TRAINING_H
#define CLSEQ_CLI_TRAINING_H

#include "cli/console.h"
#include "cli/workspace.h"
#include "train/run.h"

typedef struct {
    RunRequest request;
    Schedule schedule;
    clseq_device_options device;
} TrainingFlags;

extern const Option RUN_OPTIONS[];

// The last entries of Command.groups, for a TrainingFlags at that offset in the arguments.
// clang-format off
#define TRAINING_GROUPS(at)                                                                                            \
    {"Run", RUN_OPTIONS, .offset = (at) + offsetof(TrainingFlags, request)},                                           \
    {"Training", .settings.table = SCHEDULE_SETTINGS, .offset = (at) + offsetof(TrainingFlags, schedule)},             \
    DEVICE_GROUP((at) + offsetof(TrainingFlags, device))
// clang-format on

// For Command.init.
void training_flags_init(TrainingFlags *flags);

typedef struct {
    Status (*train)(Run *run, void *arguments); // see train/run.h; the run is closed afterwards
    void *arguments;
    const char *unit; // of the speed on the progress line: "tokens"
    const char *use;  // the command that takes the model: "translate"
} TrainingCommand;

MUST_CHECK Status training_run(const TrainingFlags *flags, TrainingCommand command, Console *console);

#endif
