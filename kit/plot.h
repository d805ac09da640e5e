/* plot.h - A report as an SVG line plot, drawn by gnuplot. */
#ifndef KIT_PLOT_H
#define KIT_PLOT_H

#include "kit/options.h"

struct plot_axis {
	const char *field, *label;
	bool logarithmic;
	bool large; /* Marks 1500000 as 1.5M. */
};

struct plot {
	const char *title;
	struct plot_axis x;
	/* A panel for each that has a field, side by side. */
	struct plot_axis y[2];
	/* Rows that agree in these fields make one line, named by those that vary. */
	const char *line_fields[OPTIONS_MAX];
};

/* Parses --plot. A usage error if it names a file that holds anything but a plot. */
void plot_parse_path(struct arg arg, void *path);

/*
 * Writes the file @path, or says why not and returns false. Print the report
 * first, so that a failure here loses no result.
 */
bool plot_write(const report *rows, const struct plot *plot, const char *path);

#endif
