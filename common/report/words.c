/* How reports spell numbers and names. */
#include "report/sections.h"

#include <math.h>

bool next_phase(struct text diff, struct phase_walk *walk, struct text *figures)
{
    if (walk->taken++ == 0) {
        walk->walk = json_walk(json_get(diff, "phases"), '[');
        *figures = diff;
        return json_next_item(&walk->walk, figures) || diff.len;
    }
    return json_next_item(&walk->walk, figures);
}

struct text figures_of_phase(struct text diff, symbol phase)
{
    struct phase_walk walk = {0};
    for (struct text figures; next_phase(diff, &walk, &figures);)
        if (json_get_symbol(figures, "phase") == phase)
            return figures;
    return text_of("");
}

size_t fewer_rows(const struct report *report, size_t divisor)
{
    return report->rows == SIZE_MAX ? SIZE_MAX : MAX(report->rows / divisor, (size_t)1);
}

const char *get_string(struct text record, const char *key)
{
    return symbol_string(json_get_symbol(record, key));
}

double get_time(struct text record, const char *key)
{
    int64_t time = json_get_time(record, key);
    return time == NO_TIME ? NAN : (double)time;
}

double get_steps(struct text record)
{
    return fmax((double)json_get_int(record, "steps", 1), 1);
}

void say_time(struct buf *out, double time)
{
    if (!isnan(time))
        time_format(out, time);
}

void say_gap(struct buf *out, double time)
{
    if (time > 0)
        buf_putc(out, '+');
    say_time(out, time);
}

void say_ratio(struct buf *out, double ratio)
{
    if (isfinite(ratio))
        buf_printf(out, "%.*fx", ratio >= 99.5 ? 0 : ratio >= 9.95 ? 1 : ratio > 0 && ratio < 0.05 ? 3 : 2, ratio);
}

/* Nearly all is never shown as 100%, nor a little as 0%. */
void say_percent(struct buf *out, double share)
{
    if (share > 0 && share < 0.0005)
        buf_puts(out, "<0.1%");
    else if (share > 0.995 && share < 1)
        buf_printf(out, "%.1f%%", floor(1000 * share) / 10);
    else if (isfinite(share))
        buf_printf(out, "%.*f%%", share != 0 && fabs(share) < 0.0995, 100 * share);
}

void say_count(struct buf *out, double count)
{
    if (isfinite(count))
        buf_printf(out, "%.*f", count != floor(count) && count < 100, count);
}

void say_step(struct buf *out, symbol phase)
{
    buf_printf(out, "%s%sstep", symbol_string(phase), phase ? " " : "");
}

static void say_scalar(struct buf *out, struct text value)
{
    struct buf scratch = {0};
    if (text_starts(value, "[") || text_starts(value, "{"))
        json_minify(out, value);
    else
        buf_add(out, text_is(value, "null") ? text_of("-") : json_decode(value, &scratch));
    buf_release(&scratch);
}

void say_value(struct buf *out, struct text value)
{
    if (!text_starts(value, "[")) {
        say_scalar(out, value);
        return;
    }
    struct json_walk walk = json_walk(value, '[');
    const char *separator = "";
    for (struct text item; json_next_item(&walk, &item); separator = ", ") {
        buf_puts(out, separator);
        say_scalar(out, item);
    }
}

void say_trace(struct buf *out, const struct report *report, int32_t trace)
{
    bool two = report->findings->catalog->traces.count == SIDES;
    buf_puts(out, two && trace >= 0 ? side_name(trace) : catalog_name(report->findings->catalog, trace));
}

enum tone tone_of_gap(double gap)
{
    return gap > 0 ? TONE_WORSE : gap < 0 ? TONE_BETTER : TONE_PLAIN;
}

const finding_list *start_table(const struct report *report, const char *type, const char *title,
                                const struct column *columns)
{
    const finding_list *list = findings_of(report->findings, type);
    if (list->count) {
        buf_puts(document_add(report->document, BLOCK_HEADING, TONE_PLAIN), title);
        document_add_table(report->document, columns);
    }
    return list;
}

void add_more(const struct report *report, size_t hidden, const char *what)
{
    if (hidden)
        buf_printf(document_add(report->document, BLOCK_PARAGRAPH, TONE_FAINT), "and %zu more%s%s; --all shows them",
                   hidden, *what ? " " : "", what);
}

void cell_text(const struct report *report, const char *text)
{
    buf_puts(document_add_cell(report->document, TONE_PLAIN), text);
}

void cell_time(const struct report *report, double time)
{
    say_time(document_add_cell(report->document, TONE_PLAIN), time);
}

void cell_gap(const struct report *report, double gap, bool beyond_noise)
{
    struct buf *out = document_add_cell(report->document, beyond_noise ? tone_of_gap(gap) : TONE_FAINT);
    if (!beyond_noise && gap != 0)
        buf_putc(out, '~');
    say_gap(out, gap);
}

void cell_percent(const struct report *report, double share)
{
    say_percent(document_add_cell(report->document, TONE_PLAIN), share);
}

void cell_count(const struct report *report, double count)
{
    say_count(document_add_cell(report->document, TONE_PLAIN), count);
}

void cell_ratio(const struct report *report, double ratio)
{
    say_ratio(document_add_cell(report->document, TONE_PLAIN), ratio);
}
