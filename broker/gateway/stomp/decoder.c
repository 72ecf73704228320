#include "gateway/stomp/decoder.h"

#include "base/error.h"

#include <string.h>

#define MAX_COMMAND_BYTES 32
/* No more than is sure to have come, so that a refusal does not depend on how the input was cut. */
#define QUOTED_BYTES MAX_COMMAND_BYTES
/* A content-length is believed once such a part of it has come. */
#define TRUSTED_SHARE 16

void stomp_decoder_clear(stomp_decoder_t *decoder)
{
    g_clear_pointer(&decoder->frame, stomp_frame_unref);
    if (decoder->line)
        g_string_free(g_steal_pointer(&decoder->line), true);
}

static void advance(weir_bytes_t *input, size_t size)
{
    *input = (weir_bytes_t){(const char *)input->data + size, input->size - size};
}

/* The number of bytes before the first `byte`; all if there is none. */
static size_t span_before(weir_bytes_t input, char byte)
{
    const char *found = memchr(input.data, byte, input.size);
    return found ? (size_t)(found - (const char *)input.data) : input.size;
}

static bool fail_quoting(const GString *line, const char *fault, GError **error)
{
    g_autofree char *start = g_strndup(line->str, QUOTED_BYTES);
    g_autofree char *printable = g_strescape(start, NULL);
    return error_set(error, BASE_ERROR_INVALID, "%s: '%s'", fault, printable);
}

static bool fail_as_no_command(const GString *line, GError **error)
{
    return fail_quoting(line, "a frame starts with an unknown command", error);
}

static bool take_command(stomp_decoder_t *decoder, GError **error)
{
    const char *name = g_strstrip(decoder->line->str);
    for (stomp_command_t command = 0; command < STOMP_COMMAND_COUNT; command++) {
        if (strcmp(name, stomp_command_name(command)) == 0) {
            decoder->frame = stomp_frame_new(command);
            decoder->header_count = 0;
            decoder->state = STOMP_IN_HEADERS;
            return true;
        }
    }
    return fail_as_no_command(decoder->line, error);
}

/* The character that a backslash and this letter stand for, or NUL. */
static char unescaped(char letter, stomp_version_t version)
{
    switch (letter) {
    case 'n':
        return '\n';
    case 'c':
        return ':';
    case '\\':
        return '\\';
    case 'r':
        return version >= STOMP_1_2 ? '\r' : '\0';
    default:
        return '\0';
    }
}

/* With its NUL. An unknown escape stays as it is, as in ActiveMQ. */
static void append_unescaped(GString *headers, const char *text, stomp_version_t version)
{
    for (const char *backslash; version > STOMP_1_0 && (backslash = strchr(text, '\\'));) {
        char meant = unescaped(backslash[1], version);
        g_string_append_len(headers, text, backslash - text);
        g_string_append_c(headers, meant ? meant : '\\');
        text = backslash + (meant ? 2 : 1);
    }
    g_string_append_len(headers, text, (gssize)strlen(text) + 1);
}

static bool take_header(stomp_decoder_t *decoder, GError **error)
{
    char *name = decoder->line->str;
    char *value = strchr(name, ':');
    if (!value)
        return fail_quoting(decoder->line, "a header has no colon", error);
    if (++decoder->header_count > STOMP_MAX_HEADERS)
        return error_set(error, BASE_ERROR_INVALID, "a frame has more than %d headers",
                         STOMP_MAX_HEADERS);
    *value++ = '\0';

    /* The first frame comes before a version is agreed. Only CONNECT is exempt from escaping. */
    stomp_version_t escapes = decoder->frame->command == STOMP_STOMP ? STOMP_1_2 : decoder->version;
    append_unescaped(decoder->frame->headers, name, escapes);
    append_unescaped(decoder->frame->headers,
                     decoder->version == STOMP_1_0 ? g_strstrip(value) : value, escapes);
    return true;
}

static bool fail_as_too_large(GError **error)
{
    return error_set(error, BASE_ERROR_INVALID,
                     "a frame's body is too large: the limit is 100 MiB, %u bytes",
                     WEIR_MAX_BODY_BYTES);
}

static bool end_headers(stomp_decoder_t *decoder, GError **error)
{
    int64_t length = -1;
    if (!stomp_frame_number(decoder->frame, "content-length", 0, INT64_MAX, &length, NULL))
        return error_set(error, BASE_ERROR_INVALID, "content-length is not a number of bytes");
    if (length > WEIR_MAX_BODY_BYTES) {
        fail_as_too_large(error);
        g_prefix_error(error, "by its content-length, ");
        return false;
    }
    decoder->state = length < 0 ? STOMP_IN_BODY : STOMP_IN_COUNTED_BODY;
    decoder->content_length = (size_t)MAX(length, 0);
    return true;
}

static bool take_line(stomp_decoder_t *decoder, GError **error)
{
    if (decoder->state == STOMP_IN_COMMAND)
        return take_command(decoder, error);
    return decoder->line->len > 0 ? take_header(decoder, error) : end_headers(decoder, error);
}

/* The length leaves out a closing carriage return. */
static bool check_line(const stomp_decoder_t *decoder, size_t length, bool has_nul, GError **error)
{
    if (decoder->state == STOMP_IN_COMMAND)
        return (length <= MAX_COMMAND_BYTES && !has_nul) ||
               fail_as_no_command(decoder->line, error);
    if (has_nul && strlen(decoder->line->str) <= STOMP_MAX_LINE_BYTES)
        return error_set(error, BASE_ERROR_INVALID,
                         "a NUL comes before the blank line that ends a frame's headers");
    return length <= STOMP_MAX_LINE_BYTES ||
           fail_quoting(decoder->line,
                        "a header line is longer than " G_STRINGIFY(STOMP_MAX_LINE_BYTES) " bytes",
                        error);
}

static bool read_line(stomp_decoder_t *decoder, weir_bytes_t *input, GError **error)
{
    GString *line = decoder->line;
    weir_bytes_t piece = {input->data, MIN(input->size, STOMP_MAX_LINE_BYTES + 2 - line->len)};
    size_t size = span_before(piece, '\n');
    bool complete = size < piece.size;
    g_string_append_len(line, piece.data, (gssize)size);
    advance(input, size + complete);

    size_t length = line->len - (line->len > 0 && line->str[line->len - 1] == '\r');
    if (!check_line(decoder, length, memchr(piece.data, '\0', size) != NULL, error))
        return false;
    if (!complete)
        return true;
    g_string_truncate(line, length);
    bool taken = take_line(decoder, error);
    g_string_truncate(line, 0);
    return taken;
}

static void skip_gap(stomp_decoder_t *decoder, weir_bytes_t *input)
{
    char byte = *(const char *)input->data;
    if (byte == '\0' || g_ascii_isspace(byte))
        advance(input, 1);
    else
        decoder->state = STOMP_IN_COMMAND;
}

/* Growing by halves would copy a large body once more, and leave as much memory behind. */
static void make_room_for_rest(const stomp_decoder_t *decoder, GByteArray *body)
{
    guint size = body->len;
    if (size < decoder->content_length && size >= decoder->content_length / TRUSTED_SHARE)
        g_byte_array_set_size(g_byte_array_set_size(body, (guint)decoder->content_length), size);
}

static bool read_body(stomp_decoder_t *decoder, weir_bytes_t *input, stomp_frame_t **frame,
                      GError **error)
{
    GByteArray *body = decoder->frame->body;
    size_t size = decoder->state == STOMP_IN_BODY
                      ? span_before(*input, '\0')
                      : MIN(input->size, decoder->content_length - body->len);
    if (body->len + size > WEIR_MAX_BODY_BYTES)
        return fail_as_too_large(error);
    g_byte_array_append(body, input->data, (guint)size);
    advance(input, size);
    if (input->size == 0) {
        make_room_for_rest(decoder, body);
        return true;
    }

    if (*(const char *)input->data != '\0')
        return error_set(error, BASE_ERROR_INVALID,
                         "no NUL follows the body's %u bytes; content-length counts bytes, not "
                         "characters",
                         body->len);
    advance(input, 1);
    decoder->state = STOMP_BETWEEN_FRAMES;
    *frame = g_steal_pointer(&decoder->frame);
    return true;
}

bool stomp_decoder_feed(stomp_decoder_t *decoder, weir_bytes_t *input, stomp_frame_t **frame,
                        GError **error)
{
    if (!decoder->line)
        decoder->line = g_string_new(NULL);
    bool sound = true;
    for (*frame = NULL; sound && !*frame && input->size > 0;) {
        if (decoder->state == STOMP_BETWEEN_FRAMES)
            skip_gap(decoder, input);
        else if (decoder->state <= STOMP_IN_HEADERS)
            sound = read_line(decoder, input, error);
        else
            sound = read_body(decoder, input, frame, error);
    }
    return sound;
}
