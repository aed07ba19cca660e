// Which kernels and parameters a device uses. They never come from timing during a run, so runs repeat.
#ifndef CLSEQ_DEVICE_TUNING_H
#define CLSEQ_DEVICE_TUNING_H

#include "device/xgemm.h"

typedef struct {
    int xgemm[XGEMM_PARAMETERS]; // CLBlast's, in the order of xgemm_names
    int indirect_from;           // CLBlast takes its indirect kernel from m n k = this cubed
    int cpu_shapes;              // 1: work-groups of one item, with wide vectors
    int fused_step_limit;        // a recurrent step of up to this many sentences x units is one launch
    int wavefront_limit;         // one-way layers of up to this many sentences x units run as a wavefront

    // For bf16 alone.
    int local_kib;           // local memory that a tensor-core kernel may declare
    int persistent_groups;   // work-groups that surely run at once; 0 for no persistent kernels
    int persistent_tiles;    // tiles of 16 sentences that one of them may take in turn
    int persistent_patience; // looks for its neighbours' results, about a microsecond each, before it gives up
} Tuning;

// A family of kernels. Each has tunings of its own. On a GPU, fp32 is MODE_PORTABLE.
typedef enum { MODE_PORTABLE, MODE_CPU, MODE_BF16 } TuningMode;
extern const char *const tuning_mode_names[];

enum { TUNING_TEXT_SIZE = 1024 };

MUST_CHECK Status tuning_built_in(const DeviceInfo *info, TuningMode mode, Tuning *tuning);
// The built-in tuning with CLBlast's own parameters in place of ours.
MUST_CHECK Status tuning_of_library(const DeviceInfo *info, TuningMode mode, Tuning *tuning);

// Applies "name=value" items, separated by commas or white space. On failure `tuning` stays as it was.
MUST_CHECK Status tuning_parse(const char *text, const DeviceInfo *info, Tuning *tuning);
// The items that turn `from` into `to`, separated by commas.
void tuning_format_change(const Tuning *from, const Tuning *to, char text[TUNING_TEXT_SIZE]);

#endif
