/* Look-up tables: 3D, 1D for each channel, the matrices between them, and the log encodings that
 * they may expect. */

#include "lib/lut_1d.glsl"
#include "lib/lut_3d.glsl"

vec3 lut_cube(vec3 color, sampler3D table, float size, vec3 low, vec3 scale)
{
  return lut_3d_lookup(table, size, (color - low) * scale);
}

/* Blends by hand, since a GPU's own filter has only 8 bits between two entries. */
vec3 lut_trilinear_cube(vec3 color, sampler3D table, float size, vec3 low, vec3 scale)
{
  vec3 position = clamp((color - low) * scale, 0.0, size - 1.0);
  vec3 corner = min(floor(position), size - 2.0);
  vec3 sum = vec3(0.0);
  for (int i = 0; i < 8; i++) {
    vec3 entry = corner + vec3(i & 1, (i >> 1) & 1, i >> 2);
    vec3 weight = 1.0 - abs(position - entry);
    sum += weight.x * weight.y * weight.z * texelFetch(table, ivec3(entry), 0).rgb;
  }
  return sum;
}

vec3 lut_curves(vec3 color, sampler2D table, float size, vec3 low, vec3 scale)
{
  return lut_1d_lookup(table, size, clamp((color - low) * scale, 0.0, size - 1.0));
}

/* The table has an entry for each 16-bit float: 31743 on either side of 0, with 1024 to a stop, and
 * evenly spaced below 2^-13. */
vec3 lut_half_curves(vec3 color, sampler2D table)
{
  vec3 magnitude = min(abs(color), 65504.0);
  vec3 stop = floor(log2(max(magnitude, 1e-4)));
  vec3 steps = 1024.0 * (stop + 14.0 + magnitude * exp2(-stop));
  return lut_1d_lookup(table, 63487.0, 31743.0 + sign(color) * steps);
}

vec3 lut_matrix(vec3 color, mat3 matrix, vec3 offset, float low, float high)
{
  return clamp(matrix * color + offset, low, high);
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
