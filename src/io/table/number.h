// Decimal numbers in the cells of a table, whatever the locale.
#ifndef CLSEQ_IO_TABLE_NUMBER_H
#define CLSEQ_IO_TABLE_NUMBER_H

#include <stdbool.h>

// True if the whole cell is a number that a float can hold, such as "-1.5e3". `mark` is the decimal point or comma.
bool number_parse(const char *cell, char mark, float *value);
// True of digits with any signs, points and commas among them, as in "7", "1,234.5" and "2024-01-31".
bool cell_is_figures(const char *cell);
// True of a name, and false of what was meant as a number or as a missing one: "12%", "1,234.5", "NA", "".
bool cell_is_text(const char *cell);
// True of "0,125" and "1,5", but not of "1,234", where the comma may group thousands.
bool cell_has_decimal_comma(const char *cell);

#endif
