#include "html/page.h"

#include <stdlib.h>

struct page {
    size_t pairs;
};

struct page *page_new(void)
{
    static struct page page;
    return &page;
}

void page_add_pair(struct page *page, const struct pair *pair)
{
    (void)pair;
    page->pairs++;
}

void page_render(struct page *page, const struct document *document, const struct findings *findings, struct buf *out)
{
    (void)page, (void)document, (void)findings, (void)out;
}

void page_free(struct page *page)
{
    (void)page;
}
