/* visit.h - What a plug-in or a forked child does with the library. */
#ifndef INSTALL_VISIT_H
#define INSTALL_VISIT_H

/* Opens a pool, writes and reads a new file at @path, and removes both. Exits on failure. */
void visit(const char *path);

#endif
