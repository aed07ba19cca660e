#include "jobs/tune/moves.h"

#include "base/memory.h"

#include <limits.h>
#include <string.h>

// Past these, registers spill, and a single step could outlast a display's watchdog.
enum { MOST_SUMS_AN_ITEM = 128, MOST_ITEMS = 256, FEWEST_GPU_ITEMS = 32, DEEPEST_TILE = 64 };
enum { MOST_CORES_A_UNIT = 4 };

typedef enum {
    // Each sets a field of Tuning to `value`.
    CPU_SHAPES,
    FUSED,
    WAVEFRONT,
    PERSISTENT, // whether there are any persistent kernels
    PERSISTENT_TILES,
    PACKED,
    SMALL_PRODUCTS,
    INDIRECT,
    CORES, // to this many halves of what they are
    // These change an Xgemm set.
    SEED,   // to SEEDS[value]
    DOUBLE, // the parameters in the mask `value`
    HALVE,
    FLIP,
} MoveKind;

typedef struct {
    MoveKind kind;
    int value;
} Move;

// Far-apart starting points. Weight gradients have few tiles, so a wide card often likes small ones.
static const int *const SEEDS[] = {
    XGEMM_NARROW,
    (const int[]){0, 1, 16, 2, 16, 16, 64, 16, 16, 64, 1, 1, 0, 0, 4, 4}, // 4 x 4 sums an item
    XGEMM_WIDE,
    (const int[]){0, 1, 16, 2, 16, 16, 128, 8, 8, 64, 1, 1, 1, 0, 2, 2},
    (const int[]){0, 1, 32, 2, 8, 8, 32, 8, 8, 32, 1, 1, 0, 0, 2, 2}, // the smallest tile
    (const int[]){0, 1, 32, 2, 8, 8, 64, 8, 8, 64, 0, 0, 0, 0, 8, 4}, // through the cache, without local memory
};

#define BOTH(a, b) (1 << (a) | 1 << (b))
#define EITHER_WAY(mask)                                                                                               \
    {DOUBLE, mask}, {                                                                                                  \
        HALVE, mask                                                                                                    \
    }

// The limits are the sentences x units of the workloads that tune.c times.
// clang-format off
static const Move MOVES[] = {
    {CPU_SHAPES, 1}, {CPU_SHAPES, 0},
    {PERSISTENT, 1}, {PERSISTENT, 0}, {PERSISTENT_TILES, 8}, {PERSISTENT_TILES, 4}, {PERSISTENT_TILES, 2},
    {PERSISTENT_TILES, 1},
    {FUSED, INT_MAX}, {FUSED, 1 << 16}, {FUSED, 1 << 14}, {FUSED, 0},
    {WAVEFRONT, 0}, {WAVEFRONT, 1 << 14}, {WAVEFRONT, 1 << 16}, {WAVEFRONT, 1 << 18},
    {CORES, 4}, {CORES, 1}, {SMALL_PRODUCTS, 1}, {SMALL_PRODUCTS, 0}, {PACKED, 1}, {PACKED, 0},
    {INDIRECT, 512}, {INDIRECT, 768}, {INDIRECT, 1152}, {INDIRECT, 256}, {INDIRECT, 64},
};

// All are tried on the first set, and then on the narrow one.
static const Move SET_MOVES[] = {
    {SEED, 0}, {SEED, 1}, {SEED, 2}, {SEED, 3}, {SEED, 4}, {SEED, 5},
    EITHER_WAY(1 << KWG), EITHER_WAY(1 << KWI), EITHER_WAY(BOTH(VWM, VWN)), {FLIP, BOTH(STRM, STRN)},
    EITHER_WAY(1 << MWG), EITHER_WAY(1 << NWG), EITHER_WAY(BOTH(MDIMC, MDIMA)), EITHER_WAY(BOTH(NDIMC, NDIMB)),
    {FLIP, 1 << SA}, {FLIP, 1 << SB}, {FLIP, 1 << STRM}, {FLIP, 1 << STRN},
    EITHER_WAY(1 << VWM), EITHER_WAY(1 << VWN), EITHER_WAY(BOTH(MDIMA, NDIMB)),
};
// clang-format on

int move_count(void) {
    return (int)(COUNT_OF(MOVES) + 2 * COUNT_OF(SET_MOVES));
}

// Narrows the vectors of a side until they fit its items' share.
static void fit_vector(int *set, int side, int across, int loading, int vector) {
    while (set[vector] > 1 && set[vector] * max_int(set[across], set[loading]) > set[side])
        set[vector] /= 2;
}

static bool is_promising(const int *set, const DeviceInfo *info) {
    int items = set[MDIMC] * set[NDIMC];
    return !xgemm_problem(set, info) && !xgemm_miscomputes(set) && items <= MOST_ITEMS &&
           (items >= FEWEST_GPU_ITEMS || info->kind != DEVICE_GPU) &&
           set[MWG] * set[NWG] <= items * MOST_SUMS_AN_ITEM && max_int(set[MWG], set[NWG]) <= XGEMM_LONGEST_TILE &&
           set[KWG] <= DEEPEST_TILE;
}

static bool change_set(Move move, const DeviceInfo *info, int *set) {
    if (move.kind == SEED)
        memcpy(set, SEEDS[move.value], XGEMM_PARAMETERS * sizeof *set);
    for (int parameter = 0; parameter < XGEMM_PARAMETERS && move.kind != SEED; parameter++) {
        int old = set[parameter];
        if (move.value >> parameter & 1)
            set[parameter] = move.kind == DOUBLE ? old * 2 : move.kind == HALVE ? old / 2 : !old;
    }
    fit_vector(set, MWG, MDIMC, MDIMA, VWM);
    fit_vector(set, NWG, NDIMC, NDIMB, VWN);
    return is_promising(set, info);
}

static bool make_move(Move move, const DeviceInfo *info, TuningMode mode, Tuning *tuning) {
    bool portable = tuning_is_portable(tuning, mode);
    switch (move.kind) {
    case CPU_SHAPES:
        tuning->cpu_shapes = move.value;
        return mode == MODE_CPU;
    case FUSED:
        tuning->fused_step_limit = move.value;
        return portable;
    case WAVEFRONT:
        tuning->wavefront_limit = move.value;
        return mode == MODE_BF16 || (portable && move.value <= tuning->fused_step_limit);
    case PERSISTENT:
        tuning->persistent_groups = move.value * info->compute_units;
        return mode == MODE_BF16;
    case PERSISTENT_TILES:
        tuning->persistent_tiles = move.value;
        return mode == MODE_BF16 && tuning->persistent_groups > 0;
    case PACKED:
        tuning->packed = move.value;
        return portable && !tuning->xgemm[GEMMK];
    case SMALL_PRODUCTS:
        tuning->small_products = move.value;
        return portable;
    case CORES:
        tuning->cores = tuning->cores * move.value / 2;
        return portable && tuning->cores > 0 && tuning->cores <= MOST_CORES_A_UNIT * info->compute_units;
    default:
        tuning->indirect_from = move.value;
        return portable;
    }
}

static bool make_set_move(size_t index, const DeviceInfo *info, TuningMode mode, Tuning *tuning) {
    bool narrow = index >= COUNT_OF(SET_MOVES);
    return tuning_is_portable(tuning, mode) && (!narrow || tuning_packs(tuning)) &&
           change_set(SET_MOVES[index % COUNT_OF(SET_MOVES)], info, narrow ? tuning->narrow_xgemm : tuning->xgemm);
}

bool move_apply(int index, const DeviceInfo *info, TuningMode mode, Tuning *tuning) {
    Tuning before = *tuning;
    size_t at = (size_t)index;
    bool made = at < COUNT_OF(MOVES) ? make_move(MOVES[at], info, mode, tuning)
                                     : make_set_move(at - COUNT_OF(MOVES), info, mode, tuning);
    return made && memcmp(&before, tuning, sizeof before) != 0;
}
