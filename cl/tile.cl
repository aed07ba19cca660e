// A work-group's tile of an fp32 product: TILE_M x TILE_N sums, TILE_K deep at a time.
//
// A recurrent step has few outputs, so a tile that keeps the device busy is too small for each item to reuse what it
// reads. The items therefore also share out the depth: each keeps ITEM_M x ITEM_N sums of one slice of it, and the
// slices are added up in order at the end.
//
// A is stored [m, k], or [k, m] with TRANSPOSE_A; B is [k, n], or [n, k] with TRANSPOSE_B. ALIGNED says that their rows
// can be read as float4. The including file defines OWN_WIDTH, 1 or 4: an item ends up with OWNED runs of that many
// neighbouring sums.
#include "common.cl"

#define ROW_GROUPS (TILE_M / ITEM_M)
#define COLUMN_GROUPS (TILE_N / ITEM_N)
#define SLICES (GROUP / (ROW_GROUPS * COLUMN_GROUPS))
#define SLICE_K (TILE_K / SLICES) // a multiple of 4

// Neighbouring items share a row or a column, so that local memory can serve them with one read.
#define ITEM ((int)get_local_id(0))
#define ROW_GROUP (ITEM % 2 + ITEM / (2 * COLUMN_GROUPS) % (ROW_GROUPS / 2) * 2)
#define COLUMN_GROUP (ITEM / 2 % COLUMN_GROUPS)
#define SLICE (ITEM / (ROW_GROUPS * COLUMN_GROUPS))

// An operand's stage is [TILE_K, size] in local memory. A gap after every four rows spreads a transposing store over
// the banks.
#define GAP 4
#define PANEL_ROW(k, size) ((k) * (size) + (k) / 4 * GAP)
#define STAGE_FLOATS (PANEL_ROW(TILE_K, TILE_M) + PANEL_ROW(TILE_K, TILE_N))
#define LOADS(size) ((size)*TILE_K / 4 / GROUP)
#define MOST_LOADS LOADS(TILE_M > TILE_N ? TILE_M : TILE_N)

// The sums leave through the same memory, as [SLICES / 2, TILE_M, TILE_N].
#define TILE_MEMORY(name) local float name[2 * STAGE_FLOATS] __attribute__((aligned(16)))
#if SLICES / 2 * TILE_M * TILE_N > 2 * STAGE_FLOATS
#error "The stages cannot hold the sums"
#endif

#if OWN_WIDTH == 4
typedef float4 Run;
#else
typedef float Run;
#endif
#define ROW_RUNS (TILE_N / OWN_WIDTH)
#define OWNED ((TILE_M * ROW_RUNS + GROUP - 1) / GROUP)
#define OWN_ROW(i) ((i) * (GROUP / ROW_RUNS) + ITEM / ROW_RUNS) // past TILE_M in a tile of fewer runs than items
#define OWN_RUN (ITEM % ROW_RUNS)

// Where an item's loads of one operand start. What lies past the operand's edge is read from `zeros`.
typedef struct {
    global const float *matrix, *zeros;
    int at[MOST_LOADS];
    int depth[MOST_LOADS]; // from there on
    int stride;
    int columns; // from there on, in rows that run across the depth
} Reader;

typedef struct {
    float4 a[LOADS(TILE_M)], b[LOADS(TILE_N)];
} Stage;

typedef struct {
    float4 at[ITEM_M][ITEM_N / 4];
} Sums;

// The row and column, in a stage as the operand stores it, of an item's load.
#define LOAD_ROW(i, columns) (((i)*GROUP + ITEM) / ((columns) / 4))
#define LOAD_COLUMN(columns) (ITEM % ((columns) / 4) * 4)

// Points load i at a row that runs along the depth.
INLINE void read_row(Reader *reader, int i, int row, int depth) {
    reader->at[i] = row * reader->stride + LOAD_COLUMN(TILE_K);
    reader->depth[i] = depth - LOAD_COLUMN(TILE_K);
}

// For the `size` lines from `first` on, of an operand that has `count`. `deep_rows`: it is stored [depth, count].
INLINE Reader reader_of(global const float *matrix, global const float *zeros, int stride, int count, int depth,
                        int first, int size, bool deep_rows) {
    Reader reader = {.matrix = matrix, .zeros = zeros, .stride = stride, .columns = count - first - LOAD_COLUMN(size)};
    UNROLL
    for (int i = 0; i < LOADS(size); i++) {
        if (deep_rows) {
            reader.at[i] = LOAD_ROW(i, size) * stride + first + LOAD_COLUMN(size);
            reader.depth[i] = reader.columns > 0 ? depth - LOAD_ROW(i, size) : 0;
        } else {
            int row = first + LOAD_ROW(i, TILE_K);
            read_row(&reader, i, row, row < count ? depth : 0);
        }
    }
    return reader;
}

// A branch here would have AMD's compiler keep a whole stage's factors in registers.
INLINE float4 fetch(const Reader *reader, int i, int start, bool deep_rows) {
    int count = deep_rows && start < reader->depth[i] ? reader->columns : reader->depth[i] - start;
    global const float *at = reader->matrix + reader->at[i] + (deep_rows ? start * reader->stride : start);
    at = count > 0 ? at : reader->zeros;
#if ALIGNED
    return *(global const float4 *)at;
#else
    int4 exists = ((int4)(0, 1, 2, 3) - count) >> 31; // comparisons would take scalar registers
    float4 values = (float4)(at[0], at[1 & exists.y], at[2 & exists.z], at[3 & exists.w]);
    return as_float4(as_int4(values) & exists);
#endif
}

INLINE Stage fetch_stage(const Reader *a, const Reader *b, int start) {
    Stage stage;
    UNROLL
    for (int i = 0; i < LOADS(TILE_M); i++)
        stage.a[i] = fetch(a, i, start, TRANSPOSE_A);
    UNROLL
    for (int i = 0; i < LOADS(TILE_N); i++)
        stage.b[i] = fetch(b, i, start, !TRANSPOSE_B);
    return stage;
}

INLINE void put(local float *panel, int i, float4 value, int size, bool deep_rows) {
    if (deep_rows) {
        *(local float4 *)(panel + PANEL_ROW(LOAD_ROW(i, size), size) + LOAD_COLUMN(size)) = value;
        return;
    }
    local float *at = panel + PANEL_ROW(LOAD_COLUMN(TILE_K), size) + LOAD_ROW(i, TILE_K);
    at[0] = value.x;
    at[size] = value.y;
    at[2 * size] = value.z;
    at[3 * size] = value.w;
}

INLINE void put_stage(local float *memory, const Stage *stage) {
    UNROLL
    for (int i = 0; i < LOADS(TILE_M); i++)
        put(memory, i, stage->a[i], TILE_M, TRANSPOSE_A);
    UNROLL
    for (int i = 0; i < LOADS(TILE_N); i++)
        put(memory + PANEL_ROW(TILE_K, TILE_M), i, stage->b[i], TILE_N, !TRANSPOSE_B);
}

// An item's rows and columns, at one depth.
typedef struct {
    float4 a[ITEM_M / 4], b[ITEM_N / 4];
} Factors;

INLINE Factors load_factors(local const float *stage, int k) {
    local const float *a = stage + SLICE * PANEL_ROW(SLICE_K, TILE_M) + PANEL_ROW(k, TILE_M);
    local const float *b =
        stage + PANEL_ROW(TILE_K, TILE_M) + SLICE * PANEL_ROW(SLICE_K, TILE_N) + PANEL_ROW(k, TILE_N);
    Factors factors;
    UNROLL
    for (int i = 0; i < ITEM_M / 4; i++)
        factors.a[i] = ((local const float4 *)a)[i * ROW_GROUPS + ROW_GROUP];
    UNROLL
    for (int j = 0; j < ITEM_N / 4; j++)
        factors.b[j] = ((local const float4 *)b)[j * COLUMN_GROUPS + COLUMN_GROUP];
    return factors;
}

INLINE void multiply_factors(Sums *sums, const Factors *factors) {
    UNROLL
    for (int i = 0; i < ITEM_M / 4; i++) {
        UNROLL
        for (int j = 0; j < ITEM_N / 4; j++) {
            sums->at[4 * i][j] += factors->a[i].x * factors->b[j];
            sums->at[4 * i + 1][j] += factors->a[i].y * factors->b[j];
            sums->at[4 * i + 2][j] += factors->a[i].z * factors->b[j];
            sums->at[4 * i + 3][j] += factors->a[i].w * factors->b[j];
        }
    }
}

// While one stage is multiplied, the next travels to registers, and from there to the other half of `memory`.
INLINE void add_product(Sums *sums, const Reader *a, const Reader *b, int depth, local float *memory) {
    Stage next = fetch_stage(a, b, 0);
    put_stage(memory, &next);
    next = fetch_stage(a, b, TILE_K);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL_BY(1)
    for (int start = 0; start < depth; start += 2 * TILE_K) {
#if ALIGNED // two stages of single loads would spill registers
        UNROLL
#else
        UNROLL_BY(1)
#endif
        for (int side = 0; side < 2; side++) {
            UNROLL
            for (int k = 0; k < SLICE_K; k++) {
                Factors factors = load_factors(memory + side * STAGE_FLOATS, k);
                if (k == 0) { // behind the first reads, so that the multiplications can start
                    put_stage(memory + (1 - side) * STAGE_FLOATS, &next);
                    next = fetch_stage(a, b, start + (side + 2) * TILE_K);
                }
                multiply_factors(sums, &factors);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
}

// Neighbouring items hold rows four apart, which this sends to different banks.
INLINE int shared_place(int row, int column) {
    return (row * TILE_N + column) ^ (row & 4) * 4;
}

INLINE void store_sums(const Sums *sums, local float *part, bool adds) {
    UNROLL
    for (int i = 0; i < ITEM_M; i++) {
        int row = (i / 4 * ROW_GROUPS + ROW_GROUP) * 4 + i % 4;
        UNROLL
        for (int j = 0; j < ITEM_N / 4; j++) {
            local float4 *at = (local float4 *)(part + shared_place(row, (j * COLUMN_GROUPS + COLUMN_GROUP) * 4));
            *at = adds ? *at + sums->at[i][j] : sums->at[i][j];
        }
    }
}

// Lays out the sums for own_sum. The slices go in pairs, to halve the memory.
INLINE void share_sums(const Sums *sums, local float *memory) {
    local float *part = memory + SLICE % (SLICES / 2) * TILE_M * TILE_N;
    if (SLICE < SLICES / 2)
        store_sums(sums, part, false);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (SLICE >= SLICES / 2)
        store_sums(sums, part, true);
    barrier(CLK_LOCAL_MEM_FENCE);
}

// The item's run i.
INLINE Run own_sum(local const float *memory, int i) {
    local const float *first = memory + shared_place(OWN_ROW(i) % TILE_M, OWN_RUN * OWN_WIDTH);
    Run sum = 0.0f;
    UNROLL
    for (int part = 0; part < SLICES / 2; part++)
        sum += *(local const Run *)(first + part * TILE_M * TILE_N);
    return sum;
}
