// The check itself: it must catch a back end that is the reference with one defect.
#include "base/memory.h"
#include "jobs/check.h"
#include "jobs/check/cases.h"
#include "ops/reference/internal.h"
#include "support/models.h"
#include "support/testing.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    int passed, failed;
    char first_problem[256];
} Tally;

static void count_result(void *context, const CheckResult *result) {
    Tally *tally = context;
    assert_int_equal(result->passed, result->error <= result->tolerance);
    assert_int_equal(result->passed, result->problem == NULL);
    if (result->passed)
        tally->passed++;
    else if (tally->failed++ == 0)
        (void)snprintf(tally->first_problem, sizeof tally->first_problem, "%s", result->problem);
}

static Status check_with(Ops *ops, const Backend *backend, CheckRequest request, Tally *tally) {
    const Backend *sound = ops->backend;
    request.report = count_result;
    request.context = tally;
    ops->backend = backend;
    Status status = check_run(ops, &request);
    ops->backend = sound;
    assert_int_equal(ops->held_bytes, 0);
    return status;
}

static Tally assert_caught(Ops *ops, const Backend *broken, const char *filter, const char *problem) {
    Tally tally = {0};
    assert_fails(check_with(ops, broken, (CheckRequest){.filter = filter}, &tally), FAULT_COMPUTE, "checks failed");
    if (!strstr(tally.first_problem, problem))
        fail_msg("%s: expected \"%s\" in \"%s\"", filter, problem, tally.first_problem);
    return tally;
}

static void the_reference_passes(void **state) {
    Ops *ops = *state;
    Tally tally = {0};
    assert_ok(check_with(ops, ops->backend, (CheckRequest){.quick = true}, &tally));
    int quick_cases = 0;
    for (const CheckCase *test = check_cases; test->name; test++)
        quick_cases += !(test->flags & LARGE);
    assert_int_equal(tally.passed, quick_cases);
}

static void names_are_unique_and_a_filter_must_match_one(void **state) {
    for (const CheckCase *test = check_cases; test->name; test++)
        for (const CheckCase *earlier = check_cases; earlier < test; earlier++)
            assert_string_not_equal(earlier->name, test->name);
    assert_fails(check_run(*state, &(CheckRequest){.filter = "no-such-case"}), FAULT_INPUT, "no-such-case");
    assert_fails(check_run(*state, &(CheckRequest){.filter = "gemm/", .exact = true}), FAULT_INPUT, "gemm/");
}

#define DEFINE_IDLE(name, Arguments)                                                                                   \
    static Status idle_##name(Ops *ops, const Arguments *arguments) {                                                  \
        (void)ops, (void)arguments;                                                                                    \
        return OK;                                                                                                     \
    }
OPERATIONS(DEFINE_IDLE)

static void any_operation_that_does_nothing_is_caught(void **state) {
    Ops *ops = *state;
#define ASSERT_IDLE_CAUGHT(name, Arguments)                                                                            \
    {                                                                                                                  \
        Backend broken = *ops->backend;                                                                                \
        broken.name = idle_##name;                                                                                     \
        assert_fails(check_with(ops, &broken, (CheckRequest){.quick = true}, &(Tally){0}), FAULT_COMPUTE, "failed");   \
    }
    OPERATIONS(ASSERT_IDLE_CAUGHT)
}

static float *last_element(Tensor tensor) {
    return float_row(tensor, tensor.rows - 1) + tensor.columns - 1;
}

typedef enum {
    SLIGHTLY_OFF,
    ONE_ELEMENT_OFF,
    ONE_NAN,
    WRITES_BEFORE,
    WRITES_PAST_END,
    ADDS_BETWEEN_ROWS,
    READS_PAST_END,
    READS_OUTPUT,
    CHANGES_INPUT,
    UNREPEATABLE,
    FAILS_TO_BUILD,
} Defect;

static Defect defect;

static Status defective_gemm(Ops *ops, const Gemm *gemm) {
    static int calls;
    float *last = last_element(gemm->c);
    float old_last = *last;
    TRY(reference_gemm(ops, gemm));
    switch (defect) {
    case SLIGHTLY_OFF:
        for (int row = 0; row < gemm->c.rows; row++)
            for (int column = 0; column < gemm->c.columns; column++)
                float_row(gemm->c, row)[column] *= 1.0001F;
        break;
    case ONE_ELEMENT_OFF: // too little to show in the norm
        *last += 2e-3F;
        break;
    case ONE_NAN:
        *last = NAN;
        break;
    case WRITES_BEFORE:
        float_row(gemm->c, 0)[-1] = 0;
        break;
    case WRITES_PAST_END:
        last[gemm->c.stride] = 0;
        break;
    case ADDS_BETWEEN_ROWS:
        float_row(gemm->c, 0)[gemm->c.columns] += 0.01F;
        break;
    case READS_PAST_END:
        *last += 0 * last_element(gemm->a)[1];
        break;
    case READS_OUTPUT:
        *last += 0 * old_last;
        break;
    case CHANGES_INPUT:
        *last_element(gemm->b) = 0;
        break;
    case UNREPEATABLE:
        *last = nextafterf(*last, calls++ % 2 ? INFINITY : -INFINITY);
        break;
    case FAILS_TO_BUILD:
        return gemm->transpose_a ? OK : fail(FAULT_DEVICE, "the build failed");
    }
    return OK;
}

static void each_kind_of_defect_is_caught_and_named(void **state) {
    static const char *const problems[] = {[SLIGHTLY_OFF] = "the reference has",
                                           [ONE_ELEMENT_OFF] = "c[299, 1002] is",
                                           [ONE_NAN] = "nan",
                                           [WRITES_BEFORE] = "c was written out of bounds",
                                           [WRITES_PAST_END] = "c was written out of bounds",
                                           [ADDS_BETWEEN_ROWS] = "c was written out of bounds",
                                           [READS_PAST_END] = "nan",
                                           [READS_OUTPUT] = "nan",
                                           [CHANGES_INPUT] = "the input b was changed",
                                           [UNREPEATABLE] = "from one run to the next",
                                           [FAILS_TO_BUILD] = "the build failed"};
    Backend broken = *((Ops *)*state)->backend;
    broken.gemm = defective_gemm;
    for (defect = 0; defect < COUNT_OF(problems); defect++)
        assert_caught(*state, &broken, defect == ONE_ELEMENT_OFF ? "gemm/ragged-linear" : "gemm/odd-linear",
                      problems[defect]);
}

static void the_check_goes_on_after_a_failed_build(void **state) {
    Backend broken = *((Ops *)*state)->backend;
    broken.gemm = defective_gemm;
    defect = FAILS_TO_BUILD;
    Tally tally = assert_caught(*state, &broken, "gemm/odd", "the build failed");
    assert_true(tally.failed > 1 && tally.passed > 0);
}

static Status beam_step_with_wrong_token(Ops *ops, const BeamStep *step) {
    TRY(reference_beam_step(ops, step));
    ++*int_row(step->tokens, step->tokens.rows - 1);
    return OK;
}

static void integers_must_be_exact(void **state) {
    Backend broken = *((Ops *)*state)->backend;
    broken.beam_step = beam_step_with_wrong_token;
    assert_caught(*state, &broken, "beam_step/aligned", "tokens[184, 0]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_passes),
        cmocka_unit_test(names_are_unique_and_a_filter_must_match_one),
        cmocka_unit_test(any_operation_that_does_nothing_is_caught),
        cmocka_unit_test(each_kind_of_defect_is_caught_and_named),
        cmocka_unit_test(the_check_goes_on_after_a_failed_build),
        cmocka_unit_test(integers_must_be_exact),
    };
    return cmocka_run_group_tests(tests, reference_setup, ops_teardown);
}
