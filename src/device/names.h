// What people call a device, and whether what they typed means it.
#ifndef CLSEQ_DEVICE_NAMES_H
#define CLSEQ_DEVICE_NAMES_H

#include "device/catalog.h"

// Sets `name` from `reported_name`. `board` is the name that AMD's driver gives the card, or empty.
void name_device(DeviceInfo *info, const char *board);
// How much of `reported_name` outlasts an update of the system's kernel.
size_t name_lasting_length(const DeviceInfo *info);

// Regardless of case.
bool name_contains(const char *name, const char *part);
// `wanted` is part of the reported name or vendor, or each of its words begins a word of the name, maker or kind.
// Those words may be run together: "rx7900", "amd 7900" and "arc a770" all find their card.
bool name_means(const char *wanted, const DeviceInfo *info);

#endif
