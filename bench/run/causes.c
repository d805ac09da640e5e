/* causes.c - The causes of contention that lfb_stats tells apart. */
#include "run/causes.h"

#include <stdlib.h>

#include "kit/memory.h"
#include "kit/table.h"

enum { RANKED = 3 };

struct cause {
	const char *name, *count_field, *time_field;
	uint64_t count, ns;
};

enum { CAUSES = 7 };

struct causes {
	struct cause at[CAUSES];
};

/* A field has the name of its counter. */
#define CAUSE(name, count, time)                                                                   \
	{                                                                                          \
		name, #count, #time, stats->count, stats->time                                     \
	}

static struct causes causes_in(const lfb_stats *stats)
{
	return (struct causes){ {
		CAUSE("latch", latch_waits, latch_wait_ns),
		CAUSE("io", io_waits, io_wait_ns),
		CAUSE("frame", frame_waits, frame_wait_ns),
		CAUSE("pin", pin_retries, pin_retry_ns),
		CAUSE("table", table_retries, table_retry_ns),
		CAUSE("freelist", freelist_retries, freelist_retry_ns),
		CAUSE("sweep", sweep_retries, sweep_retry_ns),
	} };
}

/* Removes the cause that took most time, and returns it. Its time is 0 if none is left. */
static struct cause take_costliest(struct causes *causes)
{
	struct cause *top = causes->at;

	for (struct cause *cause = causes->at; cause < causes->at + CAUSES; cause++)
		if (cause->ns > top->ns)
			top = cause;

	struct cause taken = *top;

	top->ns = 0;
	return taken;
}

void causes_report(report *rows, const lfb_stats *stats)
{
	struct causes causes = causes_in(stats ? stats : &(lfb_stats){ 0 });
	uint64_t total_ns = 0;

	for (const struct cause *cause = causes.at; cause < causes.at + CAUSES; cause++) {
		report_count_if(rows, stats, cause->count_field, cause->count);
		report_count_if(rows, stats, cause->time_field, cause->ns);
		total_ns += cause->ns;
	}
	report_count_if(rows, stats, "contention_ns", total_ns);
	report_text(rows, "top_cause", total_ns ? take_costliest(&causes).name : NULL);
}

char *causes_ranking(const lfb_stats *stats)
{
	struct causes causes = causes_in(stats);
	char *text = NULL;

	for (int rank = 0; rank < RANKED; rank++) {
		struct cause cause = take_costliest(&causes);

		if (cause.ns == 0)
			break;

		char *time = table_scaled((double)cause.ns, REPORT_TIME);
		char *count = table_scaled((double)cause.count, REPORT_COUNT);
		char *longer = must_format("%s%s%s %s (%s)", text ? text : "", text ? ", " : "",
					   cause.name, time, count);

		free(time);
		free(count);
		free(text);
		text = longer;
	}
	return text;
}
