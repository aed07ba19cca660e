#include "device/xgemm.h"

enum { WIDEST_VECTOR = 16, LARGEST_VALUE = 1024 };

const char *const xgemm_names[XGEMM_PARAMETERS] = {"GEMMK", "KREG", "KWG", "KWI", "MDIMA", "MDIMC", "MWG", "NDIMB",
                                                   "NDIMC", "NWG",  "SA",  "SB",  "STRM",  "STRN",  "VWM", "VWN"};

const int XGEMM_NARROW[XGEMM_PARAMETERS] = {0, 1, 16, 16, 16, 8, 64, 16, 8, 64, 1, 1, 1, 1, 4, 4};
const int XGEMM_WIDE[XGEMM_PARAMETERS] = {0, 1, 32, 32, 32, 16, 128, 32, 16, 128, 1, 1, 1, 1, 4, 4};
const int XGEMM_FORMER[XGEMM_PARAMETERS] = {0, 1, 32, 8, 16, 16, 64, 8, 8, 64, 1, 1, 1, 1, 4, 4};

static bool is_in_range(int parameter, int value) {
    if (parameter == GEMMK || (parameter >= SA && parameter <= STRN))
        return value == 0 || value == 1;
    if (parameter == VWM || parameter == VWN)
        return value > 0 && WIDEST_VECTOR % value == 0;
    return value > 0 && value <= LARGEST_VALUE;
}

// Whether a group's items share a panel of `side` x KWG evenly, `across` of them to a row.
static bool loads_evenly(const int *set, int side, int across, int vector) {
    int items = set[MDIMC] * set[NDIMC];
    return set[side] % (set[across] * set[vector]) == 0 && items % set[across] == 0 &&
           set[KWG] % (items / set[across]) == 0;
}

const char *xgemm_problem(const int *set, const DeviceInfo *info) {
    for (int parameter = 0; parameter < XGEMM_PARAMETERS; parameter++)
        if (!is_in_range(parameter, set[parameter]))
            return "a value is out of range";
    if (set[KWG] % set[KWI] || set[MWG] % (set[MDIMC] * set[VWM]) || set[NWG] % (set[NDIMC] * set[VWN]))
        return "KWI, MDIMC x VWM and NDIMC x VWN must divide KWG, MWG and NWG";
    if ((set[SA] && !loads_evenly(set, MWG, MDIMA, VWM)) || (set[SB] && !loads_evenly(set, NWG, NDIMB, VWN)))
        return "MDIMA and NDIMB must share a tile's loads evenly";
    if ((size_t)set[MDIMC] * (size_t)set[NDIMC] > info->group_limit)
        return "MDIMC x NDIMC is more than the device's largest work-group";
    if ((size_t)(set[SA] * set[MWG] + set[SB] * set[NWG]) * (size_t)set[KWG] * sizeof(float) > info->local_bytes)
        return "the tiles do not fit in the device's local memory";
    return NULL;
}

bool xgemm_miscomputes(const int *set) {
    return set[GEMMK] && (set[MWG] != set[NWG] || set[SA] || set[SB] || set[STRM] || set[STRN]);
}
