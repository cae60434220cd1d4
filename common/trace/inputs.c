#include "trace/inputs.h"

#include "base/buf.h"
#include "base/pool.h"
#include "json/string.h"

/* The last `parts` parts of the path, without the endings that only say what kind of file it is. */
static struct text stem_of(const char *source, int parts)
{
    static const char *const endings[] = {".gz", ".zst", ".json", ".csv", ".sqlite", ".db", ".trace", ".pt"};
    if (strcmp(source, "-") == 0)
        return text_of("stdin");
    const char *start = source + strlen(source);
    while (start > source && (start[-1] != '/' || --parts > 0))
        start--;
    struct text stem = text_of(start);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (stem.len > strlen(endings[i]) && text_ends(stem, endings[i]))
            stem.len -= strlen(endings[i]);
    return stem;
}

/* before/trace.json and after/trace.json keep their folders, which are what tells them apart. */
static struct text default_label(const input_list *inputs, size_t index)
{
    const char *source = inputs->items[index].source;
    for (size_t i = 0; i < inputs->count; i++) {
        const char *other = inputs->items[i].source;
        if (text_equal(stem_of(source, 1), stem_of(other, 1)) && !text_equal(stem_of(source, 2), stem_of(other, 2)))
            return stem_of(source, 2);
    }
    return stem_of(source, 1);
}

static void assign_labels(input_list *inputs, struct strings labels)
{
    struct pool taken = {0};
    struct buf label = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        buf_reset(&label);
        json_add_valid_utf8(&label, i < labels.count ? text_of(labels.items[i]) : default_label(inputs, i));
        size_t stem = label.len;
        for (int copy = 2; pool_find(&taken, buf_text(&label)); copy++) {
            label.len = stem;
            buf_printf(&label, "#%d", copy);
        }
        pool_intern(&taken, buf_text(&label));
        inputs->items[i].label = mem_strdup(buf_string(&label));
    }
    buf_release(&label);
    pool_release(&taken);
}

bool inputs_collect(input_list *inputs, struct strings operands, struct strings labels, struct error *error)
{
    size_t from_stdin = 0;
    for (size_t i = 0; i < MAX(operands.count, (size_t)1); i++) {
        const char *path = operands.count ? operands.items[i] : "-";
        from_stdin += strcmp(path, "-") == 0;
        VEC_PUSH(inputs, (struct trace_input){mem_strdup(path), mem_strdup(path)});
    }
    if (from_stdin > 1)
        return error_set(error, "standard input can be read only once; name a file for the other trace");
    if (labels.count > inputs->count)
        return error_set(error, "there are more --as labels than traces; give at most one for each");
    assign_labels(inputs, labels);
    return true;
}

void inputs_release(input_list *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        free(inputs->items[i].path);
        free(inputs->items[i].source);
        free(inputs->items[i].label);
    }
    free(inputs->items);
    *inputs = (input_list){0};
}
