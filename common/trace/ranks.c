#include "trace/ranks.h"

int32_t rank_in_name(const char *path)
{
    static const char *const words[] = {"rank", "-tp-"};
    const char *slash = strrchr(path, '/');
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *at = text_find_nocase(text_of(slash ? slash + 1 : path), words[i]);
        if (!at)
            continue;
        at += strlen(words[i]);
        at += *at == 's';
        at += *at == '-' || *at == '_';
        int64_t rank = 0;
        if (number_parse_whole((struct text){at, strspn(at, "0123456789")}, &rank) && rank < INT32_MAX)
            return (int32_t)rank;
    }
    return NO_INDEX;
}

static void keep_host_events(const struct capture *capture, host_list *list, int32_t rank)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        int32_t own = capture->threads.items[list->items[i].thread].rank;
        if (own == rank || own == NO_INDEX)
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

void capture_keep_rank(struct capture *capture, int32_t rank)
{
    size_t found = 0;
    int32_t other = NO_INDEX;
    for (size_t i = 0; i < capture->events.count; i++) {
        found += capture->events.items[i].rank == rank;
        other = MAX(other, capture->events.items[i].rank);
    }
    if (other != NO_INDEX)
        capture->rank = found ? rank : other;
    if (!found)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < capture->events.count; i++)
        if (capture->events.items[i].rank == rank)
            capture->events.items[kept++] = capture->events.items[i];
    capture->events.count = kept;
    for (int kind = 0; kind < HOST_KINDS; kind++)
        keep_host_events(capture, &capture->host[kind], rank);
}
