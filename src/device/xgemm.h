// The parameters of CLBlast's indirect GEMM kernel, and which sets of them a device can run.
#ifndef CLSEQ_DEVICE_XGEMM_H
#define CLSEQ_DEVICE_XGEMM_H

#include "device/catalog.h"

// A work-group of MDIMC x NDIMC items computes a tile of MWG x NWG, KWG deep at a time and unrolled KWI times. With SA
// or SB an operand passes through local memory, loaded by MDIMA or NDIMB items a row. VWM and VWN are vector widths,
// and STRM and STRN interleave the items' columns. GEMMK=1 is another kernel, with KREG steps in registers.
enum { GEMMK, KREG, KWG, KWI, MDIMA, MDIMC, MWG, NDIMB, NDIMC, NWG, SA, SB, STRM, STRN, VWM, VWN, XGEMM_PARAMETERS };

enum { XGEMM_LONGEST_TILE = 128 }; // that is worth trying

extern const char *const xgemm_names[XGEMM_PARAMETERS];
// Among the fastest sets on an H200, with tiles of 64 x 64 and 128 x 128. An item has 8 x 8 sums in both.
extern const int XGEMM_NARROW[XGEMM_PARAMETERS], XGEMM_WIDE[XGEMM_PARAMETERS];
// That of sm_80 and later in version 0.1.0.
extern const int XGEMM_FORMER[XGEMM_PARAMETERS];

// NULL, or a rule of the kernel or a limit of the device that the set breaks.
const char *xgemm_problem(const int *set, const DeviceInfo *info);
// Whether GEMMK=1 meets a value with which that kernel builds, but gives wrong results.
bool xgemm_miscomputes(const int *set);

#endif
