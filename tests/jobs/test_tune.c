// The tuner on PoCL, from a start so slow that no noise can hide the gain.
#include "device/saved_tuning.h"
#include "jobs/tune.h"
#include "support/scratch.h"
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

static void ignore_device(void *context, const Ops *ops) {
    (void)context;
    (void)ops;
}

static void keep_verdict(void *context, const Attempt *attempt) {
    assert_string_equal(attempt->change, "cpu_shapes=1");
    *(Verdict *)context = attempt->verdict;
}

static Ops *open_pocl(void) {
    Ops *ops = NULL;
    assert_ok(ops_open(&(OpsRequest){.platform = "pocl"}, &ops));
    return ops;
}

static void a_gain_is_saved_for_later_runs(void **state) {
    Ops *ops = open_pocl(); // PoCL now has the usual folder for its own cache
    setenv("XDG_CACHE_HOME", scratch_path(*state, "cache"), 1);
    Tuning slow = *ops->tuning;
    slow.cpu_shapes = 0;
    slow.persistent_tiles = 7; // of no effect here, and so to be kept
    assert_ok(tuning_save(ops->info, ops->mode, &slow));
    ops_close(ops);

    Verdict verdict = VERDICT_REJECTED;
    TuneRequest request = {{.platform = "pocl"}, 600, ignore_device, keep_verdict, &verdict};
    TuneResult result;
    assert_ok(tune_run(&request, &result));
    assert_int_equal(verdict, VERDICT_KEPT);
    assert_true(result.finished);
    assert_true(result.ms_after[0] < result.ms_before[0]);
    assert_string_equal(result.change, "persistent_tiles=7");
    ops = open_pocl();
    assert_int_equal(ops->tuning->cpu_shapes, 1);
    assert_non_null(strstr(ops->name, "saved tuning"));
    ops_close(ops);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_gain_is_saved_for_later_runs, scratch_setup, scratch_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
