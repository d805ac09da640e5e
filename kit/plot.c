/*
 * plot.c - A report as an SVG line plot, drawn by gnuplot.
 *
 * gnuplot runs commands found in backticks and in file names. So it never sees
 * the output's name, and sees text only as escapes that it decodes after parsing.
 */
#include "kit/plot.h"

#include <ctype.h>
#include <err.h>
#include <jansson.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kit/memory.h"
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

		if (json_is_null(value) || report_common_value(rows, plot->line_fields[i]))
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

static void put_points(FILE *script, const json_t *line, const char *x_field, const char *y_field)
{
	for (size_t i = 0; i < json_array_size(line); i++) {
		json_t *x = json_object_get(json_array_get(line, i), x_field);
		json_t *y = json_object_get(json_array_get(line, i), y_field);

		if (json_is_number(x) && json_is_number(y))
			fprintf(script, "%.12g %.12g\n", json_number_value(x),
				json_number_value(y));
	}
	fputs("e\n", script);
}

static void put_panel(FILE *script, json_t *lines, const struct plot_axis *x,
		      const struct plot_axis *y)
{
	const char *separator = "\nplot ";

	fputs(y->logarithmic ? "set yrange [*:*]; set logscale y\n"
			     : "unset logscale y; set yrange [0:*]\n",
	      script);
	fprintf(script, "set format y '%s'\nset ylabel ", y->large ? "%.1s%c" : "%.12g");
	put_string(script, y->label);
	for (void *at = json_object_iter(lines); at; at = json_object_iter_next(lines, at)) {
		/* "smooth unique" sorts the points by x. */
		fprintf(script, "%s'-' smooth unique with linespoints lw 2 title ", separator);
		put_string(script, json_object_iter_key(at));
		separator = ", ";
	}
	fputc('\n', script);
	for (void *at = json_object_iter(lines); at; at = json_object_iter_next(lines, at))
		put_points(script, json_object_iter_value(at), x->field, y->field);
}

static void put_script(FILE *script, const report *rows, const struct plot *plot)
{
	json_t *lines = group_lines(rows, plot);
	size_t panels = plot->y[1].field ? 2 : 1;

	fprintf(script, "set encoding utf8\nset terminal svg size %zu,%zu noenhanced ",
		panels * PANEL_WIDTH, PANEL_HEIGHT + json_object_size(lines) * KEY_LINE_HEIGHT / 2);
	fputs("background 'white'\nset grid\nset key below\nset format x '%.12g'\n", script);
	if (plot->x.logarithmic)
		fputs("set logscale x 2\n", script);
	fputs("set xlabel ", script);
	put_string(script, plot->x.label);
	fprintf(script, "\nset multiplot layout 1,%zu title ", panels);
	put_string(script, plot->title);
	fputc('\n', script);
	for (size_t i = 0; i < panels; i++)
		put_panel(script, lines, &plot->x, &plot->y[i]);
	fputs("unset multiplot\n", script);
	json_decref(lines);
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
