// A batch with more logits than an int counts, on a device with room for them all. The device only counts, so this
// takes no time. tests/portability/test_huge_batch.py computes such a batch.
#include "seq2seq/network/slices.h"
#include "support/testing.h"

#include <limits.h>

enum { VOCABULARY = 200000, SENTENCES = 550, LENGTH = 32 };

static int64_t scored_logits;

#define DO_NOTHING(name, Arguments)                                                                                    \
    static Status skip_##name(Ops *ops, const Arguments *op) {                                                         \
        (void)ops, (void)op;                                                                                           \
        return OK;                                                                                                     \
    }
OPERATIONS(DO_NOTHING)

// A buffer is its size.
static Status allocate(Ops *ops, size_t bytes, void **buffer) {
    (void)ops;
    size_t *size = *buffer = test_malloc(sizeof *size);
    *size = bytes;
    return OK;
}

static void release(Ops *ops, void *buffer) {
    (void)ops;
    test_free(buffer);
}

static Status write_bytes(Ops *ops, void *buffer, size_t at, const void *bytes, size_t size) {
    (void)ops, (void)bytes;
    assert_in_range(at + size, 0, *(size_t *)buffer);
    return OK;
}

static Status count_logits(Ops *ops, const CrossEntropy *op) {
    Tensor logits = op->logits;
    int64_t end = logits.offset + (int64_t)(logits.rows - 1) * logits.stride + logits.columns;
    assert_in_range(end, 1, INT_MAX);
    assert_in_range((size_t)end * element_size(ops->real), 1, *(size_t *)logits.buffer);
    scored_logits += (int64_t)logits.rows * logits.columns;
    return OK;
}

static void train_huge_batch(ElementType real) {
#define ENTRY(name, Arguments) .name = skip_##name,
    Backend backend = {.allocate = allocate, .release = release, .write = write_bytes, OPERATIONS(ENTRY)};
    backend.cross_entropy = count_logits;
    Ops ops = {.backend = &backend, .real = real, .memory_bytes = 1ULL << 40, .buffer_limit_bytes = 1ULL << 40};
    Network *network = NULL;
    assert_ok(network_create(&ops, &(Architecture){.vocabulary = VOCABULARY, .width = 2, .layers = 1}, true, &network));

    static int32_t ids[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        ids[i] = VOCABULARY - 1 - i;
    static Example examples[SENTENCES];
    for (int i = 0; i < SENTENCES; i++)
        examples[i].source = examples[i].target = (Sentence){.ids = ids, .length = LENGTH};
    LengthSummary lengths = {0};
    lengths_add(&lengths, examples, SENTENCES);
    SlicedPass sliced = {0};
    assert_ok(sliced_pass_create(network, lengths, SENTENCES, false, &sliced));

    Pool pool = {.ops = &ops};
    scored_logits = 0;
    TrainingSlice batch = {.examples = examples, .count = SENTENCES, .gradient_scale = 1};
    assert_ok(sliced_pass_train(&sliced, batch, pool_tensor(&pool, TYPE_F32, 1, 1)));
    assert_ok(ops_status(&ops));
    assert_true(scored_logits > INT_MAX);
    assert_int_equal(scored_logits, (int64_t)SENTENCES * LENGTH * VOCABULARY);
    pool_release(&pool);
    sliced_pass_release(&sliced);
    network_free(network);
}

static void each_logit_is_scored_once_at_an_index_that_an_int_holds(void **state) {
    (void)state;
    train_huge_batch(TYPE_F32);
    train_huge_batch(TYPE_BF16);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_logit_is_scored_once_at_an_index_that_an_int_holds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
