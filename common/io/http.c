#include "io/http.h"

#include "base/mem.h"
#include "base/number.h"
#include "base/options.h"
#include "io/url.h"

#define CURL_DISABLE_TYPECHECK /* its macros would stand in for the members of `curl` */
#include <curl/curl.h>
#include <dlfcn.h>
#include <pthread.h>

#define CURL_FUNCTIONS(X)  \
    X(global_init)         \
    X(easy_init)           \
    X(easy_setopt)         \
    X(easy_getinfo)        \
    X(easy_strerror)       \
    X(easy_cleanup)        \
    X(multi_init)          \
    X(multi_add_handle)    \
    X(multi_remove_handle) \
    X(multi_perform)       \
    X(multi_wait)          \
    X(multi_info_read)     \
    X(multi_cleanup)

#define CURL_MEMBER(name) __typeof__(curl_##name) *(name);
#define CURL_ENTRY(name) {"curl_" #name, &curl.name},

static struct {
    CURL_FUNCTIONS(CURL_MEMBER)
    bool loaded;
} curl;

static void load_once(void)
{
    static const char *const libraries[] = {"libcurl.so.4", "libcurl-gnutls.so.4", "libcurl.4.dylib"};
    const struct {
        const char *name;
        void *slot;
    } functions[] = {CURL_FUNCTIONS(CURL_ENTRY)};
    void *library = NULL;
    for (size_t i = 0; !library && i < COUNT_OF(libraries); i++)
        library = dlopen(libraries[i], RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *function = library ? dlsym(library, functions[i].name) : NULL;
        if (!function)
            return;
        memcpy(functions[i].slot, &function, sizeof function);
    }
    curl.loaded = curl.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
}

static bool load(struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    return curl.loaded || error_set(error, "cannot load libcurl; install it (libcurl4 on Debian)");
}

static long timeout_seconds(void)
{
    const char *wish = getenv("KERNPIPE_HTTP_TIMEOUT");
    int64_t seconds = 0;
    return wish && number_parse_whole(text_of(wish), &seconds) && seconds > 0 ? (long)MIN(seconds, 86400)
                                                                              : HTTP_DEFAULT_TIMEOUT_S;
}

/* What starts out encrypted stays so. */
static void limit_protocols(CURL *easy, const char *url)
{
    bool secure = to_lower(url[strlen("http")]) == 's';
#if LIBCURL_VERSION_NUM >= 0x075500
    curl.easy_setopt(easy, CURLOPT_PROTOCOLS_STR, secure ? "https" : "http,https");
#else
    curl.easy_setopt(easy, CURLOPT_PROTOCOLS, (long)(secure ? CURLPROTO_HTTPS : CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
}

static CURL *start_request(const char *url, struct error *error)
{
    if (!url_is_http(url)) {
        error_set(error, "only http and https URLs can be read; download it, or pipe it in");
        return NULL;
    }
    CURL *easy = load(error) ? curl.easy_init() : NULL;
    if (!easy) {
        error_set(error, "libcurl cannot start a request");
        return NULL;
    }
    curl.easy_setopt(easy, CURLOPT_URL, url);
    curl.easy_setopt(easy, CURLOPT_USERAGENT, "kernpipe/" KERNPIPE_VERSION);
    curl.easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl.easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, timeout_seconds());
    curl.easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl.easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, timeout_seconds());
    limit_protocols(easy, url);
    return easy;
}

struct download {
    struct stream stream;
    struct file_hooks hooks;
    CURL *easy;
    CURLM *multi;
    struct buf received;
    size_t taken;
    bool done;
    CURLcode result;
};

static size_t receive(char *bytes, size_t size, size_t count, void *buffer)
{
    buf_add(buffer, (struct text){bytes, size * count});
    return size * count;
}

static void explain_failure(const struct download *self, struct error *error)
{
    long status = 0;
    curl.easy_getinfo(self->easy, CURLINFO_RESPONSE_CODE, &status);
    if (self->result == CURLE_HTTP_RETURNED_ERROR)
        error_set(error, "the server answered with HTTP status %ld; check the URL and its credentials", status);
    else if (self->result == CURLE_TOO_MANY_REDIRECTS)
        error_set(error, "the server redirected more than %d times; check the URL", HTTP_MOST_REDIRECTS);
    else if (self->result == CURLE_OPERATION_TIMEDOUT)
        error_set(error, "the server sent nothing for %ld s; try again, or raise KERNPIPE_HTTP_TIMEOUT",
                  timeout_seconds());
    else if (self->result == CURLE_UNSUPPORTED_PROTOCOL && status >= 300)
        error_set(error, "the server redirected to another protocol, which is not followed; download the file instead");
    else
        error_set(error, "the download failed: %s", curl.easy_strerror(self->result));
}

static void wait_for_bytes(struct download *self)
{
    buf_reset(&self->received);
    self->taken = 0;
    while (!self->done && !self->received.len) {
        int running = 0;
        bool failed =
            curl.multi_perform(self->multi, &running) != CURLM_OK || (self->hooks.cancelled && *self->hooks.cancelled);
        const CURLMsg *message = curl.multi_info_read(self->multi, &running);
        self->done = failed || message;
        self->result = message ? message->data.result : failed ? CURLE_ABORTED_BY_CALLBACK : CURLE_OK;
        if (!self->done && !self->received.len)
            curl.multi_wait(self->multi, NULL, 0, 100, NULL);
    }
    if (self->hooks.progress)
        progress_advance(self->hooks.progress, self->received.len);
}

static ssize_t download_read(struct stream *stream, char *bytes, size_t room, struct error *error)
{
    struct download *self = (struct download *)stream;
    if (self->taken == self->received.len)
        wait_for_bytes(self);
    size_t len = MIN(room, self->received.len - self->taken);
    if (len) {
        memcpy(bytes, self->received.ptr + self->taken, len);
        self->taken += len;
    } else if (self->result != CURLE_OK) {
        explain_failure(self, error);
        return -1;
    }
    return (ssize_t)len;
}

static void download_close(struct stream *stream)
{
    struct download *self = (struct download *)stream;
    curl.multi_remove_handle(self->multi, self->easy);
    curl.easy_cleanup(self->easy);
    curl.multi_cleanup(self->multi);
    buf_release(&self->received);
    free(self);
}

struct stream *http_open(const char *url, struct file_hooks hooks, struct error *error)
{
    CURL *easy = start_request(url, error);
    if (!easy)
        return NULL;
    struct download *self = mem_alloc(1, sizeof *self);
    *self = (struct download){{download_read, download_close}, hooks, easy, curl.multi_init()};
    curl.easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L);
    curl.easy_setopt(easy, CURLOPT_MAXREDIRS, (long)HTTP_MOST_REDIRECTS);
    curl.easy_setopt(easy, CURLOPT_FAILONERROR, 1L);
    curl.easy_setopt(easy, CURLOPT_BUFFERSIZE, 256 * 1024L);
    curl.easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl.easy_setopt(easy, CURLOPT_WRITEDATA, &self->received);
    curl.multi_add_handle(self->multi, easy);
    return &self->stream;
}
