/* Film emulation by characteristic curves: exposure gives the negative's density, and that the
 * print's. Crosstalk, inhibition between the layers, and grain act on the way. */

#include "lib/grain.glsl"

#define FILM_STOCK_GAMMA 0.6

/* The negative's density above its base, for an exposure of 1 at middle gray. Against the
 * exposure's logarithm it is a straight line, from a toe 5 stops under gray to a shoulder 8 over. */
vec3 film_stock_negative(vec3 exposure)
{
  return FILM_STOCK_GAMMA * 0.30103 * log2((1.0 + 32.0 * exposure) / (1.0 + exposure / 256.0));
}

/* The light that the print lets through, for the negative's density above that of middle gray. */
vec3 film_stock_print(vec3 density, vec3 slopes, float pivot, float densest)
{
  return exp2(-3.321928 * densest / (1.0 + exp(clamp(pivot + slopes * density, -30.0, 30.0))));
}

vec3 film_stock(vec3 color, vec2 uv, float gain, float saturation, float grain, float grain_size,
                bool animated, vec3 lights, vec3 slopes, float pivot, float densest)
{
  /* Each layer sees some of the others' colors, so a pure light too burns out to white. */
  vec3 exposure = clamp(color * gain, 0.0, 1e12) * mat3(0.91, 0.07, 0.02,
                                                        0.04, 0.83, 0.13,
                                                        0.02, 0.11, 0.87);
  exposure = mix(vec3(luma(exposure)), exposure, min(2.0 * saturation, 1.0));
  vec3 density = film_stock_negative(exposure), gray = film_stock_negative(vec3(1.0));

  /* Density counts grains, and a count varies by its root. The base has a little fog. */
  vec3 noise = grain_noise(frame_place(uv), grain_size, 0.3 * min(saturation, 1.0),
                           animated ? frame_number() : 0.0);
  vec3 clumps = grain * sqrt((density + 0.1) / (gray + 0.1)) * noise;
  /* A layer that develops releases what holds back its neighbors. */
  density = mix(vec3(luma(density)), density, 1.1 * saturation) + clumps;

  return film_stock_print(density - gray + lights, slopes, pivot, densest);
}

/* Raises the print of the exposure `white` to `wanted`, if it is darker. Midtones hardly move. */
vec3 film_stock_keep_white(
    vec3 color, float white, float wanted, float slope, float pivot, float densest)
{
  vec3 density = film_stock_negative(vec3(white)) - film_stock_negative(vec3(1.0));
  float printed = film_stock_print(density, vec3(slope), pivot, densest).g;
  vec3 below = min(color / printed, 1.0);
  vec3 above = max(color - printed, 0.0) / max(1.0 - printed, 1e-6);
  below *= below;
  return color + max(wanted - printed, 0.0) * (below * below - above);
}
