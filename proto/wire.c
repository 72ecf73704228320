#include "proto/wire.h"

#include <string.h>

/* Packing in place is the quicker for small messages, but moves a field's bytes once more for each
 * message that encloses it. */
#define STREAMED_BYTES (32u << 10)

typedef struct {
    ProtobufCBuffer base;
    uint8_t *next;
} cursor_t;

static void write_at_cursor(ProtobufCBuffer *buffer, size_t size, const uint8_t *data)
{
    cursor_t *cursor = (cursor_t *)buffer;
    if (size > 0)
        cursor->next = mempcpy(cursor->next, data, size);
}

static void pack_into(uint8_t *data, const void *message, size_t size)
{
    if (size < STREAMED_BYTES)
        protobuf_c_message_pack(message, data);
    else
        protobuf_c_message_pack_to_buffer(message, &(cursor_t){{write_at_cursor}, data}.base);
}

GBytes *wire_pack(const void *message)
{
    size_t size = protobuf_c_message_get_packed_size(message);
    uint8_t *data = g_malloc(MAX(size, 1));
    pack_into(data, message, size);
    return g_bytes_new_take(data, size);
}

void wire_append_sized(GByteArray *buffer, const void *message, size_t size)
{
    size_t start = buffer->len;
    if (size == 0)
        return;
    g_assert(size <= G_MAXUINT - start);
    g_byte_array_set_size(buffer, (guint)(start + size));
    pack_into(buffer->data + start, message, size);
}

void wire_append(GByteArray *buffer, const void *message)
{
    wire_append_sized(buffer, message, protobuf_c_message_get_packed_size(message));
}

void wire_choose(void *message, const void *choice)
{
    const ProtobufCMessageDescriptor *type = ((const ProtobufCMessage *)message)->descriptor;
    const ProtobufCFieldDescriptor *field = type->fields;
    while (field->descriptor != ((const ProtobufCMessage *)choice)->descriptor) {
        field++;
        g_assert(field < type->fields + type->n_fields);
    }
    G_STRUCT_MEMBER(uint32_t, message, field->quantifier_offset) = field->id;
    G_STRUCT_MEMBER(const void *, message, field->offset) = choice;
}

void *wire_copy(const void *message)
{
    g_autoptr(GBytes) packed = wire_pack(message);
    return wire_unpack(((const ProtobufCMessage *)message)->descriptor, packed);
}

bool wire_bytes_equal(ProtobufCBinaryData left, ProtobufCBinaryData right)
{
    return left.len == right.len && (left.len == 0 || memcmp(left.data, right.data, left.len) == 0);
}

void *wire_unpack(const ProtobufCMessageDescriptor *type, GBytes *bytes)
{
    ProtobufCBinaryData view = wire_from_gbytes(bytes);
    return protobuf_c_message_unpack(type, NULL, view.len, view.data);
}

void wire_free(void *message)
{
    protobuf_c_message_free_unpacked(message, NULL);
}
