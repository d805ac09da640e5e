/* hook.h - Standing in for a function of ThreadSanitizer's. */
#ifndef SIM_HOOK_H
#define SIM_HOOK_H

/* Declares and begins __tsan_NAME, under a C name that is not reserved. */
#define HOOK(type, name, ...)                                                                      \
	type hook_##name(__VA_ARGS__) __asm__("__tsan_" #name);                                    \
	type hook_##name(__VA_ARGS__)

#endif
