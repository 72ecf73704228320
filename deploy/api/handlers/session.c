/* session.c - who calls, and what there is to call. */
#include "deploy/api/handlers/handlers.h"

extern const char *const api_files[][3]; /* see deploy/embed.cmake */

bool describe_api(request_t *request, G_GNUC_UNUSED GError **error)
{
    request->content_type = "application/yaml";
    g_string_append(request->answer, api_files[0][1]);
    return true;
}

bool show_session(request_t *request, G_GNUC_UNUSED GError **error)
{
    json_printer_t *json = request->json;
    json_begin_object(json, NULL);
    json_text(json, "user", request->user);
    json_text(json, "broker", request->settings->name);
    json_begin_array(json, "rights");
    for (right_t right = RIGHT_PUT; right <= RIGHT_ADMIN; right++) {
        if (request_may(request, right))
            json_text(json, NULL, right_name(right));
    }
    json_end_array(json);
    json_end_object(json);
    return true;
}

/* The loop has ended the token. */
bool sign_out(request_t *request, G_GNUC_UNUSED GError **error)
{
    return request_done(request);
}
