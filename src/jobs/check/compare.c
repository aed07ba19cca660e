#include "jobs/check/compare.h"

#include <math.h>

// One wrong element among a million hardly moves a norm, so each element may be off by only this many tolerances.
enum { ELEMENT_SLACK = 16 };

static bool same_word(ElementType type, Word a, Word b) {
    return a.integer == b.integer || (type != TYPE_I32 && isnan(a.number) && isnan(b.number));
}

static Status check_untouched(const TrialTensor *tensor) {
    Tensor view = tensor->view;
    for (int i = 0; i < tensor->whole.columns; i++) {
        if (same_word(view.type, tensor->before[i], tensor->after[i]))
            continue;
        int at = i - view.offset;
        if (at < 0 || at / view.stride >= view.rows || at % view.stride >= view.columns)
            return fail(FAULT_COMPUTE, "%s was written out of bounds, %d elements from its start", tensor->name, at);
        if (tensor->role == ROLE_INPUT)
            return fail(FAULT_COMPUTE, "the input %s was changed at [%d, %d]", tensor->name, at / view.stride,
                        at % view.stride);
    }
    return OK;
}

static int view_size(const TrialTensor *tensor) {
    return tensor->view.rows * tensor->view.columns;
}

// Element `index` of the view, counting along its rows.
static Word result_word(const TrialTensor *tensor, int index) {
    Tensor view = tensor->view;
    return tensor->after[view.offset + index / view.columns * view.stride + index % view.columns];
}

static double result_value(const TrialTensor *tensor, int index) {
    Word word = result_word(tensor, index);
    return tensor->view.type == TYPE_I32 ? (double)word.integer : (double)word.number;
}

// Over the finite elements.
static double root_mean_square(const TrialTensor *tensor) {
    double squares = 0;
    for (int i = 0; i < view_size(tensor); i++) {
        double value = result_value(tensor, i);
        squares += isfinite(value) ? value * value : 0;
    }
    return sqrt(squares / view_size(tensor));
}

// Integers and infinities must be equal. NaN equals nothing.
static double relative_error(const TrialTensor *actual, const TrialTensor *expected, int *worst_index) {
    double typical = root_mean_square(expected);
    double squares = 0;
    double worst = 0;
    for (int i = 0; i < view_size(actual); i++) {
        double wanted = result_value(expected, i);
        if (result_value(actual, i) == wanted)
            continue;
        double gap = fabs(result_value(actual, i) - wanted);
        double share = actual->view.type == TYPE_I32 || !isfinite(gap) ? INFINITY : gap / (fabs(wanted) + typical);
        squares += gap * gap;
        if (share > worst) {
            worst = share;
            *worst_index = i;
        }
    }
    return worst == 0 ? 0 : fmax(sqrt(squares / view_size(actual)) / typical, worst / ELEMENT_SLACK);
}

static Status compare_result(const TrialTensor *actual, const TrialTensor *expected, double tolerance, double *error) {
    int at = 0;
    double own_error = relative_error(actual, expected, &at);
    *error = fmax(*error, own_error);
    if (own_error <= tolerance)
        return OK;
    return fail(FAULT_COMPUTE, "%s[%d, %d] is %.7g, but the reference has %.7g", actual->name,
                at / actual->view.columns, at % actual->view.columns, result_value(actual, at),
                result_value(expected, at));
}

Status compare_with_reference(const Trial *device, const Trial *reference, double tolerance, double *error) {
    for (size_t i = 0; i < device->count; i++) {
        TRY(check_untouched(&device->tensors[i]));
        if (device->tensors[i].role == ROLE_RESULT)
            TRY(compare_result(&device->tensors[i], &reference->tensors[i], tolerance, error));
    }
    return OK;
}

Status compare_repeat(const Trial *first, const Trial *second) {
    for (size_t i = 0; i < first->count; i++) {
        const TrialTensor *tensor = &first->tensors[i];
        for (int at = 0; tensor->role == ROLE_RESULT && at < view_size(tensor); at++)
            if (result_word(tensor, at).integer != result_word(&second->tensors[i], at).integer)
                return fail(FAULT_COMPUTE, "%s[%d, %d] differs from one run to the next", tensor->name,
                            at / tensor->view.columns, at % tensor->view.columns);
    }
    return OK;
}
