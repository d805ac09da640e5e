/*
 * probe.h - USDT probes for perf and bpftrace. Each costs one no-op until traced.
 *
 * The installed archive has them only on request: they define a symbol outside lfb_.
 */
#ifndef LFB_SYS_PROBE_H
#define LFB_SYS_PROBE_H

#ifdef LFB_PROBES
#include <sys/sdt.h>
#define LFB_PROBE(name, a, b) STAP_PROBE2(lfbuf, name, a, b)
#elif defined(LFB_TESTING)
#include <stdint.h>
/* A test that defines this sees every probe, with no need of root or tracefs. */
__attribute__((weak)) void lfb_probe_fired(const char *name, uint64_t a, uint64_t b);
#define LFB_PROBE(name, a, b)                                                                      \
	(lfb_probe_fired ? lfb_probe_fired(#name, (uint64_t)(a), (uint64_t)(b)) : (void)0)
#else
#define LFB_PROBE(name, a, b) ((void)(a), (void)(b))
#endif

#endif
