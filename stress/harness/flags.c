/* flags.c - Parsing the common options, and fitting them to a program. */
#include "harness/flags.h"

#include <stdio.h>

#include "harness/repeat.h"
#include "policy/policy.h"
#include "support/gate.h"
#include "support/rng.h"
#include "sys/base.h"
#include "sys/thread.h"

/* Less than a gate's, so that a hang ends with a dump. */
#define DEFAULT_PATIENCE_NS (PATIENCE_S * NS_PER_SEC * 3 / 4)
#define MOST_THREADS 4096

enum { KEY_SEED = 0x100, KEY_POLICY, KEY_PATIENCE, KEY_THREADS, KEY_DURATION };

struct common_flags flags;
static uint64_t start_ns;

static const char *policy_at(size_t index)
{
	return lfb_policies[index] ? lfb_policies[index]->name : NULL;
}

static error_t parse_common(int key, char *text, struct argp_state *state)
{
	switch (key) {
	case KEY_SEED:
		flags.seed = arg_count(state, "--seed", text, 0, UINT64_MAX);
		return 0;
	case KEY_POLICY:
		flags.first_policy = arg_choice(state, "--policy", text, policy_at);
		flags.policy_count = 1;
		return 0;
	case KEY_PATIENCE:
		flags.patience_ns = arg_duration(state, "--patience", text);
		return 0;
	case KEY_THREADS:
		flags.threads = (unsigned)arg_count(state, "--threads", text, 1, MOST_THREADS);
		return 0;
	case KEY_DURATION:
		flags.duration_ns = arg_duration(state, "--duration", text);
		if (!flags.duration_ns)
			usage_error(state, "--duration: it must be more than 0");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

void flags_parse(int argc, char **argv, const char *purpose, const struct argp_option *options,
		 argp_parser_t parser)
{
	static const struct argp_option common_options[] = {
		{ "seed", KEY_SEED, "N", 0, "By default $LFB_TEST_SEED, or 1", 0 },
		{ "policy", KEY_POLICY, "NAME", 0, "Only this policy", 0 },
		{ "patience", KEY_PATIENCE, "TIME", 0, "This long without progress is a hang", 0 },
		{ "threads", KEY_THREADS, "N", 0, "This many, or as near as the program can", 0 },
		{ "duration", KEY_DURATION, "TIME", 0, "At least this long, not the usual length",
		  0 },
		{ 0 },
	};
	const struct argp common = { .options = common_options, .parser = parse_common };
	const struct argp_child children[] = { { .argp = &common }, { 0 } };
	const struct argp whole = {
		.options = options, .parser = parser, .doc = purpose, .children = children
	};

	flags = (struct common_flags){ .seed = test_seed(), .patience_ns = DEFAULT_PATIENCE_NS };
	while (policy_at(flags.policy_count))
		flags.policy_count++;
	argp_err_exit_status = EXIT_USAGE;
	repeat_remember(argc, argv);
	argp_parse(&whole, argc, argv, 0, NULL, NULL);
	repeat_on_failure(flags.seed);
	setvbuf(stdout, NULL, _IOLBF, 0); /* An abort flushes nothing. */
	start_ns = lfb_clock_ns(CLOCK_MONOTONIC);
}

const char *flags_policy(uint64_t turn)
{
	return policy_at(flags.first_policy + turn % flags.policy_count);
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
	return done < least || lfb_clock_ns(CLOCK_MONOTONIC) - start_ns < flags.duration_ns;
}
