/*
 * compare.c - "lfb-bench compare": paired rounds of two builds, then their verdicts.
 *
 * An interrupted comparison prints nothing. Stopping when a result looks good
 * would break the error rate.
 */
#include <glib.h>
#include <stdlib.h>

#include "compare/results.h"
#include "compare/verdict.h"
#include "kit/progress.h"
#include "kit/random.h"

/* Only the programs know how many rows the options make. */
static void check_rounds(const struct comparison *comparison, size_t rows)
{
	unsigned needed = rounds_needed(confidence_for(comparison->error_rate, rows));

	if (comparison->rounds < needed) {
		progress_clear();
		usage_error("--repeat: %u rounds cannot show a difference; with these rows and "
			    "this --error-rate it takes %u",
			    comparison->rounds, needed);
	}
}

static void run_rounds(const struct comparison *comparison, struct build builds[BUILDS])
{
	struct rng coin = { comparison->order_seed };

	for (unsigned round = 0; round < comparison->rounds; round++) {
		uint64_t first = rng_below(&coin, BUILDS);

		progress_show("round %u of %u", round + 1, comparison->rounds);
		build_run_round(&builds[first], comparison->arguments);
		build_run_round(&builds[!first], comparison->arguments);
		build_check_work(&builds[OLD], &builds[NEW]);
		build_check_work(&builds[NEW], &builds[OLD]);
		if (round == 0)
			check_rounds(comparison, build_row_count(&builds[NEW]));
	}
	progress_clear();
}

static int compare_main(int argc, char **argv)
{
	struct comparison comparison;
	struct build builds[BUILDS];

	comparison_from_arguments(&comparison, argc, argv);
	for (int i = 0; i < BUILDS; i++)
		builds[i] = (struct build){ comparison.programs[i], report_new() };
	run_rounds(&comparison, builds);
	comparison_print(&comparison, builds);
	for (int i = 0; i < BUILDS; i++)
		report_free(builds[i].rounds);
	g_strfreev(comparison.arguments);
	return EXIT_SUCCESS;
}

const struct command compare_command = {
	"compare", compare_main, "Run two builds in turn, and say which differences are real"
};
