/* plot.h - A report as an SVG line plot, drawn by gnuplot. */
#ifndef KIT_PLOT_H
#define KIT_PLOT_H

#include "kit/options.h"

enum { PLOT_PANELS = 4 };

struct plot_axis {
	const char *field, *label;
	bool logarithmic; /* An x axis that has a 0 is not. */
	bool large;	  /* Marks 1500000 as 1.5M. */
	double unit;	  /* If not 0, values are divided by it. */
	/* For x: a mark at each value, written as in this column. Words need it. */
	const struct report_column *marked_as;
	const char *beside[2]; /* For y: more fields to draw in the same panel. */
};

struct plot {
	const char *title;
	/* Words are spaced evenly. A row without a value here is drawn at every value. */
	struct plot_axis x;
	/* A panel for each that some row has a value for, two abreast. */
	struct plot_axis y[PLOT_PANELS];
	/* Rows that agree in these fields make one line, named by those that vary. */
	const char *line_fields[OPTIONS_MAX];
};

bool plot_has_numbers(const report *rows, const char *field);

/* Parses --plot. A usage error if it names a file that holds anything but a plot. */
void plot_parse_path(struct arg arg, void *path);

/*
 * Writes the file @path, or says why not and returns false. Print the report
 * first, so that a failure here loses no result.
 */
bool plot_write(const report *rows, const struct plot *plot, const char *path);

#endif
