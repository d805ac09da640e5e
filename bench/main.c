/* main.c - lfb-bench and its commands. */
#include "kit/program.h"

extern const struct command run_command, compare_command, replay_command, freelist_command,
	calls_command, merge_command, async_command, footprint_command, machine_command;

static const struct command *const commands[] = {
	&run_command,	&compare_command, &replay_command,    &freelist_command, &calls_command,
	&merge_command, &async_command,	  &footprint_command, &machine_command,	 NULL,
};

int main(int argc, char **argv)
{
	static const struct program program = { "lfb-bench", LFB_VERSION,
						"Measure the lfbuf buffer manager.", commands };

	return program_main(&program, argc, argv);
}
