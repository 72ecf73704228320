/* digits.h - whole numbers as text, for the headers that every message has. There printf() would
 * take a twentieth of a gateway's time. */
#ifndef WEIR_PROTO_DIGITS_H
#define WEIR_PROTO_DIGITS_H

#include <stdint.h>

typedef struct {
    char text[sizeof "18446744073709551615"];
} digits_t;

/* These return a string within `digits`. */
char *digits_of_unsigned(digits_t *digits, uint64_t number);
char *digits_of_signed(digits_t *digits, int64_t number);

#endif
