// Which way the portable kernels make a product, and that each way is right.
#include "base/memory.h"
#include "jobs/check.h"
#include "jobs/self_test/product.h"
#include "seq2seq/decode/search.h"
#include "support/models.h"
#include "support/testing.h"

#include <string.h>

enum { VOCABULARY = 32, WIDTH = 32, SENTENCES = 3 };

// `items` change the built-in tuning.
static Ops *open_portable(const char *items, size_t memory_limit) {
    Ops *ops = NULL;
    assert_ok(ops_open(&(OpsRequest){.portable = true}, &ops));
    Tuning tuning;
    assert_ok(tuning_built_in(ops->info, ops->mode, &tuning));
    assert_ok(tuning_parse(items, ops->info, &tuning));
    ops_close(ops);
    OpsRequest request = {.portable = true, .profile = true, .memory_limit = memory_limit, .tuning = &tuning};
    assert_ok(ops_open(&request, &ops));
    return ops;
}

typedef struct {
    int clblast, pack, finish, small;
} Launches;

// Since the last call.
static Launches count_launches(Ops *ops) {
    const Timing *timings = NULL;
    size_t count = 0;
    assert_ok(ops_profile(ops, &timings, &count));
    Launches found = {0};
    for (const Timing *timing = timings; timing < timings + count; timing++) {
        int launches = (int)timing->launches;
        found.clblast += strncmp(timing->kernel, "clblast", strlen("clblast")) == 0 ? launches : 0;
        found.pack += strcmp(timing->kernel, "pack") == 0 ? launches : 0;
        found.finish += strcmp(timing->kernel, "finish_product") == 0 ? launches : 0;
        found.small += strcmp(timing->kernel, "small_product") == 0 ? launches : 0;
    }
    return found;
}

static Launches weight_gradient(Ops *ops, int rows, int columns, int depth) {
    Pool pool = {.ops = ops};
    ops_gemm(ops, (Gemm){.a = pool_tensor(&pool, TYPE_F32, depth, rows),
                         .transpose_a = true,
                         .b = pool_tensor(&pool, TYPE_F32, depth, columns),
                         .c = pool_tensor(&pool, TYPE_F32, rows, columns),
                         .accumulate = true});
    Launches found = count_launches(ops);
    pool_release(&pool);
    return found;
}

static void assert_launches(Launches found, Launches expected) {
    assert_memory_equal(&found, &expected, sizeof found);
}

static void only_what_lies_badly_is_copied(void **state) {
    (void)state;
    Ops *ops = open_portable("cores=2", 0);
    assert_launches(weight_gradient(ops, 256, 256, 256), (Launches){.clblast = 1});
    assert_launches(weight_gradient(ops, 256, 256, 255), (Launches){.clblast = 1, .pack = 1});
    assert_launches(weight_gradient(ops, 255, 256, 256), (Launches){.clblast = 1, .pack = 1, .finish = 1});
    assert_launches(weight_gradient(ops, 16, 16, 16), (Launches){.small = 1});
    ops_close(ops);
}

static void the_depth_is_split_where_cores_would_idle(void **state) {
    (void)state;
    Ops *ops = open_portable("cores=2", 0);
    assert_launches(weight_gradient(ops, 256, 256, 4096), (Launches){.clblast = 1});
    ops_close(ops);
    ops = open_portable("cores=100", 0);
    assert_launches(weight_gradient(ops, 256, 256, 4096), (Launches){.clblast = 1, .finish = 1});
    assert_ok(self_test_products(ops, 256));
    ops_close(ops);
}

// Only the narrow tile of 16 x 16 fits these columns, so that nothing is packed.
static void a_long_product_takes_the_class_that_fits_it(void **state) {
    (void)state;
    Ops *ops = open_portable("cores=1,narrow_MWG=16,narrow_NWG=16,narrow_VWM=4,narrow_VWN=2", 0);
    assert_launches(weight_gradient(ops, 2048, 16, 4096), (Launches){.clblast = 1});
    assert_launches(weight_gradient(ops, 2048, 16, 64), (Launches){.clblast = 1, .pack = 1, .finish = 1});
    ops_close(ops);
}

static void a_product_larger_than_the_scratch_is_halved(void **state) {
    (void)state;
    Ops *ops = open_portable("", 64 << 20);
    assert_ok(check_run(ops, &(CheckRequest){.filter = "gemm/large-odd-every-term", .exact = true}));
    assert_true(count_launches(ops).clblast > 4); // the check runs it twice
    ops_close(ops);
}

static Launches train(Network *network, int longest) {
    RandomBatch batch;
    random_batch(&batch, 1, SENTENCES, longest, VOCABULARY);
    Pass *pass = open_pass(network, SENTENCES);
    TrainingSlice slice = whole_slice(&batch);
    train_slices(network, pass, &slice, 1);
    pass_free(pass);
    return count_launches(network->ops);
}

static Launches search(Network *network, int limit) {
    SearchCapacity capacity = {.sentences = 1, .beam = 8, .source_length = 2, .source_rows = 2, .target_length = limit};
    Search *search = NULL;
    const Hypothesis *found = NULL;
    assert_ok(search_create(&(Ensemble){{network}, 1}, capacity, &search));
    Sentence source = {(const int32_t[]){TOKEN_EOS + 1, TOKEN_EOS}, 2};
    assert_ok(search_run(search, (SearchBatch){&source, &limit, .count = 1}, &found));
    search_free(search);
    return count_launches(network->ops);
}

// With this threshold no product counts as small by its size.
static void no_step_calls_clblast(void **state) {
    (void)state;
    Ops *ops = open_portable("indirect_from=1", 0);
    Network *network =
        random_network(ops, (Architecture){VOCABULARY, WIDTH, 2, CELL_LSTM, ATTENTION_GENERAL, .input_feed = true});
    Launches pairs[2][2];
    for (int longer = 0; longer < 2; longer++) {
        pairs[0][longer] = train(network, longer ? 9 : 3);
        pairs[1][longer] = search(network, longer ? 9 : 2);
    }
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        assert_true(pairs[i][0].clblast > 0);
        assert_int_equal(pairs[i][0].clblast, pairs[i][1].clblast);
        assert_true(pairs[i][0].small < pairs[i][1].small);
    }
    network_free(network);
    ops_close(ops);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_lies_badly_is_copied),
        cmocka_unit_test(the_depth_is_split_where_cores_would_idle),
        cmocka_unit_test(a_long_product_takes_the_class_that_fits_it),
        cmocka_unit_test(a_product_larger_than_the_scratch_is_halved),
        cmocka_unit_test(no_step_calls_clblast),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
