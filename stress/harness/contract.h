/* contract.h - Holds each call of a design's take() to docs/writing-a-design.md. */
#ifndef STRESS_HARNESS_CONTRACT_H
#define STRESS_HARNESS_CONTRACT_H

#include "designs/design.h"

/* The same design, which now aborts on a breach. For one design a process. */
const struct design *contract_enforced(const struct design *design);

#endif
