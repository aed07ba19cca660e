#include "classic/sharing.h"

#include "base/memory.h"

Status share_lines(Ranks *ranks, LineList *lines) {
    size_t sizes[] = {lines->count, lines->text_size};
    TRY(ranks_broadcast(ranks, 0, sizes, sizeof sizes));
    TRY(RESERVE(lines->starts, lines->starts_capacity, sizes[0]));
    TRY(RESERVE(lines->text, lines->text_capacity, sizes[1]));
    lines->count = sizes[0];
    lines->text_size = sizes[1];
    TRY(ranks_broadcast(ranks, 0, lines->starts, lines->count * sizeof *lines->starts));
    return ranks_broadcast(ranks, 0, lines->text, lines->text_size);
}

Status share_vectors(Ranks *ranks, Vectors *vectors) {
    Vectors shape = {.count = vectors->count, .width = vectors->width, .largest = vectors->largest};
    TRY(ranks_broadcast(ranks, 0, &shape, sizeof shape));
    if (!ranks_leads(ranks)) {
        *vectors = shape;
        TRY(ALLOCATE(vectors->values, shape.count * shape.width));
    }
    return ranks_broadcast(ranks, 0, vectors->values, shape.count * shape.width * sizeof *vectors->values);
}
