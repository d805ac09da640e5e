/* table.h - A report as aligned text, for people. */
#ifndef KIT_TABLE_H
#define KIT_TABLE_H

#include "kit/report.h"

/* @rows is not empty. */
void table_print(const report *rows, const struct report_column *columns);

/* A value as its column shows it, and a number in a scale. Both are for the caller to free. */
char *table_cell(const struct json_t *value, const struct report_column *column);
char *table_scaled(double number, enum report_scale scale);

#endif
