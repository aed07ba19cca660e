#include "support/testing.h"

#include "base/memory.h"
#include "base/random.h"
#include "io/table/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void printed_floats_read_back_to_the_bit(void **state) {
    (void)state;
    Random random = {1};
    for (int round = 0; round < 200000; round++) {
        uint32_t bits = (uint32_t)random_next(&random);
        float value = 0, read = 0;
        memcpy(&value, &bits, sizeof value);
        char text[128];
        (void)snprintf(text, sizeof text, round % 2 ? "%.9g" : "%.60f", value);
        assert_int_equal(number_parse(text, '.', &read), isfinite(value) != 0);
        if (isfinite(value))
            assert_memory_equal(&read, &value, sizeof value);
    }
}

static void numbers_as_people_write_them(void **state) {
    (void)state;
    static const struct {
        const char *cell;
        char mark;
        float value;
    } cases[] = {{"+.5", '.', 0.5F},         {"5.", '.', 5},           {"−1,25E+2", ',', -125}, {"007", '.', 7},
                 {"1e-99999999999", '.', 0}, {"0e99999999999", '.', 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        float value = NAN;
        assert_true(number_parse(cases[i].cell, cases[i].mark, &value));
        assert_close(value, cases[i].value, 0);
    }
}

static void anything_else_is_refused(void **state) {
    (void)state;
    static const char *const cells[] = {"", "-", ".", "e5", "1e", "1e+", "1,5", "1.2.3", "1 2", "0x10", "5%", "3.5e38"};
    float value = 0;
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        assert_false(number_parse(cells[i], '.', &value));
}

static void a_comma_that_may_group_thousands_is_no_decimal_mark(void **state) {
    (void)state;
    assert_true(cell_has_decimal_comma("1,5") && cell_has_decimal_comma("-0,125") &&
                cell_has_decimal_comma("1234,567"));
    assert_false(cell_has_decimal_comma("1,234") || cell_has_decimal_comma("-123,456") ||
                 cell_has_decimal_comma("1,234.5"));
}

static void missing_values_are_not_names(void **state) {
    (void)state;
    assert_true(cell_is_text("x1") && cell_is_text("größe") && cell_is_text(","));
    assert_false(cell_is_text("NaN") || cell_is_text("#N/A") || cell_is_text("12%") || cell_is_text(""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printed_floats_read_back_to_the_bit),
        cmocka_unit_test(numbers_as_people_write_them),
        cmocka_unit_test(anything_else_is_refused),
        cmocka_unit_test(a_comma_that_may_group_thousands_is_no_decimal_mark),
        cmocka_unit_test(missing_values_are_not_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
