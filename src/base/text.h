// Formatted strings on the heap.
#ifndef CLSEQ_BASE_TEXT_H
#define CLSEQ_BASE_TEXT_H

#include "base/status.h"

#include <stdarg.h>

// The caller frees the result, which is NULL when memory runs out.
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);
char *text_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

#endif
