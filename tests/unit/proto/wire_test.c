#include "proto/wire.h"

#include "unit.h"

TEST(a_message_of_any_size_is_packed_as_protobuf_c_packs_it)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t size = 0; size < 3000000; size = size * 3 / 2 + 1) {
        g_autofree uint8_t *body = g_malloc(size);
        for (size_t i = 0; i < size; i++)
            body[i] = (uint8_t)g_rand_int(random);
        Wire__Header header = WIRE__HEADER__INIT;
        header.persistent = true;
        Wire__Put put = WIRE__PUT__INIT;
        put.destination = "/queue/Q";
        put.header = &header;
        put.body = (ProtobufCBinaryData){size, body};
        Wire__Unit unit = WIRE__UNIT__INIT;
        unit.puts = (Wire__Put *[]){&put, &put};
        unit.n_puts = 2;

        g_autofree uint8_t *plain = g_malloc(wire__unit__get_packed_size(&unit));
        const ProtobufCBinaryData expected = {wire__unit__pack(&unit, plain), plain};
        g_autoptr(GBytes) whole = wire_pack(&unit);
        CU_ASSERT(wire_bytes_equal(wire_from_gbytes(whole), expected));

        g_autoptr(GByteArray) joined = g_byte_array_new();
        unit.n_puts = 1;
        wire_append(joined, &unit);
        wire_append(joined, &unit);
        CU_ASSERT(wire_bytes_equal((ProtobufCBinaryData){joined->len, joined->data}, expected));
    }
}
