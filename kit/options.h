/*
 * options.h - A command's options, each declared once, as one entry of a table.
 *
 *	{ "threads", "N,..", "Threads to run", OPTION_COUNT, OPTION_AT(struct job, threads),
 *	  .preset = "2,8", .min = 1, .max = 64, .sweep = 1, .column = { "threads" } },
 *
 * An option that sweeps takes a list. The lists span a grid, whose points are numbered from 0.
 */
#ifndef KIT_OPTIONS_H
#define KIT_OPTIONS_H

#include "kit/args.h"
#include "kit/report.h"

/* What the text becomes. Whole numbers go into an unsigned member of any size, or an enum. */
enum option_kind {
	OPTION_CUSTOM, /* Whatever parse() makes of it. */
	OPTION_TEXT,
	OPTION_SWITCH, /* A bool. Unless it names a value, the option alone means on. */
	OPTION_COUNT,  /* From min to max. */
	OPTION_SIZE,
	OPTION_TIME, /* Not 0 if min is set. */
	OPTION_SHARE,
	OPTION_REAL,   /* A double, from 0 to max. */
	OPTION_CHOICE, /* An index for names(). */
	OPTION_NAME,   /* One of names(), or what accepts() does. */
};

/* Where it goes: into a member of the settings, or a static variable. */
#define OPTION_IN(name) .variable = &(name), .size = sizeof(name)
#define OPTION_AT(type, member)                                                                    \
	.offset = offsetof(type, member), .size = sizeof(((type *)0)->member)

/* Presets for an option that has names(). */
#define OPTION_FIRST "first"
#define OPTION_ALL "all"

/* A table ends with an empty entry. One without a name is the heading of its group. */
struct option_spec {
	const char *name, *value, *help; /* The help gains the names and the preset. */
	enum option_kind kind;
	size_t offset, size;
	void *variable;
	const char *preset; /* The default, as it would be typed. */
	uint64_t min, max;
	const char *(*names)(size_t index);
	bool (*accepts)(struct arg arg);
	void (*parse)(struct arg arg, void *member);
	int group; /* Its place in the help; 0 follows the entry before. */

	/* If not 0, it takes a list. A higher one varies faster, and of equals the later. */
	int sweep;
	/* Bits of the command's own. It has a say only in runs that have all these traits. */
	unsigned needs;

	/* Its field in a report, and when the table shows that as a setting. */
	struct report_column column;
	enum { SHOWN_NEVER, SHOWN_ALWAYS, SHOWN_IF_GIVEN } shown;
};

enum { OPTIONS_MAX = 64, OPTION_MAX_VALUES = 64 };

/* What the command line said of one option. */
struct option_state {
	const struct option_spec *spec;
	void *member;
	bool given;
	size_t count, stride; /* Its values, and how many points each lasts. */
	const char *values[OPTION_MAX_VALUES];
	const char *text; /* Its one value, if it takes no list. */
	const char *preset;
	char preset_copy[64];
};

/* Once parsed it points into itself, so do not copy it. */
struct options {
	const char *doc;      /* As in argp: what follows a \v comes after the options. */
	const char *operands; /* Their name in the help. If NULL, there may be none. */
	size_t points;	      /* Stops growing at 2^32. */
	size_t count;
	struct option_state at[OPTIONS_MAX];
};

/* Adds a table. @settings is NULL if it uses OPTION_IN(). */
void options_add(struct options *options, const struct option_spec *table, void *settings);

/* Gives an option that has been added another default. */
void options_preset(struct options *options, const char *name, const char *preset);

/* Sets the members and returns the operands, up to a NULL. Exits on bad usage. */
char **options_parse(struct options *options, int argc, char **argv);

/* After parsing: gives an option one other value, unless the command line gave it any. */
void options_preset_late(struct options *options, const char *name, const char *preset);

/* Sets the members that sweep to their values at @point. */
void options_select(const struct options *options, size_t point);

const struct option_state *options_find(const struct options *options, const char *name);

/* True if @point differs from an earlier one only in an option that has no say in it. */
bool options_repeats(const struct options *options, size_t point, unsigned traits);

/* Which of its values an option has at @point. */
static inline size_t option_position(const struct option_state *option, size_t point)
{
	return option->stride ? point / option->stride % option->count : 0;
}

static inline bool option_applies(const struct option_spec *spec, unsigned traits)
{
	return (spec->needs & traits) == spec->needs;
}

/* These need the reports' libraries. The first table is --output, for an enum report_format. */
extern const struct option_spec output_options[];

/*
 * Adds a field for each option that has a column: without a value if it is custom or has no say.
 * @settings is as for options_add().
 */
void options_report(report *rows, const struct option_spec *table, const void *settings,
		    unsigned traits);

/* Writes the columns of the settings that a table shows, and returns the place after them. */
struct report_column *options_columns(const struct options *options, struct report_column *next);

/* One of a program's commands. It gets "PROGRAM NAME" as argv[0], and returns the exit status. */
struct command {
	const char *name;
	int (*main)(int argc, char **argv);
	const char *summary;
};

#endif
