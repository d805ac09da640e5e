/* table.c - A report as aligned text, for people. */
#include "kit/table.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"
#include "kit/text.h"

enum { CAPTION_WIDTH = 80 };

struct shown_column {
	const struct report_column *column;
	int width;
	bool left;
};

static const char *heading(const struct report_column *column)
{
	return column->heading ? column->heading : column->field;
}

static json_t *value_at(const report *rows, size_t row, const struct report_column *column)
{
	json_t *value = json_object_get(json_array_get(rows, row), column->field);

	return value ? value : json_null();
}

/* 1234567.8 becomes 1,234,567.8, whatever the locale. */
static char *grouped_number(double number, int decimals, const char *unit)
{
	char *plain = must_format("%.*f%s", decimals, number, unit);
	char *grouped = must_calloc(2, strlen(plain) + 1), *out = grouped;
	size_t whole = strspn(plain, "-0123456789");

	for (size_t i = 0; plain[i]; i++) {
		if (i > 0 && i < whole && (whole - i) % 3 == 0 && plain[i - 1] != '-')
			*out++ = ',';
		*out++ = plain[i];
	}
	free(plain);
	return grouped;
}

char *table_scaled(double number, enum report_scale scale)
{
	static const char *const units[][4] = {
		[REPORT_COUNT] = { "", "k", "M", "G" },
		[REPORT_TIME] = { "ns", "us", "ms", "s" },
	};
	size_t unit = 0;

	for (; number >= 999.5 && unit + 1 < COUNT_OF(units[scale]); unit++)
		number /= 1000;

	int decimals = unit == 0 || number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2;

	return grouped_number(number, decimals, units[scale][unit]);
}

char *table_cell(const json_t *value, const struct report_column *column)
{
	if (json_is_null(value))
		return must(strdup("-"));
	if (json_is_boolean(value))
		return must(strdup(json_is_true(value) ? "yes" : "no"));
	if (json_is_number(value) && column->percent && column->setting)
		return must_format("%g%%", 100 * json_number_value(value));
	if (json_is_number(value) && column->percent)
		return grouped_number(100 * json_number_value(value), column->decimals, "%");
	if (json_is_number(value) && column->scale != REPORT_UNSCALED)
		return table_scaled(json_number_value(value), column->scale);
	/* A setting is left as it would be typed. */
	if (json_is_number(value) && !column->setting)
		return grouped_number(json_number_value(value), column->decimals, "");
	return json_is_string(value) ? text_printable(json_string_value(value))
				     : report_value_text(value);
}

static bool all_rows_have(const report *rows, const struct report_column *column)
{
	for (size_t row = 0; row < json_array_size(rows); row++)
		if (json_is_null(value_at(rows, row, column)))
			return false;
	return true;
}

/* Adds "heading value" to the lines above the table, and returns the last line's width. */
static int print_setting(const json_t *value, const struct report_column *column, int used)
{
	char *text = table_cell(value, column);
	bool wrap = (size_t)used + strlen(heading(column)) + strlen(text) + 4 > CAPTION_WIDTH;

	if (used > 0)
		fputs(wrap ? ",\n" : ", ", stdout);
	used = used == 0 || wrap ? 0 : used + 2;
	used += printf("%s %s", heading(column), text);
	free(text);
	return used;
}

static struct shown_column measure_column(const report *rows, const struct report_column *column)
{
	struct shown_column shown = { .column = column, .width = (int)strlen(heading(column)) };

	for (size_t row = 0; row < json_array_size(rows); row++) {
		char *text = table_cell(value_at(rows, row, column), column);

		if ((int)strlen(text) > shown.width)
			shown.width = (int)strlen(text);
		shown.left |= json_is_string(value_at(rows, row, column));
		free(text);
	}
	return shown;
}

static void print_cell(const struct shown_column *shown, const char *text, bool last)
{
	int width = !shown->left ? shown->width : last ? 0 : -shown->width;

	printf("%*s%s", width, text, last ? "\n" : "  ");
}

static void print_grid(const report *rows, const struct shown_column *shown, size_t count)
{
	for (size_t i = 0; i < count; i++)
		print_cell(&shown[i], heading(shown[i].column), i + 1 == count);
	for (size_t row = 0; row < json_array_size(rows); row++) {
		for (size_t i = 0; i < count; i++) {
			char *text =
				table_cell(value_at(rows, row, shown[i].column), shown[i].column);

			print_cell(&shown[i], text, i + 1 == count);
			free(text);
		}
	}
}

void table_print(const report *rows, const struct report_column *columns)
{
	size_t total = 0, count = 0;
	int caption_width = 0;

	while (columns[total].field)
		total++;

	struct shown_column *shown = must_calloc(total, sizeof(*shown));

	for (const struct report_column *column = columns; column->field; column++) {
		json_t *common = report_common_value(rows, column->field);

		if (json_is_null(common))
			continue;
		if (common && column->setting && all_rows_have(rows, column))
			caption_width = print_setting(common, column, caption_width);
		else
			shown[count++] = measure_column(rows, column);
	}
	if (caption_width > 0)
		fputs("\n\n", stdout);
	print_grid(rows, shown, count);
	free(shown);
}
