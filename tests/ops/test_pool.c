// Measuring memory, and the limits on it.
#include "ops/ops.h"

#include "base/memory.h"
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

static void a_changed_limit_is_like_one_given_at_opening(void **state) {
    (void)state;
    const size_t limits[] = {64 * (size_t)MIB, 8 * (size_t)MIB, 100 * (size_t)MIB, 0};
    Ops *changed = NULL;
    assert_ok(ops_open(&(OpsRequest){0}, &changed));
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        Ops *opened = NULL;
        assert_ok(ops_open(&(OpsRequest){.memory_limit = limits[i]}, &opened));
        assert_int_equal(ops_limit_of_plan(changed, opened->plan), limits[i]);
        assert_ok(ops_change_limit(changed, limits[i]));
        assert_string_equal(changed->plan, opened->plan);
        assert_int_equal(changed->memory_bytes, opened->memory_bytes);
        assert_int_equal(changed->buffer_limit_bytes, opened->buffer_limit_bytes);
        assert_int_equal(changed->held_bytes, opened->held_bytes);
        ops_close(opened);
    }
    assert_int_equal(ops_limit_of_plan(changed, "another card, 64 MiB"), 0);
    ops_close(changed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measuring_gives_what_allocating_takes),
        cmocka_unit_test(a_memory_limit_caps_the_sum_and_each_buffer),
        cmocka_unit_test(a_changed_limit_is_like_one_given_at_opening),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
