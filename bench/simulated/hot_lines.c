/* hot_lines.c - Summing waits by line, and within the hottest lines by source. */
#include "simulated/hot_lines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "kit/memory.h"
#include "sim/sim.h"
#include "simulated/line_names.h"
#include "simulated/symbols.h"

/* The waits for one line. */
struct group {
	const struct sim_wait *waits;
	size_t count;
	double ns;
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_line_then_longest(const void *first, const void *second)
{
	const struct sim_wait *a = first, *b = second;

	if (a->line != b->line)
		return ORDER((uintptr_t)a->line, (uintptr_t)b->line);
	return a->ns != b->ns ? ORDER(b->ns, a->ns) : ORDER((uintptr_t)a->code, (uintptr_t)b->code);
}

static int longest_group_first(const void *first, const void *second)
{
	const struct group *a = first, *b = second;

	return a->ns != b->ns ? ORDER(b->ns, a->ns) : ORDER(a->waits, b->waits);
}

static int hottest_source_first(const void *first, const void *second)
{
	const struct hot_source *a = first, *b = second;

	return a->share != b->share ? ORDER(b->share, a->share) : strcmp(a->name, b->name);
}

static void keep_text(char *to, char *text)
{
	snprintf(to, HOT_TEXT, "%s", text);
	free(text);
}

/* One line of source may be many instructions, since it is inlined and copied. */
static void list_sources(struct hot_line *line, const struct group *group, double core_ns)
{
	struct hot_source *sources = must_calloc(group->count, sizeof(*sources));
	size_t count = 0;

	for (const struct sim_wait *wait = group->waits; wait < group->waits + group->count;
	     wait++) {
		struct hot_source *source = sources;

		keep_text(sources[count].name, source_of(wait->code));
		while (strcmp(source->name, sources[count].name) != 0)
			source++;
		count += source == &sources[count];
		source->share += wait->ns / core_ns;
		source->transfers += wait->transfers;
	}
	qsort(sources, count, sizeof(*sources), hottest_source_first);
	memcpy(line->sources, sources, MIN(count, HOT_SOURCES) * sizeof(*sources));
	free(sources);
}

struct hot_lines *hot_lines_take(const lfb_pool *pool, const lfb_file *file, double core_ns)
{
	size_t count, group_count = 0;
	struct sim_wait *waits = sim_waits_stop(&count);
	struct group *groups = must_calloc(count + 1, sizeof(*groups));
	struct hot_lines *hot = must_calloc(1, sizeof(*hot));

	qsort(waits, count, sizeof(*waits), by_line_then_longest);
	for (size_t i = 0; i < count; i++) {
		if (i == 0 || waits[i].line != waits[i - 1].line)
			groups[group_count++].waits = &waits[i];
		groups[group_count - 1].count++;
		groups[group_count - 1].ns += waits[i].ns;
	}
	qsort(groups, group_count, sizeof(*groups), longest_group_first);
	for (size_t i = 0; i < group_count; i++)
		hot->share += groups[i].ns / core_ns;
	for (size_t i = 0; i < MIN(group_count, HOT_LINES); i++) {
		keep_text(hot->lines[i].name, line_name(pool, file, groups[i].waits->touched));
		hot->lines[i].share = groups[i].ns / core_ns;
		list_sources(&hot->lines[i], &groups[i], core_ns);
	}
	free(groups);
	free(waits);
	return hot;
}
