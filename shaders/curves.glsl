/* RGB curves: a look-up in a 1D table that holds all four curves. */

#include "lib/lut_1d.glsl"

vec3 curves(vec3 color, sampler2D table, float steps, float count)
{
  return max(lut_1d_lookup(table, count, color * steps), 0.0);
}
