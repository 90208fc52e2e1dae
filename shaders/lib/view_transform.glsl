/* Blender's view transform, from scene light to the display's light: Standard as an equation, and
 * any other as a baked 3D LUT. Also gives added light its alpha, for files with straight alpha. */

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

/* The light that effects have added to a pixel which is not opaque. `add_light` has left its
 * strength in alpha. Later grading is shared between it and the frame's own light. */
vec3 added_light(vec4 color, vec4 source)
{
  float strength = max(color.a - max(source.a, 0.0), 0.0) / max(1.0 - color.a, 1e-9);
  float own = max(max3(source.rgb), 0.0);
  if (color.a <= 0.0 || own <= 0.0) {
    return color.rgb;
  }
  return color.rgb * max(strength / (strength + own), 1.0 - max(source.a, 0.0) / color.a);
}

/* As opaque colors: the part of the pixel that the frame left transparent, and the rest. */
vec4 light_outside(vec4 color, vec4 source) { return vec4(added_light(color, source), 1.0); }

vec4 light_inside(vec4 color, vec4 source)
{
  vec3 added = added_light(color, source);
  float solid = clamp(min(color.a, source.a), 0.0, 1.0);
  return vec4(solid >= 1.0 ? straight(color) : added + (color.rgb - added) / max(solid, 1e-9), 1.0);
}

/* Gives the added light the alpha with which it shows in full over black. */
vec4 cover_light(vec4 color, vec4 source, vec4 inside, vec4 outside)
{
  float solid = clamp(min(color.a, source.a), 0.0, 1.0);
  vec3 glow = linear_to_srgb(outside.rgb) * (1.0 - solid);
  float alpha = max(color.a, min(solid + max3(glow), 1.0));
  vec3 over_black = linear_to_srgb(inside.rgb) * solid + glow;
  return alpha > 0.0 ? vec4(srgb_to_linear(over_black / alpha) * alpha, alpha) : vec4(0.0);
}
