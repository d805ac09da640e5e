/* program.h - A program that is a list of commands. */
#ifndef KIT_PROGRAM_H
#define KIT_PROGRAM_H

#include "kit/options.h"

struct program {
	const char *name, *version;
	const char *summary;		       /* A sentence, for --help. */
	const struct command *const *commands; /* Up to a NULL. */
};

/* All of main(): guards the standard streams, answers --help and --version, and runs a command. */
int program_main(const struct program *program, int argc, char **argv);

#endif
