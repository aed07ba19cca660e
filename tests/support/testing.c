#include "support/testing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void fail_test(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

void assert_ok_at(Status status, const char *file, int line) {
    if (status)
        fail_test(file, line, "unexpected error: %s", status_message(status));
}

void assert_fails_at(Status status, Fault fault, const char *text, const char *file, int line) {
    if (!status)
        fail_test(file, line, "succeeded, but should fail with \"%s\"", text);
    if (status_fault(status) != fault || !strstr(status_message(status), text))
        fail_test(file, line, "got fault %d \"%s\", but expected fault %d with \"%s\"", status_fault(status),
                  status_message(status), fault, text);
    status_free(status);
}

void assert_close_at(double actual, double expected, double tolerance, const char *file, int line) {
    if (!isfinite(actual) || !isfinite(expected) || !(fabs(actual - expected) <= tolerance))
        fail_test(file, line, "%.9g is not within %g of %.9g", actual, tolerance, expected);
}

double relative_error(const float *actual, const float *expected, size_t count) {
    double difference = 0;
    double size = 0;
    for (size_t i = 0; i < count; i++) {
        double gap = (double)actual[i] - expected[i];
        difference += gap * gap;
        size += (double)expected[i] * expected[i];
    }
    if (!isfinite(difference))
        return INFINITY;
    return difference == 0 ? 0 : sqrt(difference / size);
}
