// The fixed arrays of a launch keep their bounds, in a release build too.
#include "ops/opencl/backend.h"
#include "support/testing.h"

static int open_device(void **state) {
    Ops *ops = NULL;
    assert_ok(ops_open(&(OpsRequest){0}, &ops));
    *state = opencl_of(ops);
    return 0;
}

static int close_device(void **state) {
    ops_close(*state);
    return 0;
}

static Launch start(OpenCl *cl) {
    Launch launch = {.overfull = true}; // as an earlier use may leave it
    launch_start(&launch, cl, "gather.cl", "gather", 1, 1);
    launch_define(&launch, "FROM_FLOAT", 1);
    launch_define(&launch, "TO_FLOAT", 1);
    return launch;
}

static void assert_full_and_no_more(OpenCl *cl, const Launch *full, const Launch *overfull) {
    assert_ok(launch_prepare(&cl->device, full));
    assert_int_equal(overfull->define_count, full->define_count);
    assert_int_equal(overfull->argument_count, full->argument_count);
    assert_memory_equal(overfull->bytes, full->bytes, full->byte_count);
    assert_fails(launch_prepare(&cl->device, overfull), FAULT_DEVICE, "a launch holds at most");
    assert_fails(launch_run(&cl->device, overfull), FAULT_DEVICE, "kernel gather: a launch holds at most");
    assert_false(cl->device.build_failed); // which would hide it behind a plainer kernel
}

static void a_define_too_many_is_refused(void **state) {
    Launch full = start(*state);
    for (int i = full.define_count; i < MAX_DEFINES; i++)
        launch_define(&full, "UNUSED", 1);
    Launch overfull = full;
    launch_define(&overfull, "UNUSED", 1);
    assert_full_and_no_more(*state, &full, &overfull);
}

static void an_argument_too_many_is_refused(void **state) {
    Launch full = start(*state);
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        LAUNCH_VALUE(&full, i);
    Launch overfull = full;
    int more = -1;
    LAUNCH_VALUE(&overfull, more);
    launch_replace_last(&overfull, &more);
    assert_full_and_no_more(*state, &full, &overfull);
}

static void a_byte_too_many_is_refused(void **state) {
    static const char bytes[MAX_ARGUMENT_BYTES];
    Launch full = start(*state);
    launch_argument(&full, bytes, sizeof bytes);
    Launch overfull = full;
    launch_argument(&overfull, bytes, 1);
    assert_full_and_no_more(*state, &full, &overfull);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_define_too_many_is_refused),
        cmocka_unit_test(an_argument_too_many_is_refused),
        cmocka_unit_test(a_byte_too_many_is_refused),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
