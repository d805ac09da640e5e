/* args.c - The value of an option, from its text. */
#include "kit/args.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* Sizes and times stay below 2^62, so that a sum of two cannot overflow. */
#define QUANTITY_LIMIT 0x1p62

struct unit {
	const char *suffix;
	double scale;
};

const char *usage_name;

void usage_error(const char *format, ...)
{
	va_list args;

	fprintf(stderr, "%s: ", usage_name);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fprintf(stderr, "\nTry '%s --help'.\n", usage_name);
	exit(EXIT_USAGE);
}

uint64_t arg_count(struct arg arg, uint64_t min, uint64_t max)
{
	errno = 0;
	uint64_t value = strtoull(arg.text, NULL, 10);

	if (!*arg.text || arg.text[strspn(arg.text, DIGITS)] || errno || value < min || value > max)
		usage_error("--%s: '%s' is not a whole number from %" PRIu64 " to %" PRIu64,
			    arg.option, arg.text, min, max);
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

uint64_t arg_size(struct arg arg)
{
	static const struct unit units[] = {
		{ "", 1 },	   { "B", 1 },	      { "K", 0x1p10 },	 { "KB", 0x1p10 },
		{ "KiB", 0x1p10 }, { "M", 0x1p20 },   { "MB", 0x1p20 },	 { "MiB", 0x1p20 },
		{ "G", 0x1p30 },   { "GB", 0x1p30 },  { "GiB", 0x1p30 }, { "T", 0x1p40 },
		{ "TB", 0x1p40 },  { "TiB", 0x1p40 }, { NULL, 0 },
	};
	double bytes = quantity(arg.text, units);

	if (bytes < 1)
		usage_error("--%s: '%s' is not a size such as 8KB, 64MB or 2GB", arg.option,
			    arg.text);
	if (bytes >= QUANTITY_LIMIT)
		usage_error("--%s: '%s' is too large", arg.option, arg.text);
	return (uint64_t)bytes;
}

uint64_t arg_duration(struct arg arg)
{
	static const struct unit units[] = {
		{ "", 1e9 },   { "ns", 1 },	{ "us", 1e3 },	 { "ms", 1e6 }, { "s", 1e9 },
		{ "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 }, { NULL, 0 },
	};
	double ns = quantity(arg.text, units);

	if (ns < 0)
		usage_error("--%s: '%s' is not a time such as 2s, 100ms or 50us", arg.option,
			    arg.text);
	if (ns >= QUANTITY_LIMIT)
		usage_error("--%s: '%s' is too long", arg.option, arg.text);
	return (uint64_t)ns;
}

double arg_share(struct arg arg)
{
	static const struct unit units[] = { { "", 1 }, { "%", 0.01 }, { NULL, 0 } };
	double share = quantity(arg.text, units);

	if (share < 0 || share > 1)
		usage_error("--%s: '%s' is not a share from 0 to 1, such as 0.2 or 20%%",
			    arg.option, arg.text);
	return share;
}

double arg_real(struct arg arg, uint64_t max)
{
	static const struct unit units[] = { { "", 1 }, { NULL, 0 } };
	double real = quantity(arg.text, units);

	if (real < 0 || real > (double)max)
		usage_error("--%s: '%s' is not a number from 0 to %" PRIu64, arg.option, arg.text,
			    max);
	return real;
}

const char *arg_choices(const char *(*name_at)(size_t index))
{
	static char names[1024];
	size_t used = 0;

	for (size_t i = 0; name_at(i) && used < sizeof(names); i++)
		used += (size_t)snprintf(names + used, sizeof(names) - used, "%s%s", i ? ", " : "",
					 name_at(i));
	return names;
}

size_t arg_choice(struct arg arg, const char *(*name_at)(size_t index))
{
	for (size_t i = 0; name_at(i); i++)
		if (strcmp(name_at(i), arg.text) == 0)
			return i;
	usage_error("--%s: '%s' is not one of %s", arg.option, arg.text, arg_choices(name_at));
}
