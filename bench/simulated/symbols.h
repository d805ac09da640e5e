/* symbols.h - What the program's own debugging information says of an address. */
#ifndef BENCH_SIMULATED_SYMBOLS_H
#define BENCH_SIMULATED_SYMBOLS_H

/* For the caller to free: "src/frame/latch.h:44 in lfb_unpin", of the call that returns to @code.
 */
char *source_of(const void *code);
/* The static variable at @address, or NULL. */
const char *variable_at(const void *address);

#endif
