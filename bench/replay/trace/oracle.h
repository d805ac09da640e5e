/* oracle.h - Read oracleGeneral, the one binary format. */
#ifndef BENCH_REPLAY_ORACLE_H
#define BENCH_REPLAY_ORACLE_H

#include "replay/trace/source.h"

bool oracle_read(struct trace *trace, struct source *source);

#endif
