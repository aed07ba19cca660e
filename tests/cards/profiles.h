// What real graphics cards and their drivers say of themselves.
#ifndef CLSEQ_TESTS_CARDS_PROFILES_H
#define CLSEQ_TESTS_CARDS_PROFILES_H

#include <stddef.h>

typedef struct {
    const char *name, *vendor;
} HostCpu;

typedef struct {
    const char *key; // in $CLSEQ_CARDS
    const char *platform, *platform_version, *name, *vendor, *version, *driver;
    const char *board;     // NULL outside AMD's own driver
    const char *extension; // the one that CLBlast looks for, or ""
    unsigned vendor_id, units, clock_mhz;
    unsigned capability; // 61 for sm_61; 0 outside NVIDIA's driver
    size_t memory_bytes, buffer_limit_bytes, local_bytes, group_limit;
    const HostCpu *cpu; // shown beside it
} CardProfile;

enum { CARD_PROFILES = 6 };
extern const CardProfile card_profiles[CARD_PROFILES];

#endif
