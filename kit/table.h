/* table.h - A report as aligned text, for people. */
#ifndef KIT_TABLE_H
#define KIT_TABLE_H

#include "kit/report.h"

/* @rows is not empty. */
void table_print(const report *rows, const struct report_column *columns);

#endif
