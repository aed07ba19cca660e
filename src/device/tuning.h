// Which kernels and parameters a device uses. They never come from timing during a run, so runs repeat.
#ifndef CLSEQ_DEVICE_TUNING_H
#define CLSEQ_DEVICE_TUNING_H

#include "device/catalog.h"

enum { XGEMM_PARAMETERS = 16 };

typedef struct {
    int xgemm[XGEMM_PARAMETERS]; // CLBlast's, in the order of xgemm_names; all 0 for the library's own
    int indirect_from;           // CLBlast takes its indirect kernel from m n k = this cubed; 0 for the library's own
    int cpu_shapes;              // 1: work-groups of one item, with wide vectors
    int fused_step_limit;        // a recurrent step of up to this many sentences x units is one launch
    int wavefront_limit;         // one-way layers of up to this many sentences x units run as a wavefront

    // For bf16 alone.
    int local_kib;           // local memory that a tensor-core kernel may declare
    int persistent_groups;   // work-groups that surely run at once; 0 for no persistent kernels
    int persistent_tiles;    // tiles of 16 sentences that one of them may take in turn
    int persistent_patience; // looks for its neighbours' results, about a microsecond each, before it gives up
} Tuning;

extern const char *const xgemm_names[XGEMM_PARAMETERS];

// The built-in choices for a device, then those in $CLSEQ_TUNING. `portable` keeps a GPU's shapes on any device.
MUST_CHECK Status tuning_choose(const DeviceInfo *info, bool portable, Tuning *tuning);
// Applies "name=value" items, separated by commas or white space.
MUST_CHECK Status tuning_parse(const char *text, Tuning *tuning);

#endif
