#include "view/view.h"

#include "record/writer.h"
#include "view/stages.h"
#include "json/value.h"

#include <strings.h>

void view_tell_warning(struct text line)
{
    if (json_get_symbol(line, "severity") != symbol_of("info"))
        writer_tell_warning(line);
}

static void ndjson_stage_add(struct pipeline *pipeline, const struct view_options *options)
{
    writer_stage_add(pipeline, (struct writer_options){.path = options->path});
}

/* The first is the default. */
static const struct format {
    const char *name, *endings;
    void (*add)(struct pipeline *pipeline, const struct view_options *options);
} formats[] = {
    {"text", ".txt", report_stage_add},
    {"markdown", ".md|.markdown", report_stage_add},
    {"csv", ".csv", report_stage_add},
    {"html", ".html|.htm", report_stage_add},
    {"folded", ".folded", folded_stage_add},
    {"perfetto", ".perfetto.json", perfetto_stage_add},
    {"ndjson", ".ndjson|.jsonl", ndjson_stage_add},
};

static bool has_ending(const char *path, const char *endings)
{
    struct text name = text_of(path ? path : "");
    for (struct text rest = text_of(endings), ending; text_split(&rest, '|', &ending);)
        if (name.len >= ending.len && strncasecmp(name.ptr + name.len - ending.len, ending.ptr, ending.len) == 0)
            return true;
    return false;
}

static const struct format *choose_format(const struct view_options *options)
{
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++)
        if (options->format ? strcmp(options->format, format->name) == 0 : has_ending(options->path, format->endings))
            return format;
    return formats;
}

void view_stage_add(struct pipeline *pipeline, struct view_options options)
{
    const struct format *format = choose_format(&options);
    options.format = format->name;
    format->add(pipeline, &options);
    if (options.type && strcmp(format->name, "csv") != 0)
        error_set(&pipeline->error,
                  "--type chooses the records of a CSV table; add --format csv, or select them with jq");
}
