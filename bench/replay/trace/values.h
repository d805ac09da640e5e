/* values.h - What one field means. */
#ifndef BENCH_REPLAY_VALUES_H
#define BENCH_REPLAY_VALUES_H

#include <stdbool.h>
#include <stdint.h>

/* OP_NONE asks for no page, as a flush or a discard. */
enum op { OP_UNKNOWN, OP_READ, OP_WRITE, OP_NONE };

/* Decimal, or hexadecimal after 0x. Returns NULL, or what is wrong with @text. */
const char *value_number(const char *text, uint64_t *out);

/* Whether it starts with a zero that a number does not need, as 007. */
bool value_is_padded(const char *text);

/* Such as 64k or 1.5 MiB, if @unit is 1; or 0.5, of a larger unit. False unless whole bytes. */
bool value_bytes(const char *text, uint64_t unit, uint64_t *out);

/* A word such as "read" or "SET", or a SCSI opcode. */
enum op value_op(const char *text);

/* Yes, true or 1 is a write. */
enum op value_op_flag(const char *text);

/* The kernel's letters, such as "RA" or "FWS". */
enum op value_op_letters(const char *text);

/* Neither empty nor any kind of number. */
bool value_is_name(const char *text);

/* Whether a spreadsheet has put this in place of a value: #N/A, #REF!, 1.2E+15. */
bool value_is_lost(const char *text);

/* Whether @text is an item of a list with commas, in any letter case. */
bool value_is_among(const char *text, const char *list);

#endif
