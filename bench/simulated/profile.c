/* profile.c - Profiles are key files, as in sim/machines/. */
#include "simulated/profile.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#include "kit/args.h"
#include "kit/memory.h"

#define GROUP "machine"

static const struct {
	const char *name, *text;
} built_in[] = {
#include "machines.inc"
};

static const struct {
	const char *name;
	size_t offset;
} keys[] = {
#define X(name) { #name, offsetof(struct sim_machine, name) },
	SIM_MACHINE_FIELDS(X)
#undef X
};

const char *profile_name(unsigned index)
{
	return index < COUNT_OF(built_in) ? built_in[index].name : NULL;
}

static void refuse_if(const char *name, const GError *error)
{
	if (error)
		usage_error("--machine: %s: %s", name, error->message);
}

static GKeyFile *parse(const char *name)
{
	GKeyFile *file = g_key_file_new();
	GError *error = NULL;
	char *text = NULL;

	for (size_t i = 0; i < COUNT_OF(built_in); i++)
		if (strcmp(name, built_in[i].name) == 0)
			text = g_strdup(built_in[i].text);
	if (!text && !g_file_get_contents(name, &text, NULL, &error))
		usage_error("--machine: %s is no built-in profile (see --help), and: %s", name,
			    error->message);
	g_key_file_load_from_data(file, text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0),
				  (gsize)-1, 0, &error);
	refuse_if(name, error);
	g_free(text);
	return file;
}

static char *cut_comment(char *text)
{
	text[strcspn(text, "#;")] = '\0';
	return text;
}

static double read_key(GKeyFile *file, const char *name, const char *key)
{
	bool is_time = g_str_has_suffix(key, "_ns");
	/* Time must pass in every step, or a loop would never let another thread run. */
	double least = is_time ? 0.01 : 1, most = is_time		 ? 1e9
						  : strcmp(key, "nodes") ? 1 << 20
									 : SIM_MAX_NODES;
	GError *error = NULL;
	char *text = g_key_file_get_value(file, GROUP, key, NULL);

	/* GLib takes a comment or spaces after a value for part of it. */
	if (text)
		g_key_file_set_value(file, GROUP, key, g_strchomp(cut_comment(text)));
	g_free(text);
	double value = g_key_file_get_double(file, GROUP, key, &error);

	if (error)
		usage_error("--machine: %s: %s: %s", name, key, error->message);
	if (!(value >= least && value <= most) || (!is_time && value != (double)(unsigned)value))
		usage_error("--machine: %s: %s is %g, and must be %s from %g to %g", name, key,
			    value, is_time ? "a time" : "a whole number", least, most);
	g_key_file_remove_key(file, GROUP, key, NULL);
	return value;
}

struct sim_machine profile_load(const char *name)
{
	GKeyFile *file = parse(name);
	struct sim_machine machine;

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		*(double *)(void *)((char *)&machine + keys[i].offset) =
			read_key(file, name, keys[i].name);

	char **unknown = g_key_file_get_keys(file, GROUP, NULL, NULL);
	if (unknown && *unknown)
		usage_error("--machine: %s: there is no such key as %s", name, *unknown);
	g_strfreev(unknown);
	g_key_file_free(file);
	return machine;
}
