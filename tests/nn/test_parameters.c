// The fixed arrays of a model's weights keep their bounds, in a release build too.
#include "nn/parameters.h"
#include "support/testing.h"

// Allocates so many matrices, with so many names of that length for the last.
static Status allocate(int matrices, int names, int name_length) {
    Ops *ops = NULL;
    assert_ok(ops_open(&(OpsRequest){.device = "reference"}, &ops));
    Parameters parameters = {.pool.ops = ops};
    const Parameter *last = NULL;
    for (int i = 0; i < matrices; i++)
        last = parameters_declare(&parameters, 2, 3);
    for (int i = 0; last && i < names; i++)
        parameters_name(&parameters, last->master, 2, INIT_ZERO, 0, "%0*d", name_length, i);
    assert_in_range(parameters.matrix_count, 1, MAX_PARAMETERS);
    assert_in_range(parameters.named_count, 0, MAX_NAMED_WEIGHTS);
    Status status = parameters_allocate(&parameters, true);
    parameters_release(&parameters);
    ops_close(ops);
    return status;
}

static void a_model_may_fill_every_array(void **state) {
    (void)state;
    assert_ok(allocate(MAX_PARAMETERS, MAX_NAMED_WEIGHTS, WEIGHT_NAME_SIZE - 1));
}

static void one_more_of_anything_is_refused(void **state) {
    (void)state;
    assert_fails(allocate(MAX_PARAMETERS + 1, 1, 3), FAULT_INPUT, "a model holds at most");
    assert_fails(allocate(1, MAX_NAMED_WEIGHTS + 1, 3), FAULT_INPUT, "a model holds at most");
    assert_fails(allocate(1, 1, WEIGHT_NAME_SIZE), FAULT_INPUT, "a model holds at most");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_may_fill_every_array),
        cmocka_unit_test(one_more_of_anything_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
