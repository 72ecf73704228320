#include "gateway/stomp/frame.h"

#include "base/error.h"

#include <inttypes.h>
#include <string.h>

#define USUAL_HEADERS_BYTES 127

const char *stomp_command_name(stomp_command_t command)
{
    static const char *const names[] = {
        [STOMP_SEND] = "SEND",
        [STOMP_ACK] = "ACK",
        [STOMP_NACK] = "NACK",
        [STOMP_BEGIN] = "BEGIN",
        [STOMP_COMMIT] = "COMMIT",
        [STOMP_ABORT] = "ABORT",
        [STOMP_SUBSCRIBE] = "SUBSCRIBE",
        [STOMP_UNSUBSCRIBE] = "UNSUBSCRIBE",
        [STOMP_CONNECT] = "CONNECT",
        [STOMP_STOMP] = "STOMP",
        [STOMP_DISCONNECT] = "DISCONNECT",
    };
    return names[command];
}

stomp_frame_t *stomp_frame_new(stomp_command_t command)
{
    stomp_frame_t *frame = g_rc_box_new(stomp_frame_t);
    *frame = (stomp_frame_t){command, g_string_sized_new(USUAL_HEADERS_BYTES), g_byte_array_new()};
    return frame;
}

stomp_frame_t *stomp_frame_ref(stomp_frame_t *frame)
{
    return g_rc_box_acquire(frame);
}

static void clear_frame(void *data)
{
    stomp_frame_t *frame = data;
    g_string_free(frame->headers, true);
    g_byte_array_unref(frame->body);
}

void stomp_frame_unref(stomp_frame_t *frame)
{
    g_rc_box_release_full(frame, clear_frame);
}

bool stomp_frame_next(const stomp_frame_t *frame, stomp_header_t *header)
{
    header->name = header->value ? strchr(header->value, '\0') + 1 : frame->headers->str;
    if (header->name == frame->headers->str + frame->headers->len)
        return false;
    header->value = strchr(header->name, '\0') + 1;
    return true;
}

const char *stomp_frame_get(const stomp_frame_t *frame, const char *name)
{
    for (stomp_header_t header = {0}; stomp_frame_next(frame, &header);) {
        if (header.name[0] == name[0] && strcmp(header.name, name) == 0)
            return header.value;
    }
    return NULL;
}

const char *stomp_frame_require(const stomp_frame_t *frame, const char *name, GError **error)
{
    const char *value = stomp_frame_get(frame, name);
    if (!value) {
        error_set(error, BASE_ERROR_INVALID, "%s needs the header %s",
                  stomp_command_name(frame->command), name);
    }
    return value;
}

/* People write `browser: true`, and from 1.1 on that space is part of the value. */
static char *get_trimmed(const stomp_frame_t *frame, const char *name)
{
    const char *value = stomp_frame_get(frame, name);
    return value ? g_strstrip(g_strdup(value)) : NULL;
}

bool stomp_frame_boolean(const stomp_frame_t *frame, const char *name, bool *value, GError **error)
{
    g_autofree char *word = get_trimmed(frame, name);
    if (!word)
        return true;
    *value = g_ascii_strcasecmp(word, "true") == 0;
    return *value || g_ascii_strcasecmp(word, "false") == 0 ||
           error_set(error, BASE_ERROR_INVALID, "the header %s takes true or false", name);
}

bool stomp_frame_number(const stomp_frame_t *frame, const char *name, int64_t least, int64_t most,
                        int64_t *value, GError **error)
{
    g_autofree char *digits = get_trimmed(frame, name);
    return !digits || g_ascii_string_to_signed(digits, 10, least, most, value, NULL) ||
           error_set(error, BASE_ERROR_INVALID,
                     "the header %s takes a whole number from %" PRId64 " to %" PRId64, name, least,
                     most);
}

bool stomp_frame_check_utf8(const stomp_frame_t *frame, GError **error)
{
    for (stomp_header_t header = {0}; stomp_frame_next(frame, &header);) {
        if (!g_utf8_validate(header.name, -1, NULL) || !g_utf8_validate(header.value, -1, NULL))
            return error_set(error, BASE_ERROR_INVALID, "the header %.200s is not UTF-8",
                             header.name);
    }
    return true;
}
