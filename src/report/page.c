#include "report/page.h"

#include "report/frame.h"

#include <math.h>

void showcase_free(Showcase *showcase) {
    line_list_free(&showcase->cells);
    heat_map_free(&showcase->map);
}

static double number_in(const json_t *record, const char *key) {
    return json_number_value(json_object_get(record, key));
}

static void add_header(Markup *markup, const Page *page) {
    const History *history = page->history;
    frame_open(markup, page->name, "");
    bool early = history->step < page->steps;
    markup_add(markup, "<p>clseq training run · %s step ",
               !page->finished ? "at"
               : early         ? "stopped early at"
                               : "complete at");
    markup_count(markup, history->step);
    if (early) {
        markup_add(markup, " of ");
        markup_count(markup, page->steps);
    }
    if (history->resumes)
        markup_add(markup, " · resumed %d time%s", history->resumes, history->resumes == 1 ? "" : "s");
    markup_add(markup, "</p></header>\n");
}

static void add_duration(Markup *markup, double seconds) {
    long whole = lround(seconds);
    if (whole < 60)
        markup_add(markup, "%.1f s", seconds);
    else if (whole < 3600)
        markup_add(markup, "%ld min %ld s", whole / 60, whole % 60);
    else
        markup_add(markup, "%ld h %ld min", whole / 3600, whole / 60 % 60);
}

static void add_best(Markup *markup, const History *history) {
    if (history->curves[SERIES_SCORE].count)
        markup_add(markup, "<div><dt>Best %s</dt><dd>%.2f</dd></div>\n", metric_title(history->metric),
                   number_in(history->best, history->metric));
    markup_add(markup, "<div><dt>Validation loss</dt><dd>%.3f</dd></div>\n<div><dt>Model kept from step</dt><dd>",
               number_in(history->best, "loss"));
    markup_count(markup, llround(number_in(history->best, "step")));
    markup_add(markup, "</dd></div>\n");
}

static void add_figures(Markup *markup, const History *history) {
    markup_add(markup, "<dl class=\"figures\">\n");
    if (history->best)
        add_best(markup, history);
    markup_add(markup, "<div><dt>Training time</dt><dd>");
    add_duration(markup, history->seconds);
    markup_add(markup, "</dd></div>\n");
    if (history->start) {
        markup_add(markup, "<div><dt>Weights</dt><dd>");
        markup_count(markup, llround(number_in(history->start, "parameters")));
        markup_add(markup, "</dd></div>\n");
    }
    markup_add(markup, "</dl>\n");
}

static void add_charts(Markup *markup, const Page *page) {
    const Curve *curves = page->history->curves;
    double steps = page->finished ? page->history->step : page->steps;
    markup_add(markup, "<div class=\"charts\">\n<section id=\"loss\"><h2>Loss</h2><p>By step: <span "
                       "class=\"training\">━ training</span>, with its regularisation, and <span "
                       "class=\"validation\">● validation</span></p>\n");
    chart_draw_run(markup, &curves[SERIES_LOSS], &curves[SERIES_VALID_LOSS], steps);
    if (curves[SERIES_SCORE].count) {
        markup_add(markup, "</section>\n<section id=\"score\"><h2>Score</h2><p>Validation %s, by step</p>\n",
                   metric_title(page->history->metric));
        chart_draw_run(markup, NULL, &curves[SERIES_SCORE], steps);
    } else {
        markup_add(markup, "</section>\n<section id=\"score\"><h2>Score</h2><p>Validation loss, by step</p>\n");
        chart_draw_run(markup, NULL, &curves[SERIES_VALID_LOSS], steps);
    }
    markup_add(markup, "</section>\n<section id=\"speed\"><h2>Speed</h2><p>In %s a second, by step</p>\n", page->items);
    chart_draw_run(markup, &curves[SERIES_SPEED], NULL, steps);
    markup_add(markup, "</section>\n<section id=\"rate\"><h2>Learning rate</h2><p>By step</p>\n");
    chart_draw_run(markup, &curves[SERIES_RATE], NULL, steps);
    markup_add(markup, "</section>\n</div>\n");
}

static void add_samples(Markup *markup, const Showcase *showcase) {
    size_t columns = 0;
    markup_add(markup, "<section id=\"samples\"><h2>%s</h2><p>From the latest validation</p>\n<table>\n<tr>",
               showcase->title);
    for (; showcase->headings[columns]; columns++)
        markup_add(markup, "<th>%s</th>", showcase->headings[columns]);
    for (size_t i = 0; columns && i < showcase->cells.count; i++) {
        markup_add(markup, "%s<td dir=\"auto\">", i % columns ? "" : "</tr>\n<tr>");
        markup_text(markup, line_list_at(&showcase->cells, i), CELL_COLUMNS);
        markup_add(markup, "</td>");
    }
    markup_add(markup, "</tr>\n</table></section>\n");
}

static void add_map(Markup *markup, const Showcase *showcase) {
    markup_add(markup, "<section id=\"map\"><h2>%s</h2><p>%s</p>\n<div class=\"scroll\">", showcase->map_title,
               showcase->map_caption);
    heat_maps_draw(markup, &showcase->map, 1);
    markup_add(markup, "</div></section>\n");
}

static void add_setup(Markup *markup, const json_t *start) {
    markup_add(markup, "<section id=\"device\"><h2>Device</h2>");
    frame_add_value(markup, json_object_get(start, "plan"));
    markup_add(markup, "</section>\n");
    frame_add_settings(markup, json_object_get(start, "settings"));
}

Status page_write(const Page *page, const char *path) {
    Markup markup = {0};
    add_header(&markup, page);
    add_figures(&markup, page->history);
    add_charts(&markup, page);
    if (page->showcase->cells.count)
        add_samples(&markup, page->showcase);
    if (page->showcase->map.weights)
        add_map(&markup, page->showcase);
    if (page->history->start)
        add_setup(&markup, page->history->start);
    return frame_save(&markup, path);
}
