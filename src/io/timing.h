/* timing.h - The time_io option. A cached read is so short that the clock would show beside it. */
#ifndef LFB_IO_TIMING_H
#define LFB_IO_TIMING_H

#include "frame/timer.h"
#include "io/io.h"

/* As LFB_TIME(). A request may span partitions, so it counts in the worker's home. */
#define LFB_TIME_IO(worker, name)                                                                  \
	LFB_TIME(unlikely((worker)->shared->options->time_io)                                      \
			 ? &(worker)->counts[(worker)->purse].name                                 \
			 : NULL)

#endif
