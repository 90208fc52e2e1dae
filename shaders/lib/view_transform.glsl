/* Blender's view transform, from scene light to the display's light: Standard as an equation, and
 * any other as a baked 3D LUT. */

#include "lib/display.glsl"
#include "lib/lut_3d.glsl"

vec3 view_finish(vec3 display, float gamma, const int signal)
{
  display = max(display, 0.0);
  return light_of(min(gamma == 1.0 ? display : pow(display, vec3(1.0 / gamma)), 1.0), signal);
}

/* `color` has the display's primaries. */
vec3 view_standard(vec3 color, float gain, float gamma, const int signal)
{
  if (gamma == 1.0 && signal != SIGNAL_HLG) {
    return clamp(color * gain, 0.0, signal == SIGNAL_PQ ? PQ_PEAK : 1.0);
  }
  return view_finish(signal_of(color * gain, signal), gamma, signal);
}

/* The table's axes are log2(1 + 1023 x) / 18: black at 0, 1 on a node, and 256 at the end. */
vec3 view_baked(vec3 color, sampler3D table, vec2 table_size, float gain, float gamma, const int signal)
{
  vec3 position = log2(1.0 + 1023.0 * max(color * gain, 0.0)) / 18.0;
  return view_finish(lut_3d_lookup(table, table_size.x, position * (table_size.x - 1.0)), gamma, signal);
}
