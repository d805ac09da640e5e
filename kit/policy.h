/* policy.h - Policies in shared objects, for a --policy that takes a path as well as a name. */
#ifndef KIT_POLICY_H
#define KIT_POLICY_H

#include <lfbuf.h>

#include "kit/args.h"

/* Whether @text has a slash, or ends in ".so". */
bool policy_is_path(const char *text);

/* For an option's accepts(): loads a path, or exits with the reason. False if it is not one. */
bool policy_accepts_path(struct arg arg);

/* If the options' policy is a path, puts what that exports in its place. Exits on failure. */
void policy_resolve(lfb_pool_options *options);

#endif
