/* symbols.c - Through elfutils' libdw. */
#include "simulated/symbols.h"

#include <elfutils/libdwfl.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kit/memory.h"

static Dwfl_Module *program(void)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = dwfl_linux_proc_find_elf,
						  .find_debuginfo = dwfl_build_id_find_debuginfo };
	static Dwfl *process;

	if (!process &&
	    (!(process = dwfl_begin(&callbacks)) || dwfl_linux_proc_report(process, getpid()) ||
	     dwfl_report_end(process, NULL, NULL)))
		errx(EXIT_FAILURE, "cannot read this program's symbols: %s", dwfl_errmsg(-1));
	return dwfl_addrmodule(process, (uintptr_t)program);
}

/* From the project's top, wherever that was. */
static const char *from_the_top(const char *path)
{
	static const char *const tops[] = { "src/", "bench/", "include/lfbuf" };

	for (const char *at = path + strlen(path); at > path; at--)
		for (size_t i = 0; i < COUNT_OF(tops); i++)
			if (at[-1] == '/' && strncmp(at, tops[i], strlen(tops[i])) == 0)
				return at;
	return path;
}

char *source_of(const void *code)
{
	Dwarf_Addr address = (uintptr_t)code - 1;
	Dwfl_Line *entry = dwfl_module_getsrc(program(), address);
	const char *function = dwfl_module_addrname(program(), address);
	int line = 0;
	const char *path = entry ? dwfl_lineinfo(entry, NULL, &line, NULL, NULL, NULL) : NULL;

	function = function ? function : "a function with no name";
	/* The compiler's copies of a function have names such as evict.part.0. */
	int length = (int)strcspn(function, ".");
	return path ? must_format("%s:%d in %.*s", from_the_top(path), line, length, function)
		    : must_format("%.*s", length, function);
}

const char *variable_at(const void *address)
{
	return dwfl_module_addrname(program(), (uintptr_t)address);
}
