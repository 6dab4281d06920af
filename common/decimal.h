/* Doubles as decimal text, fast enough for lists of millions. */
#ifndef COMMON_DECIMAL_H
#define COMMON_DECIMAL_H

#define NUMBER_ROOM 32

/* Writes what "%.15g" does, or "%.16g" or "%.17g" if that is needed to read back the same double.
 * It may use all of NUMBER_ROOM bytes, and returns the end of the text, which has no terminator. */
char *put_number(char *text, double number);

#endif
