/* args.c - Option values, for argp parsers. */
#include "kit/args.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"

#define DIGITS "0123456789"

/* Sizes and times stay below 2^62, so that a sum of two cannot overflow. */
#define QUANTITY_LIMIT 0x1p62

struct unit {
	const char *suffix;
	double scale;
};

void usage_error(const struct argp_state *state, const char *format, ...)
{
	va_list args;

	fprintf(stderr, "%s: ", state->name);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fprintf(stderr, "\nTry '%s --help'.\n", state->name);
	exit(EXIT_USAGE);
}

uint64_t arg_count(const struct argp_state *state, const char *option, const char *text,
		   uint64_t min, uint64_t max)
{
	errno = 0;
	uint64_t value = strtoull(text, NULL, 10);

	if (!*text || text[strspn(text, DIGITS)] || errno || value < min || value > max)
		usage_error(state, "%s: '%s' is not a whole number from %" PRIu64 " to %" PRIu64,
			    option, text, min, max);
	return value;
}

/* A plain decimal number times its unit, or -1 if @text is anything else. */
static double quantity(const char *text, const struct unit *units)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || end != text + strspn(text, DIGITS "."))
		return -1;
	end += strspn(end, " ");
	for (; units->suffix; units++)
		if (strcasecmp(end, units->suffix) == 0)
			return value * units->scale;
	return -1;
}

uint64_t arg_size(const struct argp_state *state, const char *option, const char *text)
{
	static const struct unit units[] = {
		{ "", 1 },	   { "B", 1 },	      { "K", 0x1p10 },	 { "KB", 0x1p10 },
		{ "KiB", 0x1p10 }, { "M", 0x1p20 },   { "MB", 0x1p20 },	 { "MiB", 0x1p20 },
		{ "G", 0x1p30 },   { "GB", 0x1p30 },  { "GiB", 0x1p30 }, { "T", 0x1p40 },
		{ "TB", 0x1p40 },  { "TiB", 0x1p40 }, { NULL, 0 },
	};
	double bytes = quantity(text, units);

	if (bytes < 1)
		usage_error(state, "%s: '%s' is not a size such as 8KB, 64MB or 2GB", option, text);
	if (bytes >= QUANTITY_LIMIT)
		usage_error(state, "%s: '%s' is too large", option, text);
	return (uint64_t)bytes;
}

uint64_t arg_duration(const struct argp_state *state, const char *option, const char *text)
{
	static const struct unit units[] = {
		{ "", 1e9 },   { "ns", 1 },	{ "us", 1e3 },	 { "ms", 1e6 }, { "s", 1e9 },
		{ "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 }, { NULL, 0 },
	};
	double ns = quantity(text, units);

	if (ns < 0)
		usage_error(state, "%s: '%s' is not a time such as 2s, 100ms or 50us", option,
			    text);
	if (ns >= QUANTITY_LIMIT)
		usage_error(state, "%s: '%s' is too long", option, text);
	return (uint64_t)ns;
}

double arg_share(const struct argp_state *state, const char *option, const char *text)
{
	static const struct unit units[] = { { "", 1 }, { "%", 0.01 }, { NULL, 0 } };
	double share = quantity(text, units);

	if (share < 0 || share > 1)
		usage_error(state, "%s: '%s' is not a share from 0 to 1, such as 0.2 or 20%%",
			    option, text);
	return share;
}

char *arg_choices(const char *(*name_at)(size_t index))
{
	char *names = must_format("%s", name_at(0));

	for (size_t i = 1; name_at(i); i++) {
		char *longer = must_format("%s, %s", names, name_at(i));

		free(names);
		names = longer;
	}
	return names;
}

size_t arg_choice(const struct argp_state *state, const char *option, const char *text,
		  const char *(*name_at)(size_t index))
{
	/* Static, so that a leak checker still finds it at exit. */
	static char *volatile names;

	for (size_t i = 0; name_at(i); i++)
		if (strcmp(name_at(i), text) == 0)
			return i;
	names = arg_choices(name_at);
	usage_error(state, "%s: '%s' is not one of %s", option, text, names);
}

struct arg_list arg_list(const struct argp_state *state, const char *option, char *text)
{
	struct arg_list list = { 0 };

	for (char *item; (item = strsep(&text, ","));) {
		item += strspn(item, " ");
		if (!*item)
			usage_error(state, "%s: the list has an empty item", option);
		if (list.count == ARG_LIST_MAX)
			usage_error(state, "%s: a list holds at most %d items", option,
				    ARG_LIST_MAX);
		list.items[list.count++] = item;
	}
	return list;
}
