/* The expm1 of Microsoft's C runtime and that of MinGW-w64 both err by more than 1.5 ulp. */
#include <math.h>

double expm1(double x) { return (double)expm1l(x); }
float expm1f(float x) { return (float)expm1l(x); }
