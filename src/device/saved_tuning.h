// What `clseq tune` found, in a file of the cache folder for each device, driver and mode.
#ifndef CLSEQ_DEVICE_SAVED_TUNING_H
#define CLSEQ_DEVICE_SAVED_TUNING_H

#include "device/tuning.h"

// For the caller to free. NULL if the user has no cache folder.
char *tuning_path(const DeviceInfo *info, TuningMode mode);
// Applies the file, if there is one, to the built-in `tuning`. A damaged file is an error that changes nothing.
MUST_CHECK Status tuning_load(const DeviceInfo *info, TuningMode mode, Tuning *tuning, bool *found);
// Keeps only what differs from the built-in tuning, so that the rest follows later versions.
MUST_CHECK Status tuning_save(const DeviceInfo *info, TuningMode mode, const Tuning *tuning);
MUST_CHECK Status tuning_forget(const DeviceInfo *info, TuningMode mode, bool *found);

#endif
