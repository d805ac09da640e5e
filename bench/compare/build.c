/* build.c - One of the two programs, and what it has measured. */
#include "compare/build.h"

#include <err.h>
#include <glib.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "kit/args.h"
#include "kit/memory.h"
#include "kit/progress.h"

/* Other settings may differ: a new default for one of them is a change worth measuring. */
static const char *const work_fields[] = { "workload", "threads",    "engine",	 "write_share",
					   "skew",     "data_pages", "page_size" };

static _Noreturn void exit_as_child(const char *program, int status, const char *messages)
{
	progress_clear();
	fputs(messages, stderr);
	if (WIFSIGNALED(status))
		errx(EXIT_FAILURE, "%s was killed: %s", program, strsignal(WTERMSIG(status)));
	errx(WEXITSTATUS(status) == EXIT_USAGE ? EXIT_USAGE : EXIT_FAILURE,
	     "%s ended with status %d", program, WEXITSTATUS(status));
}

/* For the caller to g_free(). Its messages are held back, or it would show its own progress. */
static char *output_of(const char *program, char **arguments)
{
	size_t count = g_strv_length(arguments);
	char **argv = must_calloc(count + 2, sizeof(*argv)), *output, *messages;
	GError *error = NULL;
	int status;

	argv[0] = (char *)program;
	memcpy(argv + 1, arguments, count * sizeof(*argv));
	if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &messages,
			  &status, &error)) {
		progress_clear();
		errx(EXIT_FAILURE, "cannot run %s: %s", program, error->message);
	}
	if (status != 0)
		exit_as_child(program, status, messages);
	g_free(messages);
	free(argv);
	return output;
}

static double rate_in(const json_t *rows, size_t row)
{
	return json_number_value(json_object_get(json_array_get(rows, row), "ops_per_sec"));
}

/* Why these are not the results of a run, or NULL. */
static const char *fault_in(const json_t *rows)
{
	if (json_array_size(rows) == 0)
		return "it printed no rows";
	for (size_t row = 0; row < json_array_size(rows); row++)
		if (rate_in(rows, row) <= 0)
			return "a row has no ops_per_sec above 0";
	return NULL;
}

void build_run_round(struct build *build, char **arguments)
{
	char *output = output_of(build->program, arguments);
	json_error_t error;
	json_t *rows = json_loads(output, 0, &error);
	const char *fault = rows ? fault_in(rows) : error.text;

	g_free(output);
	if (fault) {
		progress_clear();
		errx(EXIT_FAILURE, "%s did not print results as JSON: %s", build->program, fault);
	}
	if (json_array_append_new(build->rounds, rows) != 0)
		must(NULL);
}

/* An older build may lack a field, or give one that did not apply. */
static bool disagree(const json_t *a, const json_t *b)
{
	return a && b && !json_is_null(a) && !json_is_null(b) && !json_equal(a, b);
}

static const char *difference_in_work(const json_t *rows, const struct build *model)
{
	if (json_array_size(rows) != build_row_count(model))
		return "number of rows";
	for (size_t row = 0; row < json_array_size(rows); row++)
		for (size_t i = 0; i < COUNT_OF(work_fields); i++)
			if (disagree(json_object_get(json_array_get(rows, row), work_fields[i]),
				     json_object_get(build_row(model, row), work_fields[i])))
				return work_fields[i];
	return NULL;
}

void build_check_work(const struct build *build, const struct build *model)
{
	const json_t *latest = json_array_get(build->rounds, json_array_size(build->rounds) - 1);
	const char *difference = difference_in_work(latest, model);

	if (difference) {
		progress_clear();
		errx(EXIT_FAILURE, "%s and %s did different work: they differ in %s",
		     build->program, model->program, difference);
	}
}

size_t build_row_count(const struct build *build)
{
	return json_array_size(json_array_get(build->rounds, 0));
}

json_t *build_row(const struct build *build, size_t row)
{
	return json_array_get(json_array_get(build->rounds, 0), row);
}

void build_rates(const struct build *build, size_t row, double *rates)
{
	for (size_t round = 0; round < json_array_size(build->rounds); round++)
		rates[round] = rate_in(json_array_get(build->rounds, round), row);
}
