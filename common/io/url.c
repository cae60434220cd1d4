#include "io/url.h"

static struct text scheme_of(const char *string)
{
    size_t len = 0;
    while (is_letter(string[len]) || (len && (is_digit(string[len]) || string[len] == '+')))
        len++;
    return (struct text){string, text_starts(text_of(string + len), "://") ? len : 0};
}

bool url_is_url(const char *string)
{
    return scheme_of(string).len > 0;
}

bool url_is_http(const char *url)
{
    return text_is_nocase(scheme_of(url), "http") || text_is_nocase(scheme_of(url), "https");
}

void url_add_public(struct buf *out, const char *url)
{
    const char *rest = url + scheme_of(url).len + (url_is_url(url) ? strlen("://") : 0);
    buf_add(out, text_between(url, rest));
    size_t authority = strcspn(rest, "/?#");
    const char *at_sign = memrchr(rest, '@', authority);
    /* A password with an unescaped slash ends the authority early, and leaves a port that is not a number. */
    const char *colon = memrchr(rest, ':', authority);
    bool odd_port =
        !at_sign && colon && *rest != '[' && colon + 1 + strspn(colon + 1, "0123456789") != rest + authority;
    if (odd_port)
        at_sign = strchr(rest, '@');
    rest = at_sign ? at_sign + 1 : rest;
    buf_add(out, (struct text){rest, strcspn(rest, "?#")});
}
