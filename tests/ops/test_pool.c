// Measuring memory, and the limits on it.
#include "ops/ops.h"
#include "support/testing.h"

enum { MIB = 1 << 20 };

static void fill(Pool *pool) {
    pool_tensor(pool, TYPE_F32, 10, 100);
    pool_tensor(pool, TYPE_I32, 3000, 1);
    assert_true(tensor_present(pool_tensor(pool, TYPE_BF16, 7, 5)));
}

static void measuring_gives_what_allocating_takes(void **state) {
    (void)state;
    Ops *ops = NULL;
    assert_ok(ops_open(&(OpsRequest){.device = "reference", .memory_limit = MIB}, &ops));
    Pool measured = {.ops = ops, .measuring = true};
    fill(&measured);
    assert_int_equal(ops->peak_bytes, 0);
    assert_int_equal(measured.largest_bytes, 12000);
    Pool real = {.ops = ops};
    fill(&real);
    assert_int_equal(measured.bytes, ops->held_bytes);
    assert_int_equal(measured.bytes, real.bytes);

    pool_release(&measured);
    pool_tensor(&measured, TYPE_F32, 1 << 15, 1 << 15);
    assert_int_equal(measured.bytes, 1ULL << 32);
    pool_tensor(&measured, TYPE_F32, 1LL << 40, 1LL << 40);
    assert_true(measured.largest_bytes > 1ULL << 40);
    assert_ok(ops_status(ops));
    pool_release(&measured);
    pool_release(&real);
    ops_close(ops);
}

static void assert_limited(const char *device) {
    Ops *ops = NULL;
    assert_ok(ops_open(&(OpsRequest){.device = device, .portable = true, .memory_limit = 16L * MIB + 65536}, &ops));
    Pool pool = {.ops = ops};
    pool_tensor(&pool, TYPE_F32, 2, MIB);
    assert_fails(ops_status(ops), FAULT_MEMORY, "at most 4.0 in one buffer");
    for (int i = 0; i < 4; i++)
        pool_tensor(&pool, TYPE_F32, 1, MIB);
    assert_ok(ops_status(ops));
    pool_tensor(&pool, TYPE_F32, 1, MIB);
    assert_fails(ops_status(ops), FAULT_MEMORY, "16.0 of 16.1 MiB in use");
    pool_release(&pool);
    ops_close(ops);
}

static void a_memory_limit_caps_the_sum_and_each_buffer(void **state) {
    (void)state;
    assert_limited("reference");
    assert_limited(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measuring_gives_what_allocating_takes),
        cmocka_unit_test(a_memory_limit_caps_the_sum_and_each_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
