// Shows a comparison of devices.
#ifndef CLSEQ_REPORT_COMPARISON_PAGE_H
#define CLSEQ_REPORT_COMPARISON_PAGE_H

#include "report/comparison.h"

// HTML: the table, the plots, the devices and the settings.
MUST_CHECK Status comparison_write_page(const Comparison *comparison, const char *path);
// SVG: the plots and their legend.
MUST_CHECK Status comparison_write_plots(const Comparison *comparison, const char *path);

#endif
