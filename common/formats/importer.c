#include "formats/importer.h"

#include "formats/refusals.h"
#include "trace/ranks.h"
#include "trace/resolve.h"

#include <inttypes.h>
#include <stdio.h>

static const struct importer *const importers[] = {&importer_sqlite, &importer_rocprof_json, &importer_kineto,
                                                   &importer_csv};

bool import_fail(struct import *import, const char *format, ...)
{
    char cause[512];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    if (import->line)
        return error_set(&import->error, "%s:%" PRIu64 ": %s", import->name, import->line, cause);
    return error_set(&import->error, "%s: offset %" PRIu64 ": %s", import->name, window_offset(&import->window), cause);
}

bool import_cut_off(struct import *import, const char *where)
{
    struct window *window = &import->window;
    if (window_is_barren(window))
        return import_fail(import, "there is no event in more than the limit of %d MiB; check that this is a trace",
                           STREAM_BARREN_LIMIT_MIB);
    if (window->overflowed)
        return import_fail(import, "one event or line is longer than the limit of %d MiB; check that this is a trace",
                           WINDOW_LIMIT_MIB);
    struct error cause = window->error;
    error_set(&cause, "the file ends %s", where);
    window->at = window->end;
    if (!import->salvage)
        return import_fail(import, "%s; record or copy it again, or keep what is whole with --salvage", cause.message);
    error_set(&import->capture->flaws.cut, "at offset %" PRIu64 " %s", window_offset(window), cause.message);
    return true;
}

bool import_lose(struct import *import, const char *what)
{
    struct capture_flaws *flaws = &import->capture->flaws;
    if (!import->salvage)
        return import_fail(import, "%s; record or copy it again, or skip the damage with --salvage", what);
    if (flaws->lost_events++ == 0)
        flaws->first_lost_event = window_offset(&import->window);
    return true;
}

void import_note_repair(struct import *import)
{
    if (import->capture->flaws.repairs++ == 0)
        import->capture->flaws.first_repair = window_offset(&import->window);
}

/* Enough to tell the formats apart, yet no more than a stalled writer is sure to have sent. */
static struct text peek_head(struct import *import)
{
    struct window *window = &import->window;
    import->first_line = 1;
    window->needs_content = true;
    do {
        for (; window->at < window->end && is_space(*window->at); window->at++) {
            import->first_line += *window->at == '\n';
            import->first_tabs = *window->at == '\n' ? 0 : import->first_tabs + (*window->at == '\t');
        }
    } while (window->at == window->end && window_more(window));
    window->needs_content = window->overflowed;
    return window_peek(window, 64);
}

static bool read_capture(struct import *import, const struct importer **importer)
{
    if (!refuse_lookalikes(import))
        return false;
    struct text head = peek_head(import);
    if (import->window.overflowed)
        return import_cut_off(import, "");
    if (head.len == 0 && error_is_set(&import->window.error))
        return import_fail(import, "%s", import->window.error.message);
    if (head.len == 0)
        return import_fail(import, "the file is empty; check that the profiler finished writing it");
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        if (importers[i]->recognizes(head)) {
            *importer = importers[i];
            import->capture->format = importers[i]->format;
            return importers[i]->read(import);
        }
    }
    return refuse_unknown(import);
}

bool import_run(struct import *import)
{
    struct capture *capture = import->capture;
    const struct importer *importer = NULL;
    bool read = read_capture(import, &importer);
    if (read && import->rank)
        capture_keep_rank(capture, *import->rank);
    if (read && !error_is_set(&capture->limit)) {
        capture_resolve(capture);
        if (importer && importer->amend)
            importer->amend(capture);
    }
    if (error_is_set(&capture->limit))
        return import_fail(import, "%s; record a shorter trace", capture->limit.message);
    return read;
}
