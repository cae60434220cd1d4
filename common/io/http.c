#include "io/http.h"

#include "base/clock.h"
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
    X(slist_append)        \
    X(slist_free_all)      \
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
    bool secure = url_is_https(url);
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

static size_t receive(const char *bytes, size_t size, size_t count, void *buffer)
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

struct transfer {
    struct http_request *request;
    CURL *easy; /* while a try is under way */
    struct curl_slist *headers;
    int tries;
    double not_before;
    bool is_done;
};

struct batch {
    CURLM *multi;
    struct transfer *transfers;
    size_t under_way, left;
};

static bool is_repeatable(const struct http_request *request)
{
    return request->is_repeatable || !request->method || strcmp(request->method, "POST") != 0;
}

static size_t receive_bounded(const char *bytes, size_t size, size_t count, void *buffer)
{
    const struct buf *reply = buffer;
    return reply->len + size * count > HTTP_MOST_REPLY_BYTES ? 0 : receive(bytes, size, count, buffer);
}

static bool check_token(const struct http_request *request, struct error *error)
{
    if (!request->token)
        return true;
    for (const char *c = request->token; *c; c++)
        if (*c <= ' ' || *c > '~')
            return error_set(error, "the key has a space or a control character in it; copy it again");
    return url_is_https(request->url) || (url_is_http(request->url) && url_is_loopback(request->url)) ||
           error_set(error, "a key is sent only over https, or over plain http to loopback; correct the URL");
}

static void set_headers(struct transfer *self)
{
    self->headers = curl.slist_append(NULL, "Accept: application/json");
    if (self->request->body.len) {
        self->headers = curl.slist_append(self->headers, "Content-Type: application/json");
        self->headers = curl.slist_append(self->headers, "Expect:");
    }
    if (self->request->token) {
        struct buf line = {0};
        buf_printf(&line, "Authorization: Bearer %s", self->request->token);
        self->headers = curl.slist_append(self->headers, buf_string(&line));
        buf_release(&line);
    }
    curl.easy_setopt(self->easy, CURLOPT_HTTPHEADER, self->headers);
}

static void set_options(struct transfer *self)
{
    struct http_request *request = self->request;
    curl.easy_setopt(self->easy, CURLOPT_TIMEOUT, timeout_seconds());
    curl.easy_setopt(self->easy, CURLOPT_WRITEFUNCTION, receive_bounded);
    curl.easy_setopt(self->easy, CURLOPT_WRITEDATA, &request->reply);
    curl.easy_setopt(self->easy, CURLOPT_CUSTOMREQUEST, request->method);
    /* libcurl sends a request again, unasked, if a reused connection dies before the reply. */
    curl.easy_setopt(self->easy, CURLOPT_FRESH_CONNECT, (long)!is_repeatable(request));
    /* A proxy would read plain http, and could not reach our loopback anyway. It only tunnels https. */
    if (url_is_loopback(request->url))
        curl.easy_setopt(self->easy, CURLOPT_PROXY, "");
    if (request->body.len) {
        curl.easy_setopt(self->easy, CURLOPT_POSTFIELDSIZE, (long)request->body.len);
        curl.easy_setopt(self->easy, CURLOPT_POSTFIELDS, request->body.ptr);
    }
    set_headers(self);
}

static void clear_results(struct http_request *request)
{
    request->status = 0;
    request->retry_after = 0;
    request->may_have_acted = false;
    request->cause.message[0] = '\0';
    buf_reset(&request->reply);
}

static void conclude(struct batch *batch, struct transfer *self)
{
    self->tries = 0;
    self->not_before = 0;
    self->is_done = !self->request->then || !self->request->then(self->request);
    batch->left -= self->is_done;
}

static void start_try(struct batch *batch, struct transfer *self)
{
    struct http_request *request = self->request;
    clear_results(request);
    self->easy = check_token(request, &request->cause) ? start_request(request->url, &request->cause) : NULL;
    if (!self->easy) {
        conclude(batch, self);
        return;
    }
    set_options(self);
    batch->multi = batch->multi ? batch->multi : curl.multi_init();
    curl.multi_add_handle(batch->multi, self->easy);
    batch->under_way++;
}

static void drop_try(struct batch *batch, struct transfer *self)
{
    curl.multi_remove_handle(batch->multi, self->easy);
    curl.easy_cleanup(self->easy);
    curl.slist_free_all(self->headers);
    self->easy = NULL;
    batch->under_way--;
}

static bool failed_before_sending(CURLcode result)
{
    return result == CURLE_URL_MALFORMAT || result == CURLE_COULDNT_RESOLVE_PROXY ||
           result == CURLE_COULDNT_RESOLVE_HOST || result == CURLE_COULDNT_CONNECT ||
           result == CURLE_SSL_CONNECT_ERROR || result == CURLE_PEER_FAILED_VERIFICATION;
}

static void store_results(struct transfer *self, CURLcode result)
{
    struct http_request *request = self->request;
    curl_off_t wait = 0;
    if (result == CURLE_OK) {
        curl.easy_getinfo(self->easy, CURLINFO_RESPONSE_CODE, &request->status);
        curl.easy_getinfo(self->easy, CURLINFO_RETRY_AFTER, &wait);
    } else if (result == CURLE_OPERATION_TIMEDOUT) {
        error_set(&request->cause, "no reply came in %ld s; try again, or raise KERNPIPE_HTTP_TIMEOUT",
                  timeout_seconds());
    } else if (result == CURLE_WRITE_ERROR) {
        error_set(&request->cause, "the reply is over %d MiB; check the URL", HTTP_MOST_REPLY_BYTES >> 20);
    } else {
        error_set(&request->cause, "the request failed: %s; check the network and the URL", curl.easy_strerror(result));
    }
    request->retry_after = MAX(wait, 0);
    request->may_have_acted = result == CURLE_OK ? request->status >= 500 : !failed_before_sending(result);
}

static bool deserves_retry(const struct http_request *request, CURLcode result)
{
    bool may_pass = result == CURLE_OK ? request->status == 429 || request->status >= 500
                                       : result != CURLE_WRITE_ERROR && result != CURLE_URL_MALFORMAT &&
                                             result != CURLE_PEER_FAILED_VERIFICATION;
    return may_pass && (is_repeatable(request) || !request->may_have_acted) &&
           request->retry_after <= HTTP_LONGEST_WAIT_S;
}

static void end_try(struct batch *batch, struct transfer *self, CURLcode result)
{
    store_results(self, result);
    drop_try(batch, self);
    /* A timeout counts twice, having used so much of the user's patience. */
    self->tries += result == CURLE_OPERATION_TIMEDOUT ? 2 : 1;
    if (self->tries < HTTP_MOST_TRIES && deserves_retry(self->request, result))
        self->not_before = clock_seconds() + MAX((double)self->request->retry_after, 0.1 * (1 << self->tries));
    else
        conclude(batch, self);
}

/* Between tries, the last one's results stand. */
static void cut_off(struct batch *batch, struct transfer *self, const char *why)
{
    if (self->easy && !is_repeatable(self->request))
        return;
    if (self->easy || !self->tries) {
        clear_results(self->request);
        self->request->may_have_acted = self->easy;
        error_set(&self->request->cause, "%s", why);
    }
    if (self->easy)
        drop_try(batch, self);
    conclude(batch, self);
}

static void make_progress(struct batch *batch)
{
    int pending = 0;
    bool any_ended = false;
    curl.multi_perform(batch->multi, &pending);
    for (const CURLMsg *message; (message = curl.multi_info_read(batch->multi, &pending));) {
        struct transfer *transfer = batch->transfers;
        while (transfer->easy != message->easy_handle)
            transfer++;
        end_try(batch, transfer, message->data.result);
        any_ended = true;
    }
    if (!any_ended)
        curl.multi_wait(batch->multi, NULL, 0, 50, NULL);
}

void http_send(struct http_request *const *requests, size_t count, struct http_limits limits)
{
    struct batch batch = {.transfers = mem_alloc(count, sizeof *batch.transfers), .left = count};
    double start = clock_seconds();
    for (size_t i = 0; i < count; i++)
        batch.transfers[i].request = requests[i];
    while (batch.left) {
        double now = clock_seconds();
        bool stopped = limits.stop && *limits.stop;
        for (struct transfer *transfer = batch.transfers; transfer < batch.transfers + count; transfer++) {
            if (transfer->is_done)
                continue;
            if (stopped || (limits.seconds > 0 && now - start > limits.seconds))
                cut_off(&batch, transfer, stopped ? "interrupted" : "the time ran out before a reply");
            else if (!transfer->easy && now >= transfer->not_before && batch.under_way < HTTP_MOST_AT_ONCE)
                start_try(&batch, transfer);
        }
        if (batch.under_way)
            make_progress(&batch);
        else if (batch.left)
            clock_sleep(0.02);
    }
    if (batch.multi)
        curl.multi_cleanup(batch.multi);
    free(batch.transfers);
}

void http_add_redacted(struct buf *out, struct text words, const char *token)
{
    for (const char *found; token && *token && (found = text_find(words, token));) {
        buf_add(out, text_between(words.ptr, found));
        buf_puts(out, "[key]");
        words = text_from(words, (size_t)(found - words.ptr) + strlen(token));
    }
    buf_add(out, words);
}
