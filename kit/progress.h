/* progress.h - One line on standard error that rewrites itself, on a terminal only. */
#ifndef KIT_PROGRESS_H
#define KIT_PROGRESS_H

/* For one thread, a few times a second. */
void progress_show(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Call before printing anything else. */
void progress_clear(void);

#endif
