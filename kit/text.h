/* text.h - A file's name may be any bytes; these make text of it, for the caller to free. */
#ifndef KIT_TEXT_H
#define KIT_TEXT_H

/* UTF-8, with U+FFFD for each byte that was not. */
char *text_valid(const char *bytes);

/* The same, with '?' for each character that a terminal would obey or XML would refuse. */
char *text_printable(const char *bytes);

#endif
