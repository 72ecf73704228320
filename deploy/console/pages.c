#include "deploy/console/pages.h"

#include <string.h>

/* Nothing runs or loads but these files. With no Trusted Types policy allowed, the browser also
 * refuses innerHTML and its like, so that not even a mistake of ours can turn text into markup. */
#define POLICY                                                                          \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "         \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " \
    "require-trusted-types-for 'script'; trusted-types 'none'"

extern const char *const console_files[][3]; /* see deploy/embed.cmake */

static const char *const *find_file(const char *path)
{
    for (size_t i = 0; *path == '/' && console_files[i][0]; i++) {
        if (g_str_equal(console_files[i][0], path + 1))
            return console_files[i];
    }
    return NULL;
}

static const char *type_of(const char *path)
{
    if (g_str_has_suffix(path, ".css"))
        return "text/css; charset=utf-8";
    if (g_str_has_suffix(path, ".js"))
        return "text/javascript; charset=utf-8";
    return g_str_has_suffix(path, ".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

http_message_t *pages_respond(const http_message_t *request)
{
    const char *target = http_message_get(request, HTTP_FIELD_TARGET);
    g_autofree char *path = g_strndup(target, strcspn(target, "?"));
    const char *const *file = find_file(g_str_equal(path, "/") ? "/index.html" : path);
    if (!file)
        return NULL;
    const char *method = http_message_get(request, HTTP_FIELD_METHOD);
    if (!g_str_equal(method, "GET") && !g_str_equal(method, "HEAD")) {
        http_message_t *refusal = http_message_new_response(405);
        http_message_add(refusal, "Allow", "GET, HEAD");
        return refusal;
    }
    const char *text = file[1];
    const char *etag = file[2];
    const char *cached = http_message_get(request, "If-None-Match");
    http_message_t *response =
        http_message_new_response(cached && strstr(cached, etag) ? 304 : 200);
    http_message_add(response, "Content-Type", type_of(path));
    http_message_add(response, "Content-Security-Policy", POLICY);
    http_message_add(response, "X-Content-Type-Options", "nosniff");
    http_message_add(response, "Referrer-Policy", "no-referrer");
    http_message_add(response, "Cache-Control", "no-cache"); /* an upgrade shows at once */
    http_message_add(response, "ETag", etag);
    http_message_set_body(response, g_bytes_new_static(text, strlen(text)));
    return response;
}
