/* Radial lens distortion: the first term of the Brown-Conrady model, sampled with Catmull-Rom. */

#include "lib/resample.glsl"

/* The pixel at radius r, 1 at the corners, shows the picture at r (1 + amount r²) / zoom. */
vec4 lens_distortion(vec2 uv, sampler2D source, vec2 source_texel, float amount, float zoom)
{
  vec2 reach = 0.5 * frame_extent();
  vec2 offset = frame_place(uv) - reach;
  vec2 seen = offset * (1.0 + amount * dot(offset, offset) / dot(reach, reach)) / zoom;
  vec2 position = buffer_uv(0.5 + seen / frame_extent()) / source_texel;
  vec4 color = tap_sharp(source, source_texel, position);
  /* What a viewport shows outside the camera frame is not blacked out. */
  vec2 inside = clamp(max(reach, abs(offset) + 0.5) - abs(seen) + 1.0, 0.0, 1.0);
  return vec4(color.rgb * inside.x * inside.y, color.a);
}
