#include "proto/headers.h"

#include "proto/digits.h"
#include "proto/quark.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#define HEX_PREFIX "hex:"
#define LONGEST_DELAY_MS (INT64_MAX / 2)

DEFINE_QUARK(headers_error)

typedef enum {
    FIELD_NONE, /* a property */
    FIELD_DROPPED,
    FIELD_CORRELATION_ID,
    FIELD_REPLY_TO,
    FIELD_TYPE,
    FIELD_CONTENT_TYPE,
    FIELD_PERSISTENT,
    FIELD_PRIORITY,
    FIELD_TIMESTAMP,
    FIELD_EXPIRES,
    FIELD_GROUP,
    FIELD_GROUP_SEQUENCE,
    FIELD_DELAY,
    FIELD_DELIVERY_TIME,
    FIELD_PERIOD,
    FIELD_REPEATS,
    FIELD_CRON,
    FIELD_UNIQUE_ID,
    FIELD_RETAIN,
    FIELD_BODY_KIND,
} field_t;

typedef struct {
    const char *name;
    field_t field;
    int64_t least; /* a number's range; both 0 for what is no number */
    int64_t most;
} known_header_t;

static const known_header_t known_headers[] = {
    {"destination", FIELD_DROPPED, 0, 0},
    {"content-length", FIELD_DROPPED, 0, 0},
    {"receipt", FIELD_DROPPED, 0, 0},
    {"transaction", FIELD_DROPPED, 0, 0},
    {"ack", FIELD_DROPPED, 0, 0},
    {"browser", FIELD_DROPPED, 0, 0},
    {"subscription", FIELD_DROPPED, 0, 0},
    {"message-id", FIELD_DROPPED, 0, 0},
    {"redelivered", FIELD_DROPPED, 0, 0},
    {"JMSXUserID", FIELD_DROPPED, 0, 0},
    {"ActiveMQ.Retained", FIELD_DROPPED, 0, 0},
    {"correlation-id", FIELD_CORRELATION_ID, 0, 0},
    {"reply-to", FIELD_REPLY_TO, 0, 0},
    {"type", FIELD_TYPE, 0, 0},
    {"content-type", FIELD_CONTENT_TYPE, 0, 0},
    {"persistent", FIELD_PERSISTENT, 0, 0},
    {"priority", FIELD_PRIORITY, 0, 9},
    {"timestamp", FIELD_TIMESTAMP, 0, INT64_MAX},
    {"expires", FIELD_EXPIRES, 0, INT64_MAX},
    {"JMSXGroupID", FIELD_GROUP, 0, 0},
    {"JMSXGroupSeq", FIELD_GROUP_SEQUENCE, INT32_MIN, INT32_MAX},
    {"AMQ_SCHEDULED_DELAY", FIELD_DELAY, 0, LONGEST_DELAY_MS},
    {"AMQ_SCHEDULED_TIME", FIELD_DELIVERY_TIME, 0, LONGEST_DELAY_MS},
    {"AMQ_SCHEDULED_PERIOD", FIELD_PERIOD, 0, LONGEST_DELAY_MS},
    {"AMQ_SCHEDULED_REPEAT", FIELD_REPEATS, 0, INT32_MAX},
    {"AMQ_SCHEDULED_CRON", FIELD_CRON, 0, 0},
    {"unique-id", FIELD_UNIQUE_ID, 0, 0},
    {"_AMQ_DUPL_ID", FIELD_UNIQUE_ID, 0, 0},
    {"retain", FIELD_RETAIN, 0, 0},
    {"ActiveMQ.Retain", FIELD_RETAIN, 0, 0},
    {"amq-msg-type", FIELD_BODY_KIND, 0, 0},
};

static known_header_t find_header(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_headers); i++) {
        if (known_headers[i].name[0] == name[0] && g_str_equal(known_headers[i].name, name))
            return known_headers[i];
    }
    return (known_header_t){.name = name, .field = FIELD_NONE};
}

bool headers_is_dropped(const char *name)
{
    return find_header(name).field == FIELD_DROPPED;
}

/* ---- Bytes as text ---- */

static bool is_text(const void *data, size_t size)
{
    return size == 0 || g_utf8_validate_len(data, size, NULL);
}

char *headers_bytes_to_text(weir_bytes_t bytes)
{
    if (is_text(bytes.data, bytes.size))
        return g_strndup(bytes.size ? bytes.data : "", bytes.size);
    size_t digits_size = 2 * bytes.size + 1;
    char *text = g_malloc(strlen(HEX_PREFIX) + digits_size);
    sodium_bin2hex(g_stpcpy(text, HEX_PREFIX), digits_size, bytes.data, bytes.size);
    return text;
}

/* Takes only what headers_bytes_to_text() could have written, so that all text comes back as is. */
static bool decode_hex(const char *digits, GByteArray *bytes)
{
    size_t count = strlen(digits);
    if (count == 0 || count % 2 != 0 || strspn(digits, "0123456789abcdef") != count)
        return false;
    g_byte_array_set_size(bytes, (guint)(count / 2));
    return sodium_hex2bin(bytes->data, bytes->len, digits, count, NULL, NULL, NULL) == 0 &&
           !is_text(bytes->data, bytes->len);
}

GByteArray *headers_bytes_from_text(const char *text)
{
    GByteArray *bytes = g_byte_array_new();
    if (g_str_has_prefix(text, HEX_PREFIX) && decode_hex(text + strlen(HEX_PREFIX), bytes))
        return bytes;
    g_byte_array_set_size(bytes, 0);
    return g_byte_array_append(bytes, (const uint8_t *)text, (guint)strlen(text));
}

/* ---- Reading ---- */

void headers_draft_init(headers_draft_t *draft, weir_message_t defaults, int64_t now_ms)
{
    *draft = (headers_draft_t){.message = defaults, .now_ms = now_ms};
}

void headers_draft_clear(headers_draft_t *draft)
{
    g_clear_pointer(&draft->properties_seen, g_hash_table_unref);
    g_clear_pointer(&draft->properties, g_array_unref);
    g_clear_pointer(&draft->correlation_id, g_byte_array_unref);
}

static void add_property(headers_draft_t *draft, const char *name, const char *value)
{
    if (!draft->properties) {
        draft->properties = g_array_new(false, false, sizeof(weir_property_t));
        draft->properties_seen = g_hash_table_new(g_str_hash, g_str_equal);
    }
    if (g_hash_table_contains(draft->properties_seen, name))
        return;
    g_hash_table_add(draft->properties_seen, (char *)name);

    weir_property_t property = {.name = name, .data = {value, strlen(value)}};
    g_array_append_val(draft->properties, property);
    draft->message.properties = &g_array_index(draft->properties, weir_property_t, 0);
    draft->message.property_count = draft->properties->len;
}

/* People write `priority: 4`, and STOMP 1.1 keeps that space. */
static bool read_number(const known_header_t *header, const char *value, int64_t *number,
                        GError **error)
{
    g_autofree char *digits = g_strstrip(g_strdup(value));
    if (g_ascii_string_to_signed(digits, 10, header->least, header->most, number, NULL))
        return true;
    if (header->most >= LONGEST_DELAY_MS)
        g_set_error(error, HEADERS_ERROR, HEADERS_ERROR_INVALID,
                    "the header %s takes a whole number of milliseconds, 0 or more", header->name);
    else
        g_set_error(error, HEADERS_ERROR, HEADERS_ERROR_INVALID,
                    "the header %s takes a whole number from %" PRId64 " to %" PRId64, header->name,
                    header->least, header->most);
    return false;
}

static bool read_choice(const char *name, const char *value, const char *yes, const char *no,
                        bool *choice, GError **error)
{
    g_autofree char *word = g_strstrip(g_strdup(value));
    *choice = g_ascii_strcasecmp(word, yes) == 0;
    if (*choice || g_ascii_strcasecmp(word, no) == 0)
        return true;
    g_set_error(error, HEADERS_ERROR, HEADERS_ERROR_INVALID, "the header %s takes %s or %s", name,
                yes, no);
    return false;
}

static void set_number(headers_draft_t *draft, field_t field, int64_t number)
{
    switch (field) {
    case FIELD_PRIORITY:
        draft->message.priority = (uint8_t)number;
        break;
    case FIELD_TIMESTAMP:
        draft->message.timestamp_ms = number;
        break;
    case FIELD_EXPIRES:
        draft->message.expiry_ms = number;
        break;
    case FIELD_GROUP_SEQUENCE:
        draft->message.group_sequence = (int32_t)number;
        break;
    case FIELD_DELAY:
        draft->message.delivery_time_ms = number > 0 ? draft->now_ms + number : 0;
        break;
    case FIELD_DELIVERY_TIME:
        draft->message.delivery_time_ms = number;
        break;
    case FIELD_PERIOD:
        draft->options.period_ms = (uint64_t)number;
        break;
    case FIELD_REPEATS:
        draft->options.repeats = (uint32_t)number;
        break;
    default:
        g_assert_not_reached();
    }
}

static bool set_field(headers_draft_t *draft, const known_header_t *header, const char *value,
                      GError **error)
{
    weir_message_t *message = &draft->message;
    int64_t number = 0;
    switch (header->field) {
    case FIELD_DROPPED:
        return true;
    case FIELD_CORRELATION_ID:
        draft->correlation_id = headers_bytes_from_text(value);
        message->correlation_id.data = draft->correlation_id->data;
        message->correlation_id.size = draft->correlation_id->len;
        return true;
    case FIELD_REPLY_TO:
        message->reply_to = value;
        return true;
    case FIELD_TYPE:
        message->type = value;
        return true;
    case FIELD_CONTENT_TYPE:
        message->content_type = value;
        return true;
    case FIELD_GROUP:
        message->group = value;
        return true;
    case FIELD_UNIQUE_ID:
        draft->options.unique_id = (weir_bytes_t){value, strlen(value)};
        return true;
    case FIELD_PERSISTENT:
        return read_choice(header->name, value, "true", "false", &message->persistent, error);
    case FIELD_RETAIN:
        return read_choice(header->name, value, "true", "false", &draft->options.retain, error);
    case FIELD_BODY_KIND:
        return read_choice(header->name, value, "text", "bytes", &message->text, error);
    case FIELD_CRON:
        g_set_error(error, HEADERS_ERROR, HEADERS_ERROR_INVALID,
                    "the header %s is not supported; use AMQ_SCHEDULED_DELAY, _PERIOD and _REPEAT",
                    header->name);
        return false;
    default:
        if (!read_number(header, value, &number, error))
            return false;
        set_number(draft, header->field, number);
        return true;
    }
}

bool headers_draft_add(headers_draft_t *draft, const char *name, const char *value, GError **error)
{
    known_header_t header = find_header(name);
    if (header.field == FIELD_NONE) {
        add_property(draft, name, value);
        return true;
    }
    uint32_t bit = 1u << header.field;
    if (draft->fields_seen & bit)
        return true;
    draft->fields_seen |= bit;
    return set_field(draft, &header, value, error);
}

/* ---- Writing ---- */

typedef struct {
    headers_fn *each;
    void *context;
} writer_t;

static void write_text(const writer_t *writer, const char *name, const char *value)
{
    if (value)
        writer->each(writer->context, name, value);
}

static void write_bytes(const writer_t *writer, const char *name, weir_bytes_t value)
{
    g_autofree char *text = headers_bytes_to_text(value);
    write_text(writer, name, text);
}

static void write_integer(const writer_t *writer, const char *name, int64_t value)
{
    write_text(writer, name, digits_of_signed(&(digits_t){0}, value));
}

/* With the digits that every number of its type keeps, unless this one needs them all. */
static void write_real(const writer_t *writer, const char *name, double value, bool single)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, single ? "%.6g" : "%.15g", value);
    double read_back = g_ascii_strtod(text, NULL);
    if (single ? (float)read_back != (float)value : read_back != value)
        g_ascii_formatd(text, sizeof text, single ? "%.9g" : "%.17g", value);
    write_text(writer, name, text);
}

static void write_property(const writer_t *writer, const weir_property_t *property)
{
    switch (property->type) {
    case WEIR_PROPERTY_NULL:
        break;
    case WEIR_PROPERTY_TEXT:
    case WEIR_PROPERTY_BYTES:
        write_bytes(writer, property->name, property->data);
        break;
    case WEIR_PROPERTY_BOOLEAN:
        write_text(writer, property->name, property->integer ? "true" : "false");
        break;
    case WEIR_PROPERTY_FLOAT:
    case WEIR_PROPERTY_DOUBLE:
        write_real(writer, property->name, property->real, property->type == WEIR_PROPERTY_FLOAT);
        break;
    default:
        write_integer(writer, property->name, property->integer);
    }
}

void headers_write(const weir_delivery_t *delivery, headers_fn *each, void *context)
{
    const writer_t writer = {each, context};
    const weir_message_t *message = &delivery->message;
    write_text(&writer, "destination", delivery->destination);
    write_bytes(&writer, "message-id", message->id);
    write_integer(&writer, "timestamp", message->timestamp_ms);
    write_integer(&writer, "expires", message->expiry_ms);
    write_integer(&writer, "priority", message->priority);
    write_text(&writer, "persistent", message->persistent ? "true" : NULL);
    write_text(&writer, "redelivered", delivery->redelivered ? "true" : NULL);
    write_text(&writer, "ActiveMQ.Retained", delivery->retained ? "true" : NULL);
    if (message->correlation_id.size > 0)
        write_bytes(&writer, "correlation-id", message->correlation_id);
    write_text(&writer, "reply-to", message->reply_to);
    write_text(&writer, "type", message->type);
    write_text(&writer, "content-type", message->content_type);
    write_text(&writer, "JMSXUserID", message->user);
    write_text(&writer, "JMSXGroupID", message->group);
    if (message->group_sequence != 0)
        write_integer(&writer, "JMSXGroupSeq", message->group_sequence);
    for (size_t i = 0; i < message->property_count; i++) {
        if (find_header(message->properties[i].name).field == FIELD_NONE)
            write_property(&writer, &message->properties[i]);
    }
}
