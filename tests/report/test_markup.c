// Text and charts at their extremes.
#include "report/chart.h"

#include "support/testing.h"

static void assert_shown(const char *text, int most, const char *expected) {
    Markup markup = {0};
    markup_text(&markup, text, most);
    assert_string_equal(markup.buffer.text, expected);
    free(markup.buffer.text);
}

static void text_is_valid_xml(void **state) {
    (void)state;
    assert_shown("<a b=\"'\">&", 20, "&#60;a b=&#34;&#39;&#34;&#62;&#38;");
    assert_shown("\x01\x1b\t\x7f", 20, "␁␛␉␡");
    assert_shown("\xff|\xc2\x85|\xef\xbf\xbf|\xed\xa0\x80|\xe2\x82", 20, "�|�|�|���|��");
}

static void long_text_is_cut_between_characters(void **state) {
    (void)state;
    assert_shown("äöü", 3, "äöü");
    assert_shown("äöüß", 3, "äöü…");
    assert_shown("漢字漢字", 5, "漢字…");
    assert_shown("a\u0301\u0301\u0301\u0301\u0301", 1, "a\u0301\u0301\u0301…");
}

static void counts_have_commas(void **state) {
    (void)state;
    Markup markup = {0};
    markup_count(&markup, 12003040);
    assert_string_equal(markup.buffer.text, "12,003,040");
    free(markup.buffer.text);
}

static void any_curve_makes_a_small_finite_chart(void **state) {
    (void)state;
    static const size_t COUNTS[] = {0, 1, 100000};
    static const double SCALES[] = {0, 1e-320, -3, 1e30, 1e300};
    Point *points = calloc(100000, sizeof *points);
    assert_non_null(points);
    for (size_t trial = 0; trial < COUNT_OF(COUNTS) * COUNT_OF(SCALES); trial++) {
        Curve curve = {.points = points, .count = COUNTS[trial % COUNT_OF(COUNTS)]};
        for (size_t i = 0; i < curve.count; i++)
            points[i] = (Point){(double)i, SCALES[trial / COUNT_OF(COUNTS)] * (double)(1 + i % 7)};
        Markup markup = {0};
        chart_draw_run(&markup, &curve, &curve, (double)curve.count);
        assert_null(strstr(markup.buffer.text, "nan"));
        assert_null(strstr(markup.buffer.text, "inf"));
        assert_in_range(markup.buffer.size, 100, 12000);
        free(markup.buffer.text);
    }
    free(points);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_valid_xml),
        cmocka_unit_test(long_text_is_cut_between_characters),
        cmocka_unit_test(counts_have_commas),
        cmocka_unit_test(any_curve_makes_a_small_finite_chart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
