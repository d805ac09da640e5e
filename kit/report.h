/*
 * report.h - Results as rows of named fields, printed as a table, CSV or JSON.
 *
 * Give every row the same fields in the same order. CSV and JSON carry them
 * all; the table shows a selection that fits a terminal.
 */
#ifndef KIT_REPORT_H
#define KIT_REPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A JSON array of flat objects. */
typedef struct json_t report;

enum report_format { REPORT_TABLE, REPORT_CSV, REPORT_JSON };

/* Three digits and a unit in place of all digits: 12.3M, or 4.56us for 4560 ns. */
enum report_scale { REPORT_UNSCALED, REPORT_COUNT, REPORT_TIME };

/* One column of the table. A column that no row has a value for is left out. */
struct report_column {
	const char *field;
	const char *heading; /* The field's name by default. */
	int decimals;	     /* For real numbers. */
	bool percent;	     /* Shows 0.25 as 25%. */
	bool setting;	     /* Stands once, above the table, if all rows have it and agree. */
	enum report_scale scale;
};

report *report_new(void);
void report_free(report *rows);

/* Starts a row; the calls below add fields to the newest one, or replace their values. */
void report_row(report *rows);
/* Gives these fields, up to a NULL, their places in the row. */
void report_reserve(report *rows, const char *const *fields);
/* NULL gives no value: null in JSON, empty in CSV. @text may be any bytes. */
void report_text(report *rows, const char *field, const char *text);
/* @count is at most INT64_MAX. */
void report_count(report *rows, const char *field, uint64_t count);
/* NAN gives no value. */
void report_real(report *rows, const char *field, double real);
void report_flag(report *rows, const char *field, bool flag);
/* A value from another report, or NULL. */
void report_value(report *rows, const char *field, struct json_t *value);
/* These give no value unless @known. */
void report_count_if(report *rows, bool known, const char *field, uint64_t count);
void report_flag_if(report *rows, bool known, const char *field, bool flag);

/* Prints to standard output. @columns ends with one that has no field. */
void report_print(const report *rows, enum report_format format,
		  const struct report_column *columns);

/* The value that all rows with one have: null if there is none, and NULL if they differ. */
struct json_t *report_common_value(const report *rows, const char *field);

/* A field's value as plain text, for the caller to free. */
char *report_value_text(const struct json_t *value);

#endif
