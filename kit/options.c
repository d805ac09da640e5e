/* options.c - Tables of options, parsed by argp. */
#include "kit/options.h"

#include <argp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "kit/memory.h"

/* argp would take a small key for a short option. */
enum { FIRST_KEY = 0x100 };

void options_add(struct options *options, const struct option_spec *table, void *settings)
{
	for (; table->help; table++) {
		if (options->count == OPTIONS_MAX)
			abort();
		options->at[options->count++] =
			(struct option_state){ table, .preset = table->preset,
					       .member = settings ? (char *)settings + table->offset
								  : table->variable };
	}
}

const struct option_state *options_find(const struct options *options, const char *name)
{
	for (size_t i = 0; i < options->count; i++)
		if (options->at[i].spec->name && strcmp(options->at[i].spec->name, name) == 0)
			return &options->at[i];
	abort();
}

void options_preset(struct options *options, const char *name, const char *preset)
{
	options->at[options_find(options, name) - options->at].preset = preset;
}

static const char *switch_name(size_t index)
{
	return (const char *const[]){ "off", "on", NULL }[index];
}

static uint64_t whole_number(const struct option_spec *spec, struct arg arg)
{
	if (spec->kind == OPTION_COUNT)
		return arg_count(arg, spec->min, spec->max);
	if (spec->kind == OPTION_SIZE)
		return arg_size(arg);
	if (spec->kind != OPTION_TIME)
		return arg_choice(arg, spec->kind == OPTION_SWITCH ? switch_name : spec->names);
	if (spec->min && !arg_duration(arg))
		usage_error("--%s must be more than 0", arg.option);
	return arg_duration(arg);
}

static void set_member(const struct option_state *option, const char *text)
{
	const struct option_spec *spec = option->spec;
	struct arg arg = { spec->name, text };

	if (spec->kind == OPTION_CUSTOM)
		spec->parse(arg, option->member);
	else if (spec->kind == OPTION_TEXT || (spec->accepts && spec->accepts(arg)))
		*(const char **)option->member = text;
	else if (spec->kind == OPTION_NAME)
		*(const char **)option->member = spec->names(whole_number(spec, arg));
	else if (spec->kind == OPTION_SHARE)
		*(double *)option->member = arg_share(arg);
	else if (spec->kind == OPTION_REAL)
		*(double *)option->member = arg_real(arg, spec->max);
	else if (spec->size == sizeof(bool))
		*(bool *)option->member = whole_number(spec, arg);
	else if (spec->size == sizeof(unsigned))
		*(unsigned *)option->member = (unsigned)whole_number(spec, arg);
	else
		*(uint64_t *)option->member = whole_number(spec, arg);
}

/* A list is only split, in place. Its values are read later, and so may depend on the others. */
static void take(struct option_state *option, char *text)
{
	const char *name = option->spec->name;

	option->count = 0;
	if (!option->spec->sweep) {
		option->text = text;
		set_member(option, text);
		return;
	}
	for (char *item; (item = strsep(&text, ","));) {
		item += strspn(item, " ");
		if (!*item)
			usage_error("--%s: the list has an empty item", name);
		if (option->count == OPTION_MAX_VALUES)
			usage_error("--%s: a list holds at most %d items", name, OPTION_MAX_VALUES);
		option->values[option->count++] = item;
	}
}

static const char *preset_of(const struct option_state *option)
{
	const struct option_spec *spec = option->spec;
	bool first = spec->names && option->preset && strcmp(option->preset, OPTION_FIRST) == 0;

	return first ? spec->names(0) : option->preset;
}

static void take_preset(struct option_state *option, const char *preset)
{
	if (strcmp(preset, OPTION_ALL) != 0) {
		snprintf(option->preset_copy, sizeof(option->preset_copy), "%s", preset);
		take(option, option->preset_copy);
		return;
	}
	for (; option->spec->names(option->count); option->count++)
		option->values[option->count] = option->spec->names(option->count);
}

static struct option_state *option_of(struct options *options, int key)
{
	return key >= FIRST_KEY && key < FIRST_KEY + OPTIONS_MAX ? &options->at[key - FIRST_KEY]
								 : NULL;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct option_state *option = option_of(state->input, key);

	if (!option)
		return ARGP_ERR_UNKNOWN;
	option->given = true;
	if (text)
		take(option, text);
	else
		take_preset(option, "on");
	return 0;
}

static char *complete_help(int key, const char *text, void *options)
{
	const struct option_state *option = option_of(options, key);

	if (!option)
		return (char *)text;

	const char *names = option->spec->names ? arg_choices(option->spec->names) : "";
	const char *preset = preset_of(option);

	return must_format(preset ? "%s%s%s (%s)" : "%s%s%s", text, *names ? ": " : "", names,
			   preset);
}

static struct argp_option argp_entry(const struct option_spec *spec, int key)
{
	if (spec->kind == OPTION_SWITCH && spec->sweep && !spec->value)
		return (struct argp_option){ spec->name,	  key,	      "on,off",
					     OPTION_ARG_OPTIONAL, spec->help, spec->group };
	return (struct argp_option){ spec->name, spec->name ? key : 0, spec->value,
				     0,		 spec->help,	       spec->group };
}

/* Checks every list's values, and numbers the points from the fastest option to the slowest. */
static void span_grid(struct options *options)
{
	int fastest = 0;

	for (size_t i = 0; i < options->count; i++) {
		fastest = MAX(fastest, options->at[i].spec->sweep);
		for (size_t value = 0; value < options->at[i].count; value++)
			set_member(&options->at[i], options->at[i].values[value]);
	}
	options->points = 1;
	for (int sweep = fastest; sweep > 0; sweep--) {
		for (size_t i = options->count; i-- > 0;) {
			struct option_state *option = &options->at[i];

			if (option->spec->sweep == sweep && option->count) {
				option->stride = options->points;
				options->points =
					MIN(options->points * option->count, (size_t)1 << 32);
			}
		}
	}
}

char **options_parse(struct options *options, int argc, char **argv)
{
	struct argp_option entries[OPTIONS_MAX + 1] = { 0 };
	const struct argp argp = { entries, parse_option, options->operands, options->doc,
				   .help_filter = complete_help };
	int first_operand = argc;

	usage_name = basename(argv[0]);
	argp_err_exit_status = EXIT_USAGE;
	for (size_t i = 0; i < options->count; i++) {
		entries[i] = argp_entry(options->at[i].spec, FIRST_KEY + (int)i);
		if (options->at[i].preset)
			take_preset(&options->at[i], preset_of(&options->at[i]));
	}
	argp_parse(&argp, argc, argv, 0, &first_operand, options);
	if (first_operand < argc && !options->operands)
		usage_error("unexpected argument '%s'", argv[first_operand]);
	span_grid(options);
	return argv + first_operand;
}

void options_preset_late(struct options *options, const char *name, const char *preset)
{
	struct option_state *option = &options->at[options_find(options, name) - options->at];

	if (option->given)
		return;
	take_preset(option, preset);
	span_grid(options);
}

void options_select(const struct options *options, size_t point)
{
	for (const struct option_state *at = options->at; at < options->at + options->count; at++)
		if (at->count)
			set_member(at, at->values[option_position(at, point)]);
}

bool options_repeats(const struct options *options, size_t point, unsigned traits)
{
	for (const struct option_state *at = options->at; at < options->at + options->count; at++)
		if (option_position(at, point) && !option_applies(at->spec, traits))
			return true;
	return false;
}
