/* URLs, as far as they can be handled without loading libcurl. */
#ifndef KERNPIPE_IO_URL_H
#define KERNPIPE_IO_URL_H

#include "base/buf.h"

/* It starts with a scheme and "://", whichever scheme that is. */
bool url_is_url(const char *string);
bool url_is_http(const char *url);

/* Appends the URL without its user, password, query and fragment, any of which may be a secret. */
void url_add_public(struct buf *out, const char *url);

#endif
