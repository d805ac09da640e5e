/* digits.h - A number in decimal, where printf() would cost many pins. */
#ifndef LFB_SYS_DIGITS_H
#define LFB_SYS_DIGITS_H

#include <stdint.h>

#define LFB_DIGITS_ROOM 21

/* The text ends at the end of @room. */
static inline const char *lfb_digits(char room[LFB_DIGITS_ROOM], uint64_t number)
{
	char *first = room + LFB_DIGITS_ROOM - 1;

	*first = '\0';
	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	return first;
}

#endif
