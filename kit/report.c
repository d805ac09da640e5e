/* report.c - Results as rows of named fields, and their CSV and JSON. */
#include "kit/report.h"

#include <csv.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"
#include "kit/table.h"
#include "kit/text.h"

enum { REAL_DIGITS = 12 };

report *report_new(void)
{
	return must(json_array());
}

void report_free(report *rows)
{
	json_decref(rows);
}

void report_row(report *rows)
{
	if (json_array_append_new(rows, json_object()) != 0)
		must(NULL);
}

static void add_field(report *rows, const char *field, json_t *value)
{
	if (json_object_set_new(json_array_get(rows, json_array_size(rows) - 1), field, value) != 0)
		must(NULL);
}

void report_reserve(report *rows, const char *const *fields)
{
	for (; *fields; fields++)
		add_field(rows, *fields, json_null());
}

void report_text(report *rows, const char *field, const char *text)
{
	char *valid = text ? text_valid(text) : NULL;

	add_field(rows, field, valid ? json_string(valid) : json_null());
	free(valid);
}

void report_count(report *rows, const char *field, uint64_t count)
{
	add_field(rows, field, json_integer((json_int_t)count));
}

void report_real(report *rows, const char *field, double real)
{
	add_field(rows, field, isfinite(real) ? json_real(real) : json_null());
}

void report_flag(report *rows, const char *field, bool flag)
{
	add_field(rows, field, json_boolean(flag));
}

void report_value(report *rows, const char *field, json_t *value)
{
	add_field(rows, field, value ? json_incref(value) : json_null());
}

void report_count_if(report *rows, bool known, const char *field, uint64_t count)
{
	add_field(rows, field, known ? json_integer((json_int_t)count) : json_null());
}

void report_flag_if(report *rows, bool known, const char *field, bool flag)
{
	add_field(rows, field, known ? json_boolean(flag) : json_null());
}

json_t *report_common_value(const report *rows, const char *field)
{
	json_t *common = json_null();

	for (size_t i = 0; i < json_array_size(rows); i++) {
		json_t *value = json_object_get(json_array_get(rows, i), field);

		if (!value || json_is_null(value))
			continue;
		if (!json_is_null(common) && !json_equal(common, value))
			return NULL;
		common = value;
	}
	return common;
}

char *report_value_text(const json_t *value)
{
	if (!value || json_is_null(value))
		return must(strdup(""));
	if (json_is_string(value))
		return must(strdup(json_string_value(value)));
	return must(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(REAL_DIGITS)));
}

/* A spreadsheet runs what starts like a formula, quoted or not. An apostrophe keeps it text. */
static void print_csv_text(const char *text)
{
	char *cell = must_format("%s%s", strspn(text, "=+-@ \t\r\n") ? "'" : "", text);

	csv_fwrite(stdout, cell, strlen(cell));
	free(cell);
}

static void print_csv_line(json_t *row, bool header)
{
	const char *separator = "";

	for (void *at = json_object_iter(row); at; at = json_object_iter_next(row, at)) {
		json_t *value = json_object_iter_value(at);
		char *text = report_value_text(value);

		fputs(separator, stdout);
		if (!header && json_is_string(value))
			print_csv_text(text);
		else
			fputs(header ? json_object_iter_key(at) : text, stdout);
		free(text);
		separator = ",";
	}
	putchar('\n');
}

void report_print(const report *rows, enum report_format format,
		  const struct report_column *columns)
{
	if (format == REPORT_JSON) {
		json_dumpf(rows, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(REAL_DIGITS));
		putchar('\n');
	} else if (json_array_size(rows) == 0) {
		return;
	} else if (format == REPORT_CSV) {
		print_csv_line(json_array_get(rows, 0), true);
		for (size_t i = 0; i < json_array_size(rows); i++)
			print_csv_line(json_array_get(rows, i), false);
	} else {
		table_print(rows, columns);
	}
	fflush(stdout);
}
