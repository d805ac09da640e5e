/* commit.h - Which source a program was built from. Needs report_deps. */
#ifndef KIT_COMMIT_H
#define KIT_COMMIT_H

/* 12 digits, then "-dirty" if a tracked file had changed. Or "unknown". */
extern const char build_commit[];

#endif
