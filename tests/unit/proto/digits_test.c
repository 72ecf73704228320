#include "proto/digits.h"

#include "unit.h"

#include <inttypes.h>

static void check_as_printed(uint64_t bits)
{
    g_autofree char *as_unsigned = g_strdup_printf("%" PRIu64, bits);
    g_autofree char *as_signed = g_strdup_printf("%" PRId64, (int64_t)bits);
    digits_t digits;
    CHECK_TEXT(digits_of_unsigned(&digits, bits), as_unsigned);
    CHECK_TEXT(digits_of_signed(&digits, (int64_t)bits), as_signed);
}

TEST(numbers_of_every_length_read_as_printf_has_them)
{
    check_as_printed(0);
    check_as_printed(INT64_MAX);
    check_as_printed((uint64_t)INT64_MIN);
    check_as_printed(UINT64_MAX);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned round = 0; round < 640; round++) {
        uint64_t bits = ((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) >> round % 64;
        check_as_printed(bits);
        check_as_printed(-bits);
    }
}
