/* flags.c - Parsing the common options, and fitting them to a program. */
#include "harness/flags.h"

#include <stdio.h>

#include "harness/contract.h"
#include "harness/repeat.h"
#include "kit/policy.h"
#include "policy/policy.h"
#include "support/gate.h"
#include "support/rng.h"
#include "sys/base.h"
#include "sys/thread.h"

/* Less than a gate's, so that a hang ends with a dump. */
#define DEFAULT_PATIENCE_NS (PATIENCE_S * NS_PER_SEC * 3 / 4)
#define MOST_THREADS 4096

struct common_flags flags;
static struct options options;
static uint64_t start_ns;
static size_t design_index;

static const char *policy_at(size_t index)
{
	return lfb_policies[index] ? lfb_policies[index]->name : NULL;
}

void flags_parse(int argc, char **argv, const char *purpose, const struct option_spec *own)
{
	static const struct option_spec common[] = {
		{ "seed", "N", "By default $LFB_TEST_SEED, or 1", OPTION_COUNT,
		  OPTION_IN(flags.seed), .max = UINT64_MAX },
		{ "policy", "NAME",
		  "Only this policy, or the one in the shared object at this path", OPTION_NAME,
		  OPTION_IN(flags.policy), .names = policy_at, .accepts = policy_accepts_path },
		{ "reclaim", "NAME", "How victims are found", OPTION_CHOICE,
		  OPTION_IN(design_index), .preset = OPTION_FIRST, .names = design_name },
		{ "patience", "TIME", "This long without progress is a hang", OPTION_TIME,
		  OPTION_IN(flags.patience_ns) },
		{ "threads", "N", "This many, or as near as the program can", OPTION_COUNT,
		  OPTION_IN(flags.threads), .min = 1, .max = MOST_THREADS },
		{ "duration", "TIME", "At least this long, not the usual length", OPTION_TIME,
		  OPTION_IN(flags.duration_ns), .min = 1 },
		{ 0 },
	};

	flags = (struct common_flags){ .seed = test_seed(), .patience_ns = DEFAULT_PATIENCE_NS };
	options.doc = purpose;
	options_add(&options, common, NULL);
	if (own)
		options_add(&options, own, NULL);
	repeat_remember(argc, argv);
	options_parse(&options, argc, argv);
	flags.design = contract_enforced(design_at(design_index));
	flags.policy_count = 1;
	while (!flags.policy && policy_at(flags.policy_count))
		flags.policy_count++;
	repeat_on_failure(flags.seed);
	setvbuf(stdout, NULL, _IOLBF, 0); /* An abort flushes nothing. */
	start_ns = lfb_clock_ns();
}

bool flags_given(const char *name)
{
	return options_find(&options, name)->given;
}

const char *flags_policy(uint64_t turn)
{
	return flags.policy ? flags.policy : policy_at(turn % flags.policy_count);
}

int flags_open_pool(const lfb_pool_options *given, lfb_pool **out)
{
	lfb_pool_options resolved = *given;

	policy_resolve(&resolved);
	return design_open(flags.design, &resolved, out);
}

void flags_refuse_designs(const char *reason)
{
	if (flags.design->source)
		usage_error("--reclaim %s does not suit this program: %s",
			    design_name(design_index), reason);
}

unsigned flags_threads(unsigned usual, unsigned least, unsigned most)
{
	if (!flags.threads)
		return usual;
	unsigned threads = clamp_u32(flags.threads, least, most);

	if (threads != flags.threads)
		printf("--threads %u does not suit this program, which runs with %u\n",
		       flags.threads, threads);
	return threads;
}

bool flags_go_on(uint64_t done, uint64_t least, uint64_t usual)
{
	if (!flags.duration_ns)
		return done < usual;
	return done < least || lfb_clock_ns() - start_ns < flags.duration_ns;
}
