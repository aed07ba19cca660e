// cmocka, and the assertions that it lacks.
#ifndef CLSEQ_TESTS_SUPPORT_TESTING_H
#define CLSEQ_TESTS_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// cmocka's fail() would hide ours, and its fail_msg() is written in terms of it.
#undef fail
#undef fail_msg
#define fail_msg(...) fail_test(__FILE__, __LINE__, __VA_ARGS__)

#include "base/status.h"

enum { EXIT_SKIPPED = 77 };

#define assert_ok(status) assert_ok_at(status, __FILE__, __LINE__)
// The status is an error of this fault, and its message holds `text`. Frees it.
#define assert_fails(status, fault, text) assert_fails_at(status, fault, text, __FILE__, __LINE__)
// |actual - expected| <= tolerance. Unlike with assert_float_equal, NaN and infinity never pass.
#define assert_close(actual, expected, tolerance) assert_close_at(actual, expected, tolerance, __FILE__, __LINE__)

// |actual - expected| / |expected| in the Euclidean norm: 0 for equal arrays, and infinity if a value is not finite.
double relative_error(const float *actual, const float *expected, size_t count);

_Noreturn void fail_test(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);
void assert_ok_at(Status status, const char *file, int line);
void assert_fails_at(Status status, Fault fault, const char *text, const char *file, int line);
void assert_close_at(double actual, double expected, double tolerance, const char *file, int line);

#endif
