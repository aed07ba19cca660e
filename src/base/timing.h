// One line of a profile.
#ifndef CLSEQ_BASE_TIMING_H
#define CLSEQ_BASE_TIMING_H

#include <stddef.h>

typedef struct {
    const char *operation, *kernel; // static strings
    size_t launches;
    double seconds; // on the device
} Timing;

#endif
