/* The tables of trace-stat's records. */
#include "report/sections.h"

static const char *const parts[] = {"compute", "comm", "copy", "idle"};

static double get_part(struct text record, const char *prefix, const char *part)
{
    struct buf key = {0};
    buf_printf(&key, "%s%s_us", prefix, part);
    double time = get_time(record, buf_string(&key));
    buf_release(&key);
    return time;
}

static void add_gap_rows(const struct report *report, struct text gap, bool name_phase)
{
    struct text work = figures_of_phase(findings_total(report->findings), json_get_symbol(gap, "phase"));
    double steps = get_steps(gap);
    double times[SIDES][COUNT_OF(parts) + 2];
    for (int side = 0; side < SIDES; side++) {
        const char *prefix = side == SIDE_A ? "a_" : "b_";
        times[side][0] = get_part(gap, prefix, "span") / steps;
        for (size_t part = 0; part < COUNT_OF(parts); part++)
            times[side][part + 1] = get_part(gap, prefix, parts[part]) / steps;
        times[side][COUNT_OF(parts) + 1] = get_time(work, side == SIDE_A ? "a_us" : "b_us") / steps;
        cell_text(report, name_phase && side == SIDE_A ? get_string(gap, "phase") : "");
        cell_text(report, side_name(side));
        for (size_t i = 0; i < COUNT_OF(times[side]); i++)
            cell_time(report, times[side][i]);
    }
    cell_text(report, "");
    cell_text(report, "gap");
    for (size_t i = 0; i < COUNT_OF(times[0]); i++) {
        const char *verdict = i == 0                ? get_string(json_get(work, "step_time"), "verdict")
                              : i > COUNT_OF(parts) ? get_string(work, "verdict")
                                                    : get_string(json_get(gap, "verdicts"), parts[i - 1]);
        cell_gap(report, times[SIDE_A][i] - times[SIDE_B][i], strcmp(verdict, "similar") != 0);
    }
}

/* Pipelined steps overlap, and then part of what is idle for one step is work on its neighbour. */
static void add_overlap_note(const struct report *report, struct text gap)
{
    double a = get_time(gap, "a_other_steps_us");
    double b = get_time(gap, "b_other_steps_us");
    if (!(a > 0.02 * get_time(gap, "a_span_us")) && !(b > 0.02 * get_time(gap, "b_span_us")))
        return;
    struct buf *out = document_add(report->document, BLOCK_PARAGRAPH, TONE_FAINT);
    buf_puts(out, "Steps overlap: per ");
    say_step(out, json_get_symbol(gap, "phase"));
    buf_puts(out, ", for ");
    say_time(out, a / get_steps(gap));
    buf_puts(out, " of a's idle time and ");
    say_time(out, b / get_steps(gap));
    buf_puts(out, " of b's, the GPU is working on another step.");
}

static void add_gpus_note(const struct report *report)
{
    const finding_list *budgets = findings_of(report->findings, "budget");
    size_t gpus = 0;
    for (size_t i = 0; i < budgets->count; i++)
        gpus += budgets->items[i].trace == SIDE_A && !json_get(budgets->items[i].line, "step").len;
    if (gpus > 1)
        buf_printf(
            document_add(report->document, BLOCK_PARAGRAPH, TONE_FAINT),
            "a has %zu GPUs: a step is the slowest one's, GPU time is their sum, and a kernel's gain their mean.",
            gpus);
}

static void say_cause(struct buf *out, struct text idle)
{
    const char *wait = get_string(idle, "wait");
    const char *wait_on = get_string(idle, "wait_on");
    if (strcmp(wait, "host") == 0)
        buf_printf(out, "host code%s%s", *wait_on ? " in " : " between launches", wait_on);
    else
        buf_puts(out, *wait_on ? wait_on : *wait ? "pauses between queued kernels" : "launches that were not recorded");
}

static struct text largest_cause(const struct report *report, int side, symbol phase)
{
    const finding_list *causes = findings_of(report->findings, "idle");
    struct text best = text_of("");
    for (size_t i = 0; i < causes->count; i++) {
        struct text line = causes->items[i].line;
        symbol own_phase = json_get_symbol(line, "phase");
        if (causes->items[i].trace == side && (own_phase == phase || !own_phase) &&
            json_get_time(line, "in_steps_us") > MAX(json_get_time(best, "in_steps_us"), 0))
            best = line;
    }
    return best;
}

static void add_idle_note(const struct report *report, struct text gap)
{
    struct buf *out = NULL;
    for (int side = 0; side < SIDES; side++) {
        const char *prefix = side == SIDE_A ? "a_" : "b_";
        struct text cause = largest_cause(report, side, json_get_symbol(gap, "phase"));
        double idle = get_part(gap, prefix, "idle") - get_part(gap, prefix, "other_steps");
        if (!(idle >= 0.1 * get_part(gap, prefix, "span")) || !json_get(cause, "wait").len)
            continue;
        if (!out)
            out = document_add(report->document, BLOCK_PARAGRAPH, TONE_FAINT);
        buf_printf(out, "%sin %s, ", out->len ? "; " : "Largest cause of idle time: ", side_name(side));
        say_cause(out, cause);
        buf_puts(out, " (");
        say_time(out, get_time(cause, "in_steps_us") / get_steps(cause));
        buf_putc(out, ')');
    }
    if (out)
        buf_putc(out, '.');
}

void section_step_gaps(const struct report *report)
{
    static const struct column columns[] = {{""},
                                            {""},
                                            {"step time", COLUMN_NUMBER},
                                            {"= compute", COLUMN_NUMBER},
                                            {"+ communication", COLUMN_NUMBER},
                                            {"+ copies", COLUMN_NUMBER},
                                            {"+ idle", COLUMN_NUMBER},
                                            {"GPU time (all kernels summed)", COLUMN_NUMBER},
                                            {0}};
    const finding_list *gaps = findings_of(report->findings, "step_gap");
    if (!gaps->count)
        return;
    struct buf *heading = document_add(report->document, BLOCK_HEADING, TONE_PLAIN);
    buf_puts(heading, "Time per ");
    say_step(heading, gaps->count == 1 ? json_get_symbol(gaps->items[0].line, "phase") : SYM_NONE);
    document_add_table(report->document, columns);
    for (size_t i = 0; i < gaps->count; i++)
        add_gap_rows(report, gaps->items[i].line, gaps->count > 1);
    for (size_t i = 0; i < gaps->count; i++)
        add_overlap_note(report, gaps->items[i].line);
    add_gpus_note(report);
    if (gaps->count == 1)
        add_idle_note(report, gaps->items[0].line);
}

static void cell_where(const struct report *report, const struct finding *finding, bool with_gpu)
{
    struct buf *out = document_add_cell(report->document, TONE_PLAIN);
    if (report->findings->catalog->traces.count > 1)
        say_trace(out, report, finding->trace);
    if (with_gpu && json_get(finding->line, "gpu").len)
        buf_printf(out, "%sGPU %lld", out->len ? ", " : "", (long long)json_get_int(finding->line, "gpu", 0));
}

static void add_budget_row(const struct report *report, const struct finding *budget)
{
    struct text line = budget->line;
    double span = get_time(line, "span_us");
    cell_where(report, budget, true);
    struct buf *scope = document_add_cell(report->document, TONE_PLAIN);
    if (json_get(line, "step").len)
        buf_printf(scope, "step %lld %s", (long long)json_get_int(line, "step", 0), get_string(line, "phase"));
    else
        buf_puts(scope, "whole trace");
    if (json_get(line, "fault").len)
        buf_puts(scope, " (damaged)");
    cell_time(report, span);
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        struct buf *out = document_add_cell(report->document, TONE_PLAIN);
        double time = get_part(line, "", parts[part]);
        if (time > 0) {
            say_time(out, time);
            buf_puts(out, " (");
            say_percent(out, time / span);
            buf_putc(out, ')');
        }
    }
    cell_time(report, get_time(line, "own_us"));
    cell_time(report, get_time(line, "host_us"));
}

void section_budgets(const struct report *report)
{
    static const struct column columns[] = {{""},
                                            {""},
                                            {"span", COLUMN_NUMBER},
                                            {"compute", COLUMN_NUMBER},
                                            {"communication", COLUMN_NUMBER},
                                            {"copies", COLUMN_NUMBER},
                                            {"idle", COLUMN_NUMBER},
                                            {"GPU time", COLUMN_NUMBER},
                                            {"host marker", COLUMN_NUMBER},
                                            {0}};
    const finding_list *budgets = start_table(report, "budget", "Time budget", columns);
    size_t shown = 0;
    for (int steps = 0; steps <= 1; steps++) {
        for (size_t i = 0; i < budgets->count && shown < MAX(report->rows, (size_t)SIDES); i++) {
            if ((json_get(budgets->items[i].line, "step").len > 0) == steps) {
                add_budget_row(report, &budgets->items[i]);
                shown++;
            }
        }
    }
    add_more(report, budgets->count - shown, "budgets");
}

/* Shows the first rows of each trace, which are its largest. */
static void add_ranked_table(const struct report *report, const finding_list *list, size_t limit,
                             void (*add_row)(const struct report *, const struct finding *))
{
    struct map counts = {0};
    size_t each = MAX(limit / MAX(report->findings->catalog->traces.count, (size_t)1), (size_t)1);
    for (size_t i = 0, shown = 0; i < list->count && shown < MAX(limit, (size_t)SIDES); i++) {
        if ((*map_at(&counts, (uint32_t)list->items[i].trace))++ < each) {
            add_row(report, &list->items[i]);
            shown++;
        }
    }
    map_release(&counts);
}

static bool has_several_gpus(const struct report *report, const struct finding *idle)
{
    const finding_list *causes = findings_of(report->findings, "idle");
    int32_t gpu = json_get_index(idle->line, "gpu");
    for (size_t i = 0; i < causes->count; i++)
        if (causes->items[i].trace == idle->trace && json_get_index(causes->items[i].line, "gpu") != gpu)
            return true;
    return false;
}

static void add_idle_row(const struct report *report, const struct finding *idle)
{
    struct text line = idle->line;
    cell_where(report, idle, has_several_gpus(report, idle));
    cell_text(report, get_string(line, "phase"));
    say_cause(document_add_cell(report->document, TONE_PLAIN), line);
    cell_time(report, get_time(line, "idle_us"));
    cell_percent(report, json_get_real(line, "share"));
    cell_count(report, json_get_real(line, "count"));
    cell_time(report, get_time(line, "longest_us"));
    cell_text(report, report->scrambled ? "" : get_string(line, "longest_before"));
}

void section_idle(const struct report *report)
{
    static const struct column columns[] = {{""},
                                            {"phase"},
                                            {"waiting on"},
                                            {"idle", COLUMN_NUMBER},
                                            {"of span", COLUMN_NUMBER},
                                            {"gaps", COLUMN_NUMBER},
                                            {"longest", COLUMN_NUMBER},
                                            {"the longest comes before", COLUMN_NAME},
                                            {0}};
    const finding_list *causes = start_table(report, "idle", "Idle time, largest causes", columns);
    add_ranked_table(report, causes, fewer_rows(report, 2), add_idle_row);
}

static void add_top_row(const struct report *report, const struct finding *top)
{
    struct text line = top->line;
    cell_where(report, top, false);
    cell_text(report, get_string(line, *get_string(line, "short") ? "short" : "name"));
    cell_text(report, get_string(line, "class"));
    cell_count(report, json_get_real(line, "count"));
    cell_time(report, get_time(line, "own_us"));
    cell_percent(report, json_get_real(line, "share"));
    cell_time(report, get_time(line, "median_us"));
    cell_time(report, get_time(line, "p95_us"));
}

void section_top(const struct report *report)
{
    static const struct column columns[] = {{""},
                                            {"kernel", COLUMN_NAME},
                                            {"class"},
                                            {"calls", COLUMN_NUMBER},
                                            {"GPU time", COLUMN_NUMBER},
                                            {"share", COLUMN_NUMBER},
                                            {"median", COLUMN_NUMBER},
                                            {"p95", COLUMN_NUMBER},
                                            {0}};
    if (!report->scrambled)
        add_ranked_table(report, start_table(report, "top", "Top kernels", columns), report->rows, add_top_row);
}
