// The devices that take part in a comparison.
#ifndef CLSEQ_JOBS_COMPARE_CONTENDERS_H
#define CLSEQ_JOBS_COMPARE_CONTENDERS_H

#include "report/comparison.h"

// As --platform and --device. With no devices it means all, or all of the platform.
typedef struct {
    const char *platform;
    const char *const *devices;
    size_t count;
} DeviceChoice;

typedef struct {
    char selector[24]; // for --device
    char name[224];
} Contender;

typedef struct {
    Contender list[MOST_CONTENDERS]; // the reference, then each other device once
    size_t count;
    char advice[512]; // as in Catalog
} Contenders;

// A device that cannot serve is chosen too, so that its run says why.
MUST_CHECK Status contenders_choose(DeviceChoice choice, Contenders *contenders);

#endif
