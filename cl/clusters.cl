// The steps of k-means around its matrix product. SPAN neighbouring items share a point.
#include "wide.cl"

KERNEL reframe(TENSOR(float, points), TENSOR(const float, origin), int rows, float scale) {
    EACH_VECTOR(rows, COLUMNS(points));
    global float *at = ROW(points, row) + column;
    store_float(at, load_float(at) * scale - load_float(ROW(origin, 0) + column));
}

KERNEL nearest(TENSOR(const float, products), TENSOR(const float, half_norms), TENSOR(int, clusters), int rows) {
    int row = get_global_id(0) / SPAN;
    int lane = get_global_id(0) % SPAN;
    floatv least = INFINITY;
    intv at = 0;
    for (int column = lane * VECTOR; row < rows && column < COLUMNS(products); column += SPAN * VECTOR) {
        floatv value = load_float(ROW(half_norms, 0) + column) - load_float(ROW(products, row) + column);
        at = value < least ? column + LANES : at;
        least = value < least ? value : least;
    }
    float best = FOLD(fmin, least);
    at = least == best ? at : (intv)INT_MAX;
    int cluster = FOLD(min, at);
#if SPAN > 1
    local float bests[GROUP];
    local int choices[GROUP];
    int item = get_local_id(0);
    bests[item] = best;
    choices[item] = cluster;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = item + 1; lane == 0 && other < item + SPAN; other++) {
        if (bests[other] < best || (bests[other] == best && choices[other] < cluster)) {
            best = bests[other];
            cluster = choices[other];
        }
    }
#endif
    if (lane == 0 && row < rows)
        *ROW(clusters, row) = cluster;
}

// An item for each distance.
KERNEL squared_distances(TENSOR(const float, points), TENSOR(const float, centres), TENSOR(const int, clusters),
                         TENSOR(const float, caps), TENSOR(float, distances), int rows) {
    int row = (int)((uint)get_global_id(0) / (uint)COLUMNS(distances));
    int column = (int)get_global_id(0) - row * COLUMNS(distances);
    if (row >= rows)
        return;
    global const float *centre = ROW(centres, HAS(clusters) ? *ROW(clusters, row) : column);
    floatv squares = 0.0f;
    for (int at = 0; at < COLUMNS(points); at += VECTOR) {
        floatv gap = load_float(ROW(points, row) + at) - load_float(centre + at);
        squares += gap * gap;
    }
    ROW(distances, row)[column] = fmin(sum_lanes(squares), HAS(caps) ? *ROW(caps, row) : INFINITY);
}

// After the first rounds few points move, and the others are not even read.
KERNEL regroup(TENSOR(const float, points), TENSOR(const int, from), TENSOR(const int, to), TENSOR(uint, sums),
               int rows, float unit) {
    int row = get_global_id(0) / SPAN;
    if (row >= rows)
        return;
    int left = HAS(from) ? *ROW(from, row) : -1;
    int joined = *ROW(to, row);
    if (left == joined)
        return;
    for (int column = get_global_id(0) % SPAN; column <= COLUMNS(points); column += SPAN) {
        long term = column < COLUMNS(points) ? (long)rint(ROW(points, row)[column] * unit) : 1;
        add_wide(ROW(sums, joined) + 2 * column, term);
        if (left >= 0)
            add_wide(ROW(sums, left) + 2 * column, -term);
    }
}
