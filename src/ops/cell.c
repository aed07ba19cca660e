#include "ops/cell.h"

#include <string.h>

#define GATED_TRAITS(KIND, word, ...) [CELL_##KIND] = {.name = #word, .define = "CELL_" #KIND, __VA_ARGS__},
#define PLAIN_TRAITS(KIND, word, ...) GATED_TRAITS(KIND, word, .plain = true, __VA_ARGS__)
static const CellTraits TRAITS[CELL_KINDS] = {CELLS(GATED_TRAITS, PLAIN_TRAITS)};

#define NAME(KIND, word, ...) #word,
#define NOTHING(...)
const char *const CELL_NAMES[] = {CELLS(NAME, NOTHING) PLAIN_CELL, NULL};
const char *const ACTIVATION_NAMES[] = {CELLS(NOTHING, NAME) NULL};

const CellTraits *cell_traits(CellKind cell) {
    return &TRAITS[cell];
}

CellKind cell_named(const char *cell, const char *activation) {
    bool plain = strcmp(cell, PLAIN_CELL) == 0;
    const char *name = !plain ? cell : activation ? activation : ACTIVATION_NAMES[0];
    CellKind kind = 0;
    while (kind < CELL_KINDS && (TRAITS[kind].plain != plain || strcmp(TRAITS[kind].name, name) != 0))
        kind++;
    return kind;
}
