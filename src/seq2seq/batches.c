#include "seq2seq/batches.h"

#include "base/memory.h"
#include "base/random.h"

#include <string.h>

// Up to this many tokens, less one, are added at random to each length, so that a sentence meets new neighbours.
enum { TARGET_NOISE = 3, SOURCE_NOISE = 4 };

typedef struct {
    int example;
    int keys[2]; // the noisy source and target lengths
} Entry;

struct Batches {
    const Example *examples;
    int count, batch_count;
    uint64_t seed;
    int epoch;     // the one drawn
    int key_limit; // above every key
    Entry *entries, *spare;
    int *tally;       // [key_limit + 1]
    int *batch_order; // [batch_count]
    Example *batch;
};

static Status allocate(Batches *batches, int batch) {
    TRY(ALLOCATE(batches->entries, batches->count));
    TRY(ALLOCATE(batches->spare, batches->count));
    TRY(ALLOCATE(batches->tally, batches->key_limit + 1));
    TRY(ALLOCATE(batches->batch_order, batches->batch_count));
    return ALLOCATE(batches->batch, min_int(batch, batches->count));
}

Status batches_create(const Example *examples, int count, int batch, uint64_t seed, Batches **batches) {
    int longest = 0;
    for (int i = 0; i < count; i++)
        longest = max_int(longest, max_int(examples[i].source.length, examples[i].target.length));
    TRY(ALLOCATE(*batches, 1));
    **batches = (Batches){.examples = examples,
                          .count = count,
                          .batch_count = divide_up(count, batch),
                          .seed = seed,
                          .epoch = -1,
                          .key_limit = longest + max_int(TARGET_NOISE, SOURCE_NOISE)};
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
        int target = batches->examples[i].target.length + draw_below(&random, TARGET_NOISE);
        int source = batches->examples[i].source.length + draw_below(&random, SOURCE_NOISE);
        // Source lengths rise and fall by turns, so that a batch across two target lengths has like sources too.
        if (target % 2)
            source = batches->key_limit - 1 - source;
        int place = draw_below(&random, i + 1);
        batches->entries[i] = batches->entries[place];
        batches->entries[place] = (Entry){i, {source, target}};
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

const Example *batches_at(Batches *batches, int step, int *count) {
    if (step / batches->batch_count != batches->epoch)
        draw_epoch(batches, step / batches->batch_count);
    int64_t index = batches->batch_order[step % batches->batch_count];
    int64_t first = index * batches->count / batches->batch_count;
    *count = (int)((index + 1) * batches->count / batches->batch_count - first);
    for (int i = 0; i < *count; i++)
        batches->batch[i] = batches->examples[batches->entries[first + i].example];
    return batches->batch;
}
