// Writes a run's report: one HTML page with no scripts, which loads nothing else.
#ifndef CLSEQ_REPORT_PAGE_H
#define CLSEQ_REPORT_PAGE_H

#include "report/heat_map.h"
#include "report/history.h"

// What a model shows of its work. All zeros shows nothing, and either part may be left out.
typedef struct {
    const char *title;           // of the table
    const char *const *headings; // of its columns, ended by NULL
    LineList cells;              // row by row
    const char *map_title, *map_caption;
    HeatMap map;
} Showcase;

void showcase_free(Showcase *showcase);

typedef struct {
    const char *name;  // of the run
    const char *items; // what the loss is the mean of, in the plural
    const History *history;
    int steps;     // that the run is to take
    bool finished; // it takes no more
    const Showcase *showcase;
} Page;

MUST_CHECK Status page_write(const Page *page, const char *path);

#endif
