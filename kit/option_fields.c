/* option_fields.c - Where options meet reports: their values as fields, and --output. */
#include "kit/options.h"

static const char *format_name(size_t format)
{
	return (const char *const[]){ "table", "csv", "json", NULL }[format];
}

const struct option_spec output_options[] = {
	{ "output", "FORMAT", "Print results as", OPTION_CHOICE, .size = sizeof(enum report_format),
	  .preset = OPTION_FIRST, .names = format_name },
	{ 0 },
};

static uint64_t whole_number(const void *member, size_t size)
{
	if (size == sizeof(bool))
		return *(const bool *)member;
	return size == sizeof(unsigned) ? *(const unsigned *)member : *(const uint64_t *)member;
}

void options_report(report *rows, const struct option_spec *table, const void *settings,
		    unsigned traits)
{
	for (const struct option_spec *spec = table; spec->help; spec++) {
		const void *member =
			settings ? (const char *)settings + spec->offset : spec->variable;
		const char *field = spec->column.field;

		if (!field)
			continue;
		if (spec->kind == OPTION_CUSTOM || !option_applies(spec, traits))
			report_text(rows, field, NULL);
		else if (spec->kind == OPTION_TEXT || spec->kind == OPTION_NAME)
			report_text(rows, field, *(const char *const *)member);
		else if (spec->kind == OPTION_CHOICE)
			report_text(rows, field, spec->names(whole_number(member, spec->size)));
		else if (spec->kind == OPTION_SWITCH)
			report_flag(rows, field, *(const bool *)member);
		else if (spec->kind == OPTION_SHARE || spec->kind == OPTION_REAL)
			report_real(rows, field, *(const double *)member);
		else
			report_count(rows, field, whole_number(member, spec->size));
	}
}

struct report_column *options_columns(const struct options *options, struct report_column *next)
{
	for (const struct option_state *at = options->at; at < options->at + options->count; at++)
		if (at->spec->shown == SHOWN_ALWAYS || (at->spec->shown && at->given))
			*next++ = at->spec->column;
	return next;
}
