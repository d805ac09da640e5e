/* policy_options.c - Which policy the options mean, and the reasons to refuse it. */
#include <stdio.h>

#include "pool/pool.h"

static int refuse_name(const lfb_pool_options *options)
{
	char names[128] = "";
	size_t used = 0;

	for (const struct lfb_policy *const *policy = lfb_policies; *policy && used < sizeof(names);
	     policy++)
		used += (size_t)snprintf(names + used, sizeof(names) - used, "%s%s",
					 used ? ", " : "", (*policy)->name);
	return lfb_options_fail(options, -EINVAL, "unknown policy '%s'; choose from %s",
				options->policy, names);
}

/* A rank left out of the table would make a hit look like disuse. */
static int check_hits_from(const lfb_pool_options *options, unsigned start)
{
	const struct lfb_policy *policy = options->custom_policy;
	unsigned rank = start;

	for (unsigned hits = 0; hits < LFB_RANKS; hits++) {
		unsigned next = policy->rank_after_hit[rank];

		if (!next)
			return lfb_options_fail(options, -EINVAL,
						"policy '%s': rank_after_hit[%u] is 0, yet pages "
						"can have that rank",
						policy->name, rank);
		if (next == rank)
			return 0;
		rank = next;
	}
	return lfb_options_fail(options, -EINVAL,
				"policy '%s': rank_after_hit goes round in a circle from rank %u",
				policy->name, start);
}

static int check_ranks(const lfb_pool_options *options)
{
	const struct lfb_policy *policy = options->custom_policy;
	int error = 0;

	if (!policy->first_rank)
		return lfb_options_fail(options, -EINVAL,
					"policy '%s': first_rank 0 is kept for a ring's pages",
					policy->name);
	for (unsigned rank = 0; rank < LFB_RANKS && !error; rank++)
		if (!rank || rank == policy->first_rank || rank == policy->prefetched_rank ||
		    policy->rank_after_hit[rank])
			error = check_hits_from(options, rank);
	return error;
}

int lfb_options_settle_policy(lfb_pool_options *options)
{
	if (options->policy && options->custom_policy)
		return lfb_options_fail(options, -EINVAL, "give policy or custom_policy, not both");
	if (!options->custom_policy)
		options->custom_policy =
			options->policy ? lfb_policy_named(options->policy) : lfb_policies[0];

	const struct lfb_policy *policy = options->custom_policy;

	if (!policy)
		return refuse_name(options);
	/* In another version, no other field need be where we would look. */
	if (policy->version != LFB_POLICY_VERSION)
		return lfb_options_fail(options, -EINVAL,
					"the policy has version %u, but this library needs %u: "
					"set .version = LFB_POLICY_VERSION, and compile it with "
					"this lfbuf_policy.h",
					policy->version, LFB_POLICY_VERSION);
	if (!policy->name || !*policy->name || !policy->nominate)
		return lfb_options_fail(options, -EINVAL, "a policy needs a name and nominate()");
	options->policy = policy->name;
	return check_ranks(options);
}
