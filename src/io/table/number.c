#include "io/table/number.h"

#include "io/text/unicode.h"

#include <math.h>
#include <strings.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "\xe2\x88\x92"

static const uint64_t FULL_MANTISSA = 1000000000000000000U;
static const double FLOAT_OVERFLOW = 0x1.ffffffp127; // the least that rounds to infinity
enum { FAR_EXPONENT = 1 << 24 };

// mantissa * 10^exponent
typedef struct {
    uint64_t mantissa;
    int exponent, digits;
} Decimal;

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static const char *skip_sign(const char *at, bool *negative) {
    bool typographic = *at == *MINUS_SIGN && strncmp(at, MINUS_SIGN, strlen(MINUS_SIGN)) == 0;
    *negative = typographic || *at == '-';
    return at + (typographic ? strlen(MINUS_SIGN) : *at == '-' || *at == '+');
}

static const char *read_digits(const char *at, bool in_fraction, Decimal *decimal) {
    for (; is_digit(*at); at++, decimal->digits++) {
        bool kept = decimal->mantissa < FULL_MANTISSA;
        if (kept)
            decimal->mantissa = decimal->mantissa * 10 + (uint64_t)(*at - '0');
        decimal->exponent += !kept - in_fraction;
    }
    return at;
}

// `at` is the letter, and stays there unless digits follow.
static const char *read_exponent(const char *at, Decimal *decimal) {
    bool negative = false;
    const char *end = skip_sign(at + 1, &negative);
    if (!is_digit(*end))
        return at;
    int exponent = 0;
    for (; is_digit(*end); end++)
        exponent = min_int(exponent * 10 + (*end - '0'), FAR_EXPONENT);
    decimal->exponent += negative ? -exponent : exponent;
    return end;
}

// Within a few units of a double's last place, which is far below a float's.
static double decimal_value(Decimal decimal) {
    static const double POWERS[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    if (decimal.exponent <= 0 && -decimal.exponent < (int)COUNT_OF(POWERS))
        return (double)decimal.mantissa / POWERS[-decimal.exponent];
    return decimal.mantissa ? (double)decimal.mantissa * pow(10, decimal.exponent) : 0;
}

bool number_parse(const char *cell, char mark, float *value) {
    Decimal decimal = {0};
    bool negative = false;
    const char *at = read_digits(skip_sign(cell, &negative), false, &decimal);
    if (*at == mark)
        at = read_digits(at + 1, true, &decimal);
    if (*at == 'e' || *at == 'E')
        at = read_exponent(at, &decimal);
    double size = decimal_value(decimal);
    if (*at || !decimal.digits || size >= FLOAT_OVERFLOW)
        return false;
    *value = (float)(negative ? -size : size);
    return true;
}

bool cell_is_figures(const char *cell) {
    return strpbrk(cell, DIGITS) && !cell[strspn(cell, DIGITS "+-.,")];
}

bool cell_is_text(const char *cell) {
    static const char *const MISSING[] = {"",    "-",    "?",    ".",    "na",  "n/a", "#n/a",
                                          "nan", "-nan", "null", "none", "inf", "-inf"};
    for (size_t i = 0; i < COUNT_OF(MISSING); i++)
        if (strcasecmp(cell, MISSING[i]) == 0)
            return false;
    int32_t code = 0;
    unicode_next(cell, strlen(cell), &code);
    utf8proc_category_t category = utf8proc_category(code);
    return !strpbrk(cell, DIGITS) || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO);
}

bool cell_has_decimal_comma(const char *cell) {
    float value = 0;
    bool negative = false;
    const char *comma = strchr(cell, ','), *whole = skip_sign(cell, &negative);
    return comma && number_parse(cell, ',', &value) && (strlen(comma + 1) != 3 || *whole == '0' || comma - whole > 3);
}
