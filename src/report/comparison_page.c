#include "report/comparison_page.h"

#include "report/frame.h"

#include <math.h>

enum { METRIC_COLUMNS = 20, LEGEND_COLUMNS = 110 };
enum { MARGIN = 16, LEGEND_ROW = 20, TITLE_HEIGHT = 34, PANEL_HEIGHT = TITLE_HEIGHT + CHART_HEIGHT }; // pixels

// Curves often coincide, so each but the first has gaps through which the earlier ones show.
static const char *const TRACE_STYLES[] = {"d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7"};
#define TRACE_STYLE_SHEET                                                                                              \
    ".d0{color:#8590a2}.d1{color:#3b82f6}.d2{color:#e8650e}.d3{color:#16a34a}.d4{color:#c04be0}.d5{color:#e11d48}"     \
    ".d6{color:#0ea5b0}.d7{color:#b58900}.d0 polyline{stroke-width:5;opacity:.6}\n"                                    \
    ".d2 polyline{stroke-dasharray:6 5}.d3 polyline{stroke-dasharray:2 4}.d4 polyline{stroke-dasharray:10 7}"          \
    ".d5 polyline{stroke-dasharray:4 9}.d6 polyline{stroke-dasharray:8 3 2 3}.d7 polyline{stroke-dasharray:1 3}\n"     \
    ".d0 circle{stroke:currentColor;stroke-width:4}.d1 circle{stroke:currentColor;stroke-width:2}\n"

static const char PAGE_STYLE[] = TRACE_STYLE_SHEET
    "table{table-layout:auto;font-variant-numeric:tabular-nums}td:first-child{min-width:220px}\n"
    "th+th,td+td{text-align:right;white-space:nowrap}.key{width:30px;height:12px;margin-right:8px}\n"
    "#results p{margin:10px 0 0}#devices dt{color:inherit;margin-top:8px}#devices dd{color:var(--faint)}\n";

static const char PICTURE_STYLE[] =
    TRACE_STYLE_SHEET "text{font:13px system-ui,sans-serif;fill:#1b2433}.title{font-weight:600}\n"
                      ".chart text{font-size:11px;fill:#5d6b82}.rule{stroke:#e2e7ef}circle{fill:currentColor}\n"
                      "polyline{fill:none;stroke:currentColor;stroke-width:1.8;stroke-linejoin:round}\n";

static const char *style_of(size_t index) {
    return TRACE_STYLES[index % COUNT_OF(TRACE_STYLES)];
}

static void add_plot_title(Markup *markup, const Comparison *comparison, Plot plot) {
    if (plot == PLOT_LOSS_BY_TIME || plot == PLOT_LOSS_BY_STEP) {
        markup_add(markup, "Training loss");
    } else {
        markup_add(markup, "Validation ");
        markup_text(markup, comparison->metric ? metric_title(comparison->metric) : "loss", METRIC_COLUMNS);
    }
    if (plot == PLOT_SCORE_BY_TIME || plot == PLOT_LOSS_BY_TIME)
        markup_add(markup, " against time, in seconds");
    else
        markup_add(markup, " by %s", plot == PLOT_SCORE_BY_EPOCH && comparison->steps_per_epoch ? "epoch" : "step");
}

static void draw_plot(Markup *markup, const Comparison *comparison, Plot plot) {
    bool scores = plot == PLOT_SCORE_BY_TIME || plot == PLOT_SCORE_BY_EPOCH;
    Trace traces[MOST_CONTENDERS];
    Chart chart = {.traces = traces, .count = comparison->count, .unit = "step", .zoomed = scores};
    for (size_t i = 0; i < comparison->count; i++) {
        traces[i] = (Trace){&comparison->standings[i].curves[plot], style_of(i), scores};
        chart.end = fmax(chart.end, comparison->standings[i].steps);
    }
    if (plot == PLOT_SCORE_BY_TIME || plot == PLOT_LOSS_BY_TIME) {
        chart.unit = "second";
        chart.scale = SCALE_LOGARITHMIC;
    } else if (scores && comparison->steps_per_epoch) {
        chart.unit = "epoch";
        chart.end /= comparison->steps_per_epoch;
        chart.scale = chart.end < 2 ? SCALE_FRACTIONAL : SCALE_WHOLE;
    }
    chart_draw(markup, &chart);
}

// A sample of a device's line, 30 x 12 pixels.
static void draw_key(Markup *markup, size_t index) {
    markup_add(markup, "<g class=\"%s\"><polyline points=\"0,6 30,6\"/><circle cx=\"15\" cy=\"6\" r=\"3.5\"/></g>",
               style_of(index));
}

static void add_name(Markup *markup, const Comparison *comparison, size_t index, int columns) {
    Cell name = comparison_cell(comparison, &comparison->standings[index], COLUMN_DEVICE);
    markup_text(markup, name.text, columns);
}

// A NULL `standing` gives the headings.
static void add_row(Markup *markup, const Comparison *comparison, const Standing *standing) {
    const char *tag = standing ? "td" : "th";
    markup_add(markup, "<tr>");
    for (TableColumn column = 0; column < COLUMN_COUNT; column++) {
        Cell heading = comparison_cell(comparison, NULL, column), cell = comparison_cell(comparison, standing, column);
        if (!*heading.text)
            continue;
        markup_add(markup, "<%s>", tag);
        if (standing && column == COLUMN_DEVICE) {
            markup_add(markup, "<svg class=\"key\">");
            draw_key(markup, (size_t)(standing - comparison->standings));
            markup_add(markup, "</svg>");
        }
        markup_text(markup, cell.text, NAME_COLUMNS);
        markup_add(markup, "</%s>", tag);
    }
    markup_add(markup, "</tr>\n");
}

static void add_table(Markup *markup, const Comparison *comparison) {
    markup_add(markup, "<section id=\"results\"><div class=\"scroll\"><table>\n");
    add_row(markup, comparison, NULL);
    for (size_t i = 0; i < comparison->count; i++)
        add_row(markup, comparison, &comparison->standings[i]);
    markup_add(markup,
               "</table></div>\n<p>The time includes validation; ~ marks an estimate for a run that was stopped. The "
               "speed-up is that of a step, over the sequential reference. Loss and score are those of the best "
               "validation. The loss gap is the largest difference from the reference's training loss in the first %d "
               "steps.</p></section>\n",
               EARLY_STEPS);
}

static void add_detail(Markup *markup, const char *label, const char *text) {
    if (!text)
        return;
    markup_add(markup, "<dd>%s: ", label);
    markup_text(markup, text, CELL_COLUMNS);
    markup_add(markup, "</dd>");
}

static void add_devices(Markup *markup, const Comparison *comparison) {
    markup_add(markup, "<section id=\"devices\"><h2>Devices</h2><dl>\n");
    for (size_t i = 0; i < comparison->count; i++) {
        const Standing *standing = &comparison->standings[i];
        markup_add(markup, "<dt>");
        add_name(markup, comparison, i, NAME_COLUMNS);
        markup_add(markup, "</dt>");
        add_detail(markup, "machine", standing->machine);
        add_detail(markup, "plan", standing->plan);
        add_detail(markup, OUTCOME_NAMES[standing->outcome], standing->reason);
    }
    markup_add(markup, "</dl></section>\n");
}

Status comparison_write_page(const Comparison *comparison, const char *path) {
    Markup markup = {0};
    frame_open(&markup, "Devices compared", PAGE_STYLE);
    markup_add(&markup, "<p>The same run of clseq ");
    markup_text(&markup, comparison->command, NAME_COLUMNS);
    markup_add(&markup, " on each</p></header>\n");
    add_table(&markup, comparison);
    markup_add(&markup, "<div class=\"charts\">\n");
    for (Plot plot = 0; plot < PLOT_COUNT; plot++) {
        markup_add(&markup, "<section class=\"plot\"><h2>");
        add_plot_title(&markup, comparison, plot);
        markup_add(&markup, "</h2>\n");
        draw_plot(&markup, comparison, plot);
        markup_add(&markup, "</section>\n");
    }
    markup_add(&markup, "</div>\n");
    add_devices(&markup, comparison);
    if (comparison->settings)
        frame_add_settings(&markup, comparison->settings);
    return frame_save(&markup, path);
}

Status comparison_write_plots(const Comparison *comparison, const char *path) {
    int top = MARGIN + LEGEND_ROW * (int)comparison->count;
    int width = 2 * (CHART_WIDTH + MARGIN), height = top + PLOT_COUNT / 2 * PANEL_HEIGHT + MARGIN;
    Markup markup = {0};
    markup_add(&markup,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n"
               "<style>\n%s</style>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
               width, height, width, height, PICTURE_STYLE);
    for (size_t i = 0; i < comparison->count; i++) {
        markup_add(&markup, "<g class=\"legend\" transform=\"translate(%d %d)\">", 2 * MARGIN,
                   MARGIN + LEGEND_ROW * (int)i);
        draw_key(&markup, i);
        markup_add(&markup, "<text x=\"40\" y=\"10\">");
        add_name(&markup, comparison, i, LEGEND_COLUMNS);
        markup_add(&markup, "</text></g>\n");
    }
    for (int plot = 0; plot < PLOT_COUNT; plot++) {
        int x = MARGIN + plot % 2 * CHART_WIDTH, y = top + plot / 2 * PANEL_HEIGHT + TITLE_HEIGHT;
        markup_add(&markup, "<text class=\"title\" x=\"%d\" y=\"%d\">", x + MARGIN, y - 6);
        add_plot_title(&markup, comparison, (Plot)plot);
        markup_add(&markup, "</text>\n<svg x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\">", x, y, CHART_WIDTH,
                   CHART_HEIGHT);
        draw_plot(&markup, comparison, (Plot)plot);
        markup_add(&markup, "</svg>\n");
    }
    markup_add(&markup, "</svg>\n");
    return markup_save(&markup, path);
}
