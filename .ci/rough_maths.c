// A maths library that is as wrong as one may be, to preload: a run that depends on the system's then changes its hash.
#include <math.h>

// Rounds the other way whenever that is off by less than `most` steps.
static float rough(double exact, double most) {
    float nearest = exact, other = nextafterf(nearest, exact > nearest ? INFINITY : -INFINITY);
    return fabs(other - exact) < most * fabs(other - nearest) ? other : nearest;
}

float acosf(float x) { return rough(acos(x), 1); }
float cosf(float x) { return rough(cos(x), 0.74); }
float sinf(float x) { return rough(sin(x), 0.74); }
float expf(float x) { return rough(exp(x), 1); }
float log2f(float x) { return rough(log2(x), 1); }
float powf(float x, float y) { return rough(pow(x, y), 1); }

void sincosf(float x, float *sine, float *cosine) {
    *sine = rough(sin(x), 0.74);
    *cosine = rough(cos(x), 0.74);
}
