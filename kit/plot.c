/*
 * plot.c - A report as an SVG line plot, drawn by gnuplot.
 *
 * gnuplot runs commands found in backticks and in file names. So it never sees
 * the output's name, and sees text only as escapes that it decodes after parsing.
 */
#include "kit/plot.h"

#include <ctype.h>
#include <err.h>
#include <glib.h>
#include <jansson.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kit/memory.h"
#include "kit/table.h"
#include "kit/text.h"

enum { PANEL_WIDTH = 600, PANEL_HEIGHT = 420, KEY_LINE_HEIGHT = 18 };

static void put_string(FILE *script, const char *bytes)
{
	char *text = text_printable(bytes);

	fputc('"', script);
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (isalpha(*c))
			fputc(*c, script);
		else if (strchr("&>\\", *c))
			/* gnuplot leaves "&#x" and "]]>" unescaped, and decodes "\U+". */
			fprintf(script, "&#x%x;", *c);
		else
			fprintf(script, "\\0%03o", *c);
	}
	fputc('"', script);
	free(text);
}

/* A number or a flag means nothing without its field's name. */
static char *name_part(const char *field, const json_t *value)
{
	char *text = report_value_text(value);
	char *part = json_is_string(value) ? must(strdup(text)) : must_format("%s=%s", field, text);

	free(text);
	return part;
}

static char *line_name(const report *rows, const json_t *row, const struct plot *plot)
{
	char *name = NULL;

	for (size_t i = 0; i < COUNT_OF(plot->line_fields) && plot->line_fields[i]; i++) {
		json_t *value = json_object_get(row, plot->line_fields[i]);

		if (!value || json_is_null(value) ||
		    report_common_value(rows, plot->line_fields[i]))
			continue;

		char *part = name_part(plot->line_fields[i], value);
		char *longer = must_format("%s%s%s", name ? name : "", name ? " " : "", part);

		free(part);
		free(name);
		name = longer;
	}
	return name ? name : report_value_text(json_object_get(row, plot->line_fields[0]));
}

/* An object that maps each line's name to the array of its rows. */
static json_t *group_lines(const report *rows, const struct plot *plot)
{
	json_t *lines = must(json_object());

	for (size_t i = 0; i < json_array_size(rows); i++) {
		json_t *row = json_array_get(rows, i);
		char *name = line_name(rows, row, plot);

		if (!json_object_get(lines, name))
			json_object_set_new(lines, name, must(json_array()));
		json_array_append(json_object_get(lines, name), row);
		free(name);
	}
	return lines;
}

bool plot_has_numbers(const report *rows, const char *field)
{
	for (size_t i = 0; i < json_array_size(rows); i++)
		if (json_is_number(json_object_get(json_array_get(rows, i), field)))
			return true;
	return false;
}

/* A script in the making. */
struct drawing {
	FILE *script;
	const struct plot_axis *x;
	json_t *lines;
	json_t *marks; /* The distinct values of x, if it is marked at each. */
};

static size_t index_in(const json_t *array, const json_t *value)
{
	size_t index = 0;

	while (index < json_array_size(array) && !json_equal(json_array_get(array, index), value))
		index++;
	return index;
}

static json_t *marks_of(const report *rows, const struct plot_axis *x)
{
	json_t *marks = must(json_array());

	for (size_t i = 0; x->marked_as && i < json_array_size(rows); i++) {
		json_t *value = json_object_get(json_array_get(rows, i), x->field);

		if (!json_is_null(value) && index_in(marks, value) == json_array_size(marks))
			json_array_append(marks, value);
	}
	return marks;
}

static double in_units(const json_t *number, const struct plot_axis *axis)
{
	return json_number_value(number) / (axis->unit > 0 ? axis->unit : 1);
}

static double position_of(const struct drawing *drawing, const json_t *x)
{
	return json_is_number(x) ? in_units(x, drawing->x) : (double)index_in(drawing->marks, x);
}

static void put_points(const struct drawing *drawing, const json_t *line,
		       const struct plot_axis *axis, const char *field)
{
	for (size_t i = 0; i < json_array_size(line); i++) {
		json_t *x = json_object_get(json_array_get(line, i), drawing->x->field);
		json_t *y = json_object_get(json_array_get(line, i), field);
		size_t points = json_is_null(x) ? json_array_size(drawing->marks) : 1;

		for (size_t j = 0; json_is_number(y) && j < points; j++)
			fprintf(drawing->script, "%.12g %.12g\n",
				position_of(drawing, json_is_null(x)
							     ? json_array_get(drawing->marks, j)
							     : x),
				in_units(y, axis));
	}
	fputs("e\n", drawing->script);
}

static void put_title(const struct drawing *drawing, const char *line, const char *field)
{
	char *title = !field				      ? must(strdup(line))
		      : json_object_size(drawing->lines) == 1 ? must(strdup(field))
							      : must_format("%s: %s", line, field);

	put_string(drawing->script, title);
	free(title);
}

/* A plot command names all its curves, and then their points follow in the same order. */
static void put_curves(const struct drawing *drawing, const struct plot_axis *y, bool points)
{
	const char *fields[] = { y->field, y->beside[0], y->beside[1] }, *separator = "\nplot ";

	for (void *at = json_object_iter(drawing->lines); at;
	     at = json_object_iter_next(drawing->lines, at)) {
		const json_t *line = json_object_iter_value(at);

		for (size_t i = 0; i < COUNT_OF(fields) && fields[i]; i++) {
			if (!plot_has_numbers(line, fields[i]))
				continue;
			if (points) {
				put_points(drawing, line, y, fields[i]);
				continue;
			}
			/* "smooth unique" sorts the points by x. */
			fprintf(drawing->script, "%s'-' smooth unique with %s lw 2 title ",
				separator,
				json_array_size(line) > OPTION_MAX_VALUES ? "lines"
									  : "linespoints");
			put_title(drawing, json_object_iter_key(at), fields[1] ? fields[i] : NULL);
			separator = ", ";
		}
	}
}

/* gnuplot would complain of an empty range. */
static bool is_all_zero(const report *rows, const struct plot_axis *y)
{
	const json_t *common = report_common_value(rows, y->field);

	return common && json_number_value(common) == 0 && !y->beside[0];
}

static void put_panel(const struct drawing *drawing, const report *rows, const struct plot_axis *y)
{
	FILE *script = drawing->script;

	if (y->logarithmic)
		fputs("set yrange [*:*]; set logscale y\n", script);
	else
		fprintf(script, "unset logscale y; set yrange [0:%s]\n",
			is_all_zero(rows, y) ? "1" : "*");
	fprintf(script, "set format y '%s'\nset ylabel ", y->large ? "%.1s%c" : "%.12g");
	put_string(script, y->label);
	put_curves(drawing, y, false);
	fputc('\n', script);
	put_curves(drawing, y, true);
}

/* gnuplot reads a mark's label as a format. */
static void put_mark_label(FILE *script, const json_t *mark, const struct report_column *column)
{
	char *text = table_cell(mark, column), **pieces = g_strsplit(text, "%", -1);
	char *escaped = g_strjoinv("%%", pieces);

	put_string(script, escaped);
	g_free(escaped);
	g_strfreev(pieces);
	free(text);
}

static void put_x_axis(const struct drawing *drawing)
{
	size_t count = json_array_size(drawing->marks);
	bool logarithmic = drawing->x->logarithmic;
	FILE *script = drawing->script;

	for (size_t i = 0; i < count; i++) {
		json_t *mark = json_array_get(drawing->marks, i);

		fputs(i ? ", " : "set xtics (", script);
		put_mark_label(script, mark, drawing->x->marked_as);
		fprintf(script, " %.12g%s", position_of(drawing, mark),
			i + 1 == count ? ")\n" : "");
		logarithmic &= json_number_value(mark) > 0;
	}
	if (count && !json_is_number(json_array_get(drawing->marks, 0)))
		fprintf(script, "set xrange [-0.5:%zu.5]\n", count - 1);
	if (logarithmic)
		fputs("set logscale x 2\n", script);
	fputs("set xlabel ", script);
	put_string(script, drawing->x->label);
}

static void put_script(FILE *script, const report *rows, const struct plot *plot)
{
	struct drawing drawing = { script, &plot->x, group_lines(rows, plot),
				   marks_of(rows, &plot->x) };
	size_t height = PANEL_HEIGHT + json_object_size(drawing.lines) * KEY_LINE_HEIGHT / 2;
	const struct plot_axis *panels[PLOT_PANELS];
	size_t count = 0;

	for (const struct plot_axis *y = plot->y; y < plot->y + PLOT_PANELS && y->field; y++)
		if (y == plot->y || plot_has_numbers(rows, y->field))
			panels[count++] = y;

	size_t across = MIN(count, 2), down = howmany(count, 2);

	fprintf(script, "set encoding utf8\nset terminal svg size %zu,%zu noenhanced ",
		across * PANEL_WIDTH, down * height);
	fputs("background 'white'\nset grid\nset key below\nset format x '%.12g'\n", script);
	put_x_axis(&drawing);
	fprintf(script, "\nset multiplot layout %zu,%zu title ", down, across);
	put_string(script, plot->title);
	fputc('\n', script);
	for (size_t i = 0; i < count; i++)
		put_panel(&drawing, rows, panels[i]);
	fputs("unset multiplot\n", script);
	json_decref(drawing.lines);
	json_decref(drawing.marks);
}

static bool run_gnuplot(FILE *script, FILE *svg)
{
	char *argv[] = { (char[]){ "gnuplot" }, (char[]){ "--default-settings" }, NULL };
	posix_spawn_file_actions_t actions;
	int status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fileno(svg), STDOUT_FILENO);
	int error = posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);

	if (error)
		warnx("--plot needs gnuplot, which cannot be run: %s", strerror(error));
	else if (waitpid(pid, &status, 0) != pid || status != 0)
		warnx("gnuplot could not draw the plot");
	else
		return true;
	return false;
}

static bool starts_as_plot(const char *path)
{
	FILE *file = fopen(path, "re");
	char head[512] = "";

	if (!file)
		return false;

	bool plot = fread(head, 1, sizeof(head) - 1, file) && strncmp(head, "<?xml", 5) == 0 &&
		    strstr(head, "<desc>Produced by GNUPLOT");

	fclose(file);
	return plot;
}

/* True if writing @path would destroy something other than a plot. */
static bool holds_other_data(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0 || S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode))
		return false;
	return !S_ISREG(status.st_mode) || (status.st_size > 0 && !starts_as_plot(path));
}

void plot_parse_path(struct arg arg, void *path)
{
	if (holds_other_data(arg.text))
		usage_error("--plot would overwrite %s, which is not a plot", arg.text);
	*(const char **)path = arg.text;
}

static bool save(FILE *svg, const char *path)
{
	/* Asked again, since the run took time, and its results may have gone there. */
	if (holds_other_data(path)) {
		warnx("--plot would overwrite %s, which is not a plot", path);
		return false;
	}

	FILE *out = fopen(path, "we");

	if (out) {
		rewind(svg);
		for (int c; (c = getc(svg)) != EOF;)
			putc(c, out);

		bool failed = ferror(out);

		if (fclose(out) == 0 && !failed)
			return true;
	}
	warn("cannot write %s", path);
	return false;
}

bool plot_write(const report *rows, const struct plot *plot, const char *path)
{
	/* Drawn aside, so that a failure leaves an older plot as it was. */
	FILE *script = tmpfile(), *svg = tmpfile();

	if (!script || !svg)
		err(EXIT_FAILURE, "cannot make a temporary file for the plot");
	put_script(script, rows, plot);
	if (fseek(script, 0, SEEK_SET) != 0)
		err(EXIT_FAILURE, "cannot write a temporary file for the plot");

	bool done = run_gnuplot(script, svg) && save(svg, path);

	fclose(script);
	fclose(svg);
	return done;
}
