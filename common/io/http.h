/*
 * HTTP and HTTPS through libcurl. The library is loaded on first use, because it and the thirty that it needs take
 * longer to load than a small trace takes to read. No error text holds any part of the URL.
 */
#ifndef KERNPIPE_IO_HTTP_H
#define KERNPIPE_IO_HTTP_H

#include "io/file.h"

enum { HTTP_MOST_REDIRECTS = 5, HTTP_DEFAULT_TIMEOUT_S = 30 };

/* The body of a GET, as it arrives. NULL after storing just the cause. */
struct stream *http_open(const char *url, struct file_hooks hooks, struct error *error);

#endif
