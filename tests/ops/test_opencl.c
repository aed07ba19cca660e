// Every operation of the OpenCL back end, against the reference.
#include "jobs/check.h"
#include "support/testing.h"

static void print_failure(void *context, const CheckResult *result) {
    (void)context;
    if (!result->passed)
        print_error("%s: error %.2g, tolerance %.2g: %s\n", result->name, result->error, result->tolerance,
                    result->problem);
}

static void assert_check_passes(OpsRequest request) {
    Ops *ops;
    assert_ok(ops_open(&request, &ops));
    print_message("%s\n", ops->plan);
    Status status = check_run(ops, &(CheckRequest){.report = print_failure});
    ops_close(ops);
    assert_ok(status);
}

static void the_default_kernels_pass(void **state) {
    (void)state;
    assert_check_passes((OpsRequest){0});
}

static void the_portable_kernels_pass(void **state) {
    (void)state;
    assert_check_passes((OpsRequest){.portable = true});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_kernels_pass),
        cmocka_unit_test(the_portable_kernels_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
