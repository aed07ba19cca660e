#include "train/batches.h"

#include "base/memory.h"
#include "base/random.h"

#include <string.h>

// Up to this much, less one, is added at random to each length, so that an example meets new neighbours.
enum { ITEMS_NOISE = 3, OTHER_NOISE = 4 };

typedef struct {
    int example;
    int keys[2]; // the other length and the items, with noise
} Entry;

struct Batches {
    ExampleSizes sizes;
    int count, batch_count;
    uint64_t seed;
    int epoch;     // the one drawn
    int key_limit; // above every key
    Entry *entries, *spare;
    int *tally;       // [key_limit + 1]
    int *batch_order; // [batch_count]
    int *batch;
};

static Status allocate(Batches *batches, int batch) {
    TRY(ALLOCATE(batches->entries, batches->count));
    TRY(ALLOCATE(batches->spare, batches->count));
    TRY(ALLOCATE(batches->tally, batches->key_limit + 1));
    TRY(ALLOCATE(batches->batch_order, batches->batch_count));
    return ALLOCATE(batches->batch, min_int(batch, batches->count));
}

Status batches_create(ExampleSizes sizes, int batch, uint64_t seed, Batches **batches) {
    int count = sizes.count, longest = 0;
    for (int i = 0; i < count; i++)
        longest = max_int(longest, max_int(example_size(sizes, i).items, example_size(sizes, i).other));
    TRY(ALLOCATE(*batches, 1));
    **batches = (Batches){.sizes = sizes,
                          .count = count,
                          .batch_count = divide_up(count, batch),
                          .seed = seed,
                          .epoch = -1,
                          .key_limit = longest + max_int(ITEMS_NOISE, OTHER_NOISE)};
    Status status = allocate(*batches, batch);
    if (status) {
        batches_free(*batches);
        *batches = NULL;
    }
    return status;
}

void batches_free(Batches *batches) {
    if (!batches)
        return;
    free(batches->entries);
    free(batches->spare);
    free(batches->tally);
    free(batches->batch_order);
    free(batches->batch);
    free(batches);
}

// A stable counting sort.
static void sort_entries(Batches *batches, int key, const Entry *from, Entry *to) {
    int *starts = batches->tally;
    memset(starts, 0, (size_t)(batches->key_limit + 1) * sizeof *starts);
    for (int i = 0; i < batches->count; i++)
        starts[from[i].keys[key] + 1]++;
    for (int value = 0; value < batches->key_limit; value++)
        starts[value + 1] += starts[value];
    for (int i = 0; i < batches->count; i++)
        to[starts[from[i].keys[key]]++] = from[i];
}

static int draw_below(Random *random, int bound) {
    return (int)random_below(random, (uint64_t)bound);
}

static void draw_epoch(Batches *batches, int epoch) {
    Random random = {hash_combine(batches->seed, (uint64_t)epoch)};
    for (int i = 0; i < batches->count; i++) {
        ExampleSize size = example_size(batches->sizes, i);
        int items = size.items + draw_below(&random, ITEMS_NOISE);
        int other = size.other + draw_below(&random, OTHER_NOISE);
        // The other lengths rise and fall by turns, so that they are alike even in a batch across two counts of items.
        if (items % 2)
            other = batches->key_limit - 1 - other;
        int place = draw_below(&random, i + 1);
        batches->entries[i] = batches->entries[place];
        batches->entries[place] = (Entry){i, {other, items}};
    }
    sort_entries(batches, 0, batches->entries, batches->spare);
    sort_entries(batches, 1, batches->spare, batches->entries);
    for (int i = 0; i < batches->batch_count; i++) {
        int place = draw_below(&random, i + 1);
        batches->batch_order[i] = batches->batch_order[place];
        batches->batch_order[place] = i;
    }
    batches->epoch = epoch;
}

const int *batches_at(Batches *batches, int step, int *count) {
    if (step / batches->batch_count != batches->epoch)
        draw_epoch(batches, step / batches->batch_count);
    int64_t index = batches->batch_order[step % batches->batch_count];
    int64_t first = index * batches->count / batches->batch_count;
    *count = (int)((index + 1) * batches->count / batches->batch_count - first);
    for (int i = 0; i < *count; i++)
        batches->batch[i] = batches->entries[first + i].example;
    return batches->batch;
}
