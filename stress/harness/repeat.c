/* repeat.c - The commands are made beforehand, since a signal handler prints them. */
#include "harness/repeat.h"

#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/require.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-./:=_"

static char command[8192], part[256];

static void append(const char *text, size_t length)
{
	size_t used = strlen(command);

	REQUIRE(used + length < sizeof(command));
	memcpy(command + used, text, length);
}

/* Quoted for a shell, if it needs that. */
static void append_word(const char *word)
{
	append(" ", 1);
	if (*word && !word[strspn(word, PLAIN_CHARACTERS)]) {
		append(word, strlen(word));
		return;
	}
	append("'", 1);
	for (; *word; word++)
		if (*word == '\'')
			append("'\\''", 4);
		else
			append(word, 1);
	append("'", 1);
}

void repeat_remember(int argc, char **argv)
{
	for (int i = 0; i < argc; i++)
		if (strcmp(argv[i], "--") != 0) /* Flags will follow. */
			append_word(argv[i]);
}

static void say(const char *text)
{
	if (write(STDERR_FILENO, text, strlen(text)) < 0)
		_exit(1);
}

static void print_commands(void)
{
	say("repeat the run:");
	say(command);
	if (*part) {
		say("\nrepeat the part that failed:");
		say(command);
		say(" ");
		say(part);
	}
	say("\n");
}

static void on_fatal_signal(int signal_no)
{
	print_commands();
	raise(signal_no);
}

/* A sanitizer ends the program without a signal. */
__attribute__((weak)) void
on_sanitizer_death(void (*callback)(void)) __asm__("__sanitizer_set_death_callback");

void repeat_on_failure(uint64_t seed)
{
	static const int fatal_signals[] = { SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL };
	struct sigaction ours = { .sa_handler = on_fatal_signal, .sa_flags = (int)SA_RESETHAND };
	char flag[32];

	/* It may have come from the environment. Of two flags, the later counts. */
	append(flag, (size_t)snprintf(flag, sizeof(flag), " --seed %" PRIu64, seed));
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
		struct sigaction present;

		/* A sanitizer's own handler has more to say. */
		if (sigaction(fatal_signals[i], NULL, &present) == 0 &&
		    present.sa_handler == SIG_DFL)
			sigaction(fatal_signals[i], &ours, NULL);
	}
	if (on_sanitizer_death)
		on_sanitizer_death(print_commands);
}

void repeat_part(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(part, sizeof(part), format, args);
	va_end(args);
}

void repeat_no_part(void)
{
	*part = '\0';
}
