// The batches of a translation run, and their slices.
#include "train/batches.h"

#include "base/memory.h"
#include "base/random.h"
#include "seq2seq/network/slices.h"
#include "support/models.h"
#include "support/testing.h"

enum { COUNT = 5000, BATCH = 64, EPOCH = (COUNT + BATCH - 1) / BATCH };

static Example examples[COUNT];

static ExampleSize size_of(void *context, int index) {
    (void)context;
    return (ExampleSize){examples[index].target.length, examples[index].source.length};
}

static Batches *open_batches(uint64_t seed) {
    Random random = {5};
    for (int i = 0; i < COUNT; i++) {
        int target = 5 + (int)random_below(&random, 15), source = target + (int)random_below(&random, 20);
        examples[i] = (Example){{NULL, source}, {NULL, target}};
    }
    Batches *batches = NULL;
    assert_ok(batches_create((ExampleSizes){COUNT, size_of, NULL}, BATCH, seed, &batches));
    return batches;
}

static void an_epoch_has_each_example_once_with_little_padding(void **state) {
    (void)state;
    Batches *batches = open_batches(1);
    int uses[COUNT] = {0};
    double tokens = 0, rows = 0;
    for (int step = EPOCH; step < 2 * EPOCH; step++) {
        int count = 0;
        const int *batch = batches_at(batches, step, &count);
        assert_in_range(count, BATCH - 1, BATCH);
        LengthSummary lengths = {0};
        for (int i = 0; i < count; i++)
            lengths_add(&lengths, &examples[batch[i]], 1);
        tokens += (double)(lengths.source_tokens + lengths.target_tokens);
        rows += count * (lengths.longest_source + lengths.longest_target);
        for (int i = 0; i < count; i++)
            uses[batch[i]]++;
    }
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(uses[i], 1);
    assert_true(rows < 1.2 * tokens); // batches drawn at random would have 1.6 times
    batches_free(batches);
}

static uint64_t identity(Batches *batches, int step) {
    int count = 0;
    const int *batch = batches_at(batches, step, &count);
    uint64_t hash = 0;
    for (int i = 0; i < count; i++)
        hash += hash_combine(0, (uint64_t)batch[i]);
    return hash;
}

static void a_batch_depends_on_the_seed_and_the_step_alone(void **state) {
    (void)state;
    Batches *walked = open_batches(1), *jumped = open_batches(1), *other = open_batches(2);
    uint64_t seen[3 * EPOCH];
    for (int step = 0; step < 3 * EPOCH; step++) {
        seen[step] = identity(walked, step);
        for (int earlier = 0; earlier < step; earlier++)
            assert_true(seen[earlier] != seen[step]);
    }
    for (int step = 3 * EPOCH - 1; step >= 0; step -= 17) {
        assert_true(identity(jumped, step) == seen[step]);
        assert_true(identity(other, step) != seen[step]);
    }
    batches_free(walked);
    batches_free(jumped);
    batches_free(other);
}

static float *gradient_in_slices_of(Ops *ops, const RandomBatch *batch, int sentences) {
    Network *network = random_network(ops, sample_architecture(0, 11, 6));
    Pool pool = {.ops = ops};
    LengthSummary lengths = {0};
    lengths_add(&lengths, batch->examples, (size_t)batch->count);
    SlicedPass pass = {0};
    assert_ok(sliced_pass_create(network, lengths, sentences, false, &pass));
    TrainingSlice whole = {batch->examples, batch->count, .key = 9,
                           .regularisation = {.dropout = 0.3F, .smoothing = 0.1F},
                           .gradient_scale = 1 / (float)lengths.target_tokens};
    assert_ok(sliced_pass_train(&pass, whole, pool_tensor(&pool, TYPE_F32, 1, 1)));
    float *gradient = download_floats(ops, network->parameters.gradient);
    sliced_pass_release(&pass);
    pool_release(&pool);
    network_free(network);
    return gradient;
}

static void slices_give_the_gradient_of_the_whole_batch(void **state) {
    RandomBatch batch;
    random_batch(&batch, 3, 13, MAX_LENGTH, 11);
    float *whole = gradient_in_slices_of(*state, &batch, 13), *sliced = gradient_in_slices_of(*state, &batch, 3);
    Network *network = random_network(*state, sample_architecture(0, 11, 6));
    assert_same_gradients(network, sliced, whole, 1e-5);
    network_free(network);
    free(whole);
    free(sliced);
}

static void one_long_sentence_does_not_inflate_the_plan(void **state) {
    Network *network = random_network(*state, sample_architecture(0, 11, 6));
    LengthSummary lengths = {10000, 100000, 100000, .longest_source = 900, .longest_target = 4000};
    SlicedPass pass = {0};
    assert_ok(sliced_pass_create(network, lengths, 100, false, &pass));
    assert_int_equal(pass.capacity.source_rows, 100 * 25);
    assert_int_equal(pass.capacity.target_rows, 4000);
    sliced_pass_release(&pass);
    network_free(network);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_epoch_has_each_example_once_with_little_padding),
        cmocka_unit_test(a_batch_depends_on_the_seed_and_the_step_alone),
        cmocka_unit_test(slices_give_the_gradient_of_the_whole_batch),
        cmocka_unit_test(one_long_sentence_does_not_inflate_the_plan),
    };
    return cmocka_run_group_tests(tests, reference_setup, ops_teardown);
}
