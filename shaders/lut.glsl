/* Look-up tables: 3D with tetrahedral interpolation, 1D for each channel, and the log encodings
 * that they may expect. */

#include "lib/lut_1d.glsl"
#include "lib/lut_3d.glsl"

vec3 lut_cube(vec3 color, sampler3D table, float size, vec3 low, vec3 scale)
{
  return lut_3d_lookup(table, size, (color - low) * scale);
}

vec3 lut_curves(vec3 color, sampler2D table, float size, vec3 low, vec3 scale)
{
  return lut_1d_lookup(table, size, clamp((color - low) * scale, 0.0, size - 1.0));
}

vec3 lut_clip(vec3 color)
{
  return clamp(color, 0.0, 1.0);
}

vec3 lut_weakened(vec3 before, vec3 after, float strength)
{
  return lut_clip(strength < 1.0 ? mix(before, after, strength) : after);
}

/* A log curve: `arc` is its (gain, shift, offset), and `toe` its (slope, black, cut). */

vec3 lut_to_log(vec3 color, mat3 primaries, vec3 arc, vec3 toe)
{
  color = primaries * color;
  vec3 curve = arc.x * log2(max(color, toe.z) + arc.y) + arc.z;
  return mix(toe.x * color + toe.y, curve, greaterThan(color, vec3(toe.z)));
}

vec3 lut_from_log(vec3 color, mat3 primaries, vec3 arc, vec3 toe)
{
  vec3 line = (color - toe.y) / toe.x;
  vec3 curve = exp2(min((color - arc.z) / arc.x, 100.0)) - arc.y;
  return primaries * mix(line, curve, greaterThan(line, vec3(toe.z)));
}
