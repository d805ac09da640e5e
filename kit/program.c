/* program.c - Choose a program's command, and answer for the standard streams. */
#include "kit/program.h"

#include <argp.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_COMMANDS = 16 };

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

static const struct command *find_command(const struct program *program, const char *name)
{
	for (const struct command *const *command = program->commands; *command; command++)
		if (strcmp((*command)->name, name) == 0)
			return *command;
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

	const struct program *program = state->input;
	const struct command *command = find_command(program, arg);
	int first = state->next - 1;

	snprintf(title, sizeof(title), "%s %s", program->name, command->name);
	state->argv[first] = title;
	exit(command->main(state->argc - first, state->argv + first));
}

int program_main(const struct program *program, int argc, char **argv)
{
	static char version[64], doc[512];
	const struct command *const *commands = program->commands;
	struct argp_option help[MAX_COMMANDS + 3] = { { .doc = "Commands:" } };
	size_t count = 1;

	for (size_t i = 0; i < MAX_COMMANDS && commands[i]; i++)
		help[count++] = (struct argp_option){ .name = commands[i]->name,
						      .flags = OPTION_DOC | OPTION_NO_USAGE,
						      .doc = commands[i]->summary };
	help[count] = (struct argp_option){ .doc = "Options:", .group = -1 };
	snprintf(version, sizeof(version), "%s %s", program->name, program->version);
	snprintf(doc, sizeof(doc),
		 "%s\v'%s COMMAND --help' describes a command. "
		 "Exit status: 0, 1 for a failure, 2 for bad usage.",
		 program->summary, program->name);

	const struct argp argp = {
		.options = help,
		.parser = parse_option,
		.args_doc = "COMMAND [OPTION...]",
		.doc = doc,
	};

	hold_closed_streams();
	usage_name = program_invocation_short_name;
	argp_program_version = version;
	argp_err_exit_status = EXIT_USAGE;
	atexit(check_stdout);
	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, (void *)program);
	return EXIT_FAILURE;
}
