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
	size_t runs = plan->run_count + plan->hidden_count, trials = plan->common.repeats * runs;

	for (size_t i = 0; i < trials && !stop_requested(); i++) {
		struct run *run = &plan->runs[i % runs];
		const struct config *config = &run->settings.config;
		char *title =
			must_format("[%zu/%zu] %s, %s, %u threads", i + 1, trials,
				    config->workload->name, config->engine->name, config->threads);

		plan_select(plan, run);
		if (trial_run(plan->host, config, &plan->data, title,
			      &run->rounds[run->round_count]))
			run->round_count++;
		free(title);
	}
	progress_clear();
}

static bool print(struct plan *plan)
{
	if (plan->runs[0].round_count == 0)
		return true;
	plan_find_medians(plan);
	return plan->host->print ? plan->host->print(plan) : results_print(plan);
}

int run_main(int argc, char **argv, const struct host *host)
{
	struct plan plan = { 0 };

	plan_from_arguments(&plan, host, argc, argv);
	/* The default slack would add 50 us to every simulated disk latency. */
	prctl(PR_SET_TIMERSLACK, 1);
	stop_on_signals();
	run_rounds(&plan);

	bool printed = print(&plan);

	plan_free(&plan);

	int status = stop_status();

	return status || printed ? status : EXIT_FAILURE;
}

static int run_on_real_cores(int argc, char **argv)
{
	static const struct host host = { .name = "lfb-bench" };

	return run_main(argc, argv, &host);
}

const struct command run_command = { "run", run_on_real_cores,
				     "Measure threads on a real file, through lfbuf or a rival" };
