/* main.c - lfb-sim and its commands. */
#include "kit/program.h"

extern const struct command sim_run_command, lines_command, check_command;

static const struct command *const commands[] = { &sim_run_command, &lines_command, &check_command,
						  NULL };

int main(int argc, char **argv)
{
	static const struct program program = {
		"lfb-sim", LFB_VERSION, "Run the lfbuf buffer manager on a simulated machine.",
		commands
	};

	return program_main(&program, argc, argv);
}
