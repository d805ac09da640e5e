/* run.c - "lfb-bench run": rounds of trials, then their results. */
#include <stdlib.h>
#include <sys/prctl.h>

#include "kit/memory.h"
#include "kit/progress.h"
#include "kit/stop.h"
#include "run/plan.h"
#include "run/results.h"
#include "workloads/workload.h"

/* A round gives every run one trial, so that a drift in the machine falls on all alike. */
static void run_rounds(struct plan *plan)
{
	size_t trials = plan->common.repeats * plan->run_count;

	for (size_t i = 0; i < trials && !stop_requested(); i++) {
		struct run *run = &plan->runs[i % plan->run_count];
		const struct config *config = &run->settings.config;
		char *title =
			must_format("[%zu/%zu] %s, %s, %u threads", i + 1, trials,
				    config->workload->name, config->engine->name, config->threads);

		if (trial_run(config, &plan->data, title, &run->rounds[run->round_count]))
			run->round_count++;
		free(title);
	}
	progress_clear();
}

static int run_main(int argc, char **argv)
{
	struct plan plan = { 0 };

	plan_from_arguments(&plan, argc, argv);
	/* The default slack would add 50 us to every simulated disk latency. */
	prctl(PR_SET_TIMERSLACK, 1);
	stop_on_signals();
	run_rounds(&plan);

	bool printed = results_print(&plan);

	plan_free(&plan);

	int status = stop_status();

	return status || printed ? status : EXIT_FAILURE;
}

const struct command run_command = { "run", run_main,
				     "Measure threads on a real file, through lfbuf or a rival" };
