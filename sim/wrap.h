/* wrap.h - Standing in for a function that the program is linked with --wrap for. */
#ifndef SIM_WRAP_H
#define SIM_WRAP_H

/* Declares real_NAME, and begins the stand-in. */
#define WRAP(type, name, ...)                                                                      \
	type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                    \
	type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                    \
	type wrap_##name(__VA_ARGS__)

#endif
