/* resize.h - The least that a pool may be, at its opening and later. */
#ifndef LFB_RESIZE_RESIZE_H
#define LFB_RESIZE_RESIZE_H

#define LFB_LEAST_FRAMES 16
#define LFB_LEAST_PARTITION_FRAMES 4

#endif
