/* main.c - The scenarios must pass as the code is, and fail with any needed ordering taken out. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "kit/options.h"
#include "support/rng.h"
#include "weak/litmus.h"
#include "weak/orderings.h"
#include "weak/scenarios.h"
#include "weak/threads.h"

static uint64_t seed, schedules, catches;
static uint64_t schedules_run;
static size_t only_scenario;
static unsigned chosen_parts;
static const char *weaken, *survey;
static bool litmus;

static const char *part_name(size_t index)
{
	static const char *const names[] = { "whole", "acquire", "release", "seq_cst", NULL };

	return names[index];
}

static const unsigned parts_named[] = { SEQ_CST, ACQUIRE, RELEASE, TOTAL };

static const struct option_spec specs[] = {
	{ "seed", "N", "The first schedule; by default from $LFB_TEST_SEED", OPTION_COUNT,
	  OPTION_IN(seed), .max = UINT64_MAX },
	{ "schedules", "N", "For the most searched scenarios", OPTION_COUNT, OPTION_IN(schedules),
	  .preset = "16000", .min = 1, .max = UINT32_MAX },
	{ "scenario", "NAME", "Only run this one", OPTION_CHOICE, OPTION_IN(only_scenario),
	  .names = scenario_name },
	{ "weaken", "SITES", "Only run the scenarios, with these sites weakened", OPTION_TEXT,
	  OPTION_IN(weaken) },
	{ "part", "NAME", "What --weaken takes out", OPTION_CHOICE, OPTION_IN(chosen_parts),
	  .names = part_name, .preset = OPTION_FIRST },
	{ "trace", NULL, "Print every step", OPTION_SWITCH, OPTION_IN(tracing) },
	{ "survey", "SITES", "Count the failures without each part of each of these orderings",
	  OPTION_TEXT, OPTION_IN(survey) },
	{ "catches", "N", "How often to try to catch each weakening", OPTION_COUNT,
	  OPTION_IN(catches), .preset = "1", .min = 1, .max = UINT64_MAX },
	{ "litmus", NULL, "Check the model itself", OPTION_SWITCH, OPTION_IN(litmus) },
	{ 0 },
};

struct finding {
	uint64_t failures, seed; /* The rest is of the first. */
	const char *scenario;
	char why[160];
};

/* The scenarios, a bit for each, take turns, until @enough schedules have failed so. */
static struct finding search(uint32_t scenarios, const char *complaint, uint64_t enough)
{
	struct finding found = { 0 };

	for (uint64_t at = seed; at - seed < schedules; at++)
		for (size_t i = 0; scenario_name(i) && found.failures < enough; i++) {
			bool due = (scenarios >> i & 1) && (at - seed) % scenario_stride(i) == 0;
			const char *why = due ? scenario_run(i, at) : NULL;

			schedules_run += due;
			if (!why || !strstr(why, complaint) || found.failures++)
				continue;
			found.seed = at;
			found.scenario = scenario_name(i);
			snprintf(found.why, sizeof(found.why), "%s", why);
		}
	return found;
}

/* Returns the scenarios that have reached those sites. */
static uint32_t take_out(const char *patterns, unsigned parts)
{
	uint32_t scenarios = 0;

	sites_must_fit(patterns);
	for (struct site **site = sites; *site; site++) {
		bool chosen = site_parts(*site) && site_matches(*site, patterns);

		(*site)->taken_out = chosen ? parts : 0;
		scenarios |= chosen ? (*site)->reached_by : 0;
	}
	return scenarios;
}

static bool passes(uint32_t scenarios, const char *program)
{
	struct finding found = search(scenarios, "", 1);

	if (!found.failures)
		return true;
	printf("%s\nrepeat it: %s --scenario %s --seed %" PRIu64 " --schedules 1 --trace",
	       found.why, program, found.scenario, found.seed);
	if (weaken)
		printf(" --weaken '%s' --part %s", weaken, part_name(chosen_parts));
	printf("\n");
	return false;
}

/* Within the schedules that passed, so the same edit to the source would have failed those. */
static bool is_caught(const struct weakening *weakening)
{
	const char *patterns = weakening->sites;
	uint32_t scenarios = take_out(patterns, weakening->parts);

	for (size_t i = 0; weakening->scenario && scenario_name(i); i++)
		if (strcmp(scenario_name(i), weakening->scenario) != 0)
			scenarios &= ~(UINT32_C(1) << i);

	struct finding found = search(scenarios, weakening->complaint, catches);
	if (found.failures)
		printf("needed   %s: %" PRIu64 " caught, first in %s: %s\n", patterns,
		       found.failures, found.scenario, found.why);
	else
		printf("ESCAPED  %s: add a scenario, or an excuse to orderings.c\n", patterns);
	return found.failures;
}

static const char *excuse_for(const struct site *site)
{
	const struct excuse *excuse = excuses;

	while (excuse->sites && !site_matches(site, excuse->sites))
		excuse++;
	return excuse->why;
}

static bool weakenings_are_caught(void)
{
	bool all = true;

	for (struct site **site = sites; *site; site++) {
		if (!site_parts(*site) || !site_matches(*site, covered_sites))
			continue;
		if (excuse_for(*site))
			printf("unproved %s: %s\n", (*site)->name, excuse_for(*site));
		else
			all &= is_caught(&(struct weakening){ (*site)->name, SEQ_CST, NULL, "" });
	}
	for (const struct weakening *next = further_weakenings; next->sites; next++)
		all &= is_caught(next);
	sites_must_fit(covered_sites);
	for (const struct excuse *excuse = excuses; excuse->sites; excuse++)
		sites_must_fit(excuse->sites);
	return all;
}

static void survey_site(const struct site *site)
{
	unsigned parts = site_parts(site);

	printf("%s:%d: %s:", site->file, site->line, site->name);
	for (size_t i = 0; part_name(i) && site->reached_by; i++) {
		if (i && (!(parts & parts_named[i]) || parts == parts_named[i]))
			continue;
		uint64_t failures = search(take_out(site->name, parts_named[i]), "", 100).failures;

		printf(" %s %" PRIu64 "%s", part_name(i), failures, failures == 100 ? "+" : "");
		if (!i && !failures)
			break;
	}
	printf("%s\n", site->reached_by ? "" : " not reached");
}

int main(int argc, char **argv)
{
	static struct options options = {
		.doc = "Runs the library under C11's memory model, in which loads may be stale."
		       "\vSITES are shell patterns, with commas between, for files or for names "
		       "such as 'lfb_frame_stalls load state'."
	};

	seed = test_seed() << 32;
	options_add(&options, specs, NULL);
	options_parse(&options, argc, argv);
	setvbuf(stdout, NULL, _IOLBF, 0);
	sites_list();
	scenarios_prepare();
	if (litmus)
		return !litmus_check(seed);

	bool only_one = options_find(&options, "scenario")->given;
	if (weaken)
		take_out(weaken, parts_named[chosen_parts]);
	if (!passes(only_one ? UINT32_C(1) << only_scenario : UINT32_MAX, argv[0]))
		return EXIT_FAILURE;
	printf("passed   %" PRIu64 " schedules\n", schedules_run);
	if (!survey)
		return !(weaken || only_one || weakenings_are_caught());

	sites_must_fit(survey);
	for (struct site **site = sites; *site; site++)
		if (site_parts(*site) && site_matches(*site, survey))
			survey_site(*site);
	return EXIT_SUCCESS;
}
