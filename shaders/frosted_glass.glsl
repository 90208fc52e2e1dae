/* Frosted glass: blends a blurred, tinted copy over the image, within a rounded rectangle that is
 * drawn from its signed distance. */

#include "lib/masks.glsl"

float frosted_glass_panel(vec2 uv, vec2 center, vec2 size, float corner_radius, float feather)
{
  vec2 reach = 0.5 * size * frame_extent();
  float radius = min(corner_radius, min(reach.x, reach.y));
  vec2 beyond = abs(shape_position(uv, center, 0.0)) - reach + radius;
  float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - radius;
  /* A panel that is animated shut leaves no line behind. */
  return shape_coverage(outside, feather) * min(2.0 * min(reach.x, reach.y), 1.0);
}

vec4 frosted_glass(vec4 color, vec4 blurred, vec3 tint, float fade, float cover)
{
  return blend(color, blurred * vec4(tint, 1.0), fade * cover);
}
