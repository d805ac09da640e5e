/* main.c - lfb-bench: choose a subcommand, and answer for the standard streams. */
#include <argp.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kit/memory.h"
#include "kit/options.h"

extern const struct command run_command, replay_command, freelist_command, calls_command,
	footprint_command;

static const struct command *const commands[] = {
	&run_command, &replay_command, &freelist_command, &calls_command, &footprint_command,
};

const char *argp_program_version = "lfb-bench " LFB_VERSION;

/*
 * A file that took the number of a closed stream would receive its messages or results.
 * O_PATH holds the number, while reads and writes still fail as on a closed descriptor.
 */
static void hold_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_PATH) != fd)
			err(EXIT_FAILURE, "cannot open /dev/null in place of a closed stream");
}

/* Results that never reached their file are a failure, however the program ends. */
static void check_stdout(void)
{
	if (fflush(stdout) != 0)
		warn("cannot write standard output");
	else if (ferror(stdout))
		warnx("cannot write standard output");
	else
		return;
	_exit(EXIT_FAILURE);
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (strcmp(commands[i]->name, name) == 0)
			return commands[i];
	usage_error("unknown command '%s'", name);
}

/* The first word that is no option names the command, which takes all the rest. */
static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	static char title[64];

	if (key == ARGP_KEY_NO_ARGS)
		usage_error("no command given");
	if (key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;

	const struct command *command = find_command(arg);
	int first = state->next - 1;

	snprintf(title, sizeof(title), "lfb-bench %s", command->name);
	state->argv[first] = title;
	exit(command->main(state->argc - first, state->argv + first));
}

int main(int argc, char **argv)
{
	struct argp_option help[COUNT_OF(commands) + 3] = { { .doc = "Commands:" } };
	size_t count = 1;

	for (size_t i = 0; i < COUNT_OF(commands); i++)
		help[count++] = (struct argp_option){ .name = commands[i]->name,
						      .flags = OPTION_DOC | OPTION_NO_USAGE,
						      .doc = commands[i]->summary };
	help[count] = (struct argp_option){ .doc = "Options:", .group = -1 };

	const struct argp argp = {
		.options = help,
		.parser = parse_option,
		.args_doc = "COMMAND [OPTION...]",
		.doc = "Measure the lfbuf buffer manager.\v"
		       "'lfb-bench COMMAND --help' describes a command. "
		       "Exit status: 0, 1 for a failure, 2 for bad usage.",
	};

	hold_closed_streams();
	usage_name = program_invocation_short_name;
	argp_err_exit_status = EXIT_USAGE;
	atexit(check_stdout);
	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, NULL);
	return EXIT_FAILURE;
}
