/* stubs.h - What cost.cc knows of the library's stand-in. */
#ifndef CPP_STUBS_H
#define CPP_STUBS_H

enum { STUB_PAGES = 256 };

extern unsigned stub_unpins;

/* Stands for any function of the caller's in another source file. */
void stub_work_on(void *data);

#endif
