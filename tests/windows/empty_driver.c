/* A library that loads under any name, and has none of a driver's functions. */
int empty_driver;
