#include "gateway/stomp/encoder.h"

#include "proto/digits.h"

#include <string.h>

static const struct {
    const char *in_name;
    const char *in_value;
} escaped[] = {
    [STOMP_1_0] = {"\n\r:", "\n\r"},
    [STOMP_1_1] = {"\n:\\", "\n:\\"},
    [STOMP_1_2] = {"\n\r:\\", "\n\r:\\"},
};

GString *stomp_head_new(const char *command)
{
    GString *head = g_string_sized_new(511);
    return g_string_append_c(g_string_append(head, command), '\n');
}

static const char *escape_of(char special)
{
    switch (special) {
    case '\n':
        return "\\n";
    case '\r':
        return "\\r";
    case ':':
        return "\\c";
    default:
        return "\\\\";
    }
}

static void append_escaped(GString *head, const char *text, const char *specials)
{
    while (*text) {
        size_t plain = strcspn(text, specials);
        g_string_append_len(head, text, (gssize)plain);
        text += plain;
        if (*text)
            g_string_append(head, escape_of(*text++));
    }
}

/* Java's trim() takes off every control character as well. */
static bool would_be_trimmed(const char *name)
{
    return *name && ((unsigned char)name[0] <= ' ' || (unsigned char)name[strlen(name) - 1] <= ' ');
}

void stomp_head_add(GString *head, stomp_version_t version, const char *name, const char *value)
{
    if (!value || (version == STOMP_1_0 && would_be_trimmed(name)))
        return;
    append_escaped(head, name, escaped[version].in_name);
    g_string_append_c(head, ':');
    append_escaped(head, value, escaped[version].in_value);
    g_string_append_c(head, '\n');
}

void stomp_head_add_length(GString *head, size_t content_length)
{
    stomp_head_add(head, STOMP_1_2, "content-length",
                   digits_of_unsigned(&(digits_t){0}, content_length));
}
