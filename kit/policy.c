/* policy.c - Loading a policy. It stays loaded, so a second load only looks it up. */
#include "kit/policy.h"

#include <dlfcn.h>
#include <lfbuf_policy.h>
#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"

bool policy_is_path(const char *text)
{
	const char *suffix = strrchr(text, '.');

	return strchr(text, '/') || (suffix && strcmp(suffix, ".so") == 0);
}

static const struct lfb_policy *load(const char *path)
{
	/* With no slash, dlopen() would search the system's libraries, and not this folder. */
	char *local = strchr(path, '/') ? NULL : must_format("./%s", path);
	void *object = dlopen(local ? local : path, RTLD_NOW | RTLD_LOCAL);

	free(local);
	if (!object)
		usage_error("--policy: cannot load %s", dlerror());

	const struct lfb_policy *const *exported = dlsym(object, "lfb_exported_policy");

	if (!exported || !*exported)
		usage_error("--policy: %s exports no policy; it needs LFB_EXPORT_POLICY(), from "
			    "lfbuf_policy.h",
			    path);
	if ((*exported)->version != LFB_POLICY_VERSION)
		usage_error(
			"--policy: %s has version %u, but this program needs %u: set .version = "
			"LFB_POLICY_VERSION, and compile it with this lfbuf's header",
			path, (*exported)->version, LFB_POLICY_VERSION);
	return *exported;
}

bool policy_accepts_path(struct arg arg)
{
	return policy_is_path(arg.text) && load(arg.text);
}

void policy_resolve(lfb_pool_options *options)
{
	if (!options->policy || !policy_is_path(options->policy))
		return;
	options->custom_policy = load(options->policy);
	options->policy = NULL;
}
