/* wire.h - what every user of the protobuf messages needs. A `message` is any Wire__ structure. */
#ifndef WEIR_PROTO_WIRE_H
#define WEIR_PROTO_WIRE_H

#include <client.pb-c.h>
#include <glib.h>
#include <weir.h>

GBytes *wire_pack(const void *message);

/* Packs at the end of a buffer. Packed messages of one type, end to end, read as one message that
 * has the repeated fields of them all. */
void wire_append(GByteArray *buffer, const void *message);

/* The same, for a caller that has the message's packed size already. */
void wire_append_sized(GByteArray *buffer, const void *message, size_t size);

/* Makes `choice` the value of the message's oneof, which has one field of that type. */
void wire_choose(void *message, const void *choice);

/* A deep copy, for wire_free(). */
void *wire_copy(const void *message);

bool wire_bytes_equal(ProtobufCBinaryData left, ProtobufCBinaryData right);

/* NULL if the bytes are no such message. */
void *wire_unpack(const ProtobufCMessageDescriptor *type, GBytes *bytes);

/* Frees what was unpacked; NULL is nothing. */
void wire_free(void *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wire__Header, wire_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wire__Unit, wire_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wire__Requests, wire_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wire__Replies, wire_free)

/* Views of the same memory. On the wire an absent string is empty, and off it NULL. */

static inline ProtobufCBinaryData wire_from_bytes(weir_bytes_t bytes)
{
    return (ProtobufCBinaryData){.len = bytes.size, .data = (uint8_t *)bytes.data};
}

static inline ProtobufCBinaryData wire_from_gbytes(GBytes *bytes)
{
    ProtobufCBinaryData view = {0};
    if (bytes)
        view.data = (uint8_t *)g_bytes_get_data(bytes, &view.len);
    return view;
}

static inline weir_bytes_t wire_to_bytes(ProtobufCBinaryData data)
{
    return (weir_bytes_t){.data = data.len ? (const void *)data.data : "", .size = data.len};
}

static inline char *wire_from_text(const char *text)
{
    return (char *)(text ? text : protobuf_c_empty_string);
}

static inline const char *wire_to_text(const char *text)
{
    return text && *text ? text : NULL;
}

#endif
