/* check.h - How the programs here fail. They are built with the library's flags alone. */
#ifndef INSTALL_CHECK_H
#define INSTALL_CHECK_H

#include <stdio.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
	((condition) ? (void)0                                                                     \
		     : (fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #condition),   \
			_exit(1)))

#endif
