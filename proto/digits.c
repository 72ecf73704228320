#include "proto/digits.h"

char *digits_of_unsigned(digits_t *digits, uint64_t number)
{
    char *start = digits->text + sizeof digits->text - 1;
    *start = '\0';
    do {
        *--start = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    return start;
}

char *digits_of_signed(digits_t *digits, int64_t number)
{
    char *start = digits_of_unsigned(digits, number < 0 ? -(uint64_t)number : (uint64_t)number);
    if (number < 0)
        *--start = '-';
    return start;
}
