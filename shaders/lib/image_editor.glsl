/* Draws a finished frame over Blender's own, in the Image Editor and in the sequencer's preview. */

#include "lib/display.glsl"

/* `picture` holds premultiplied display values. `place` is its corner and size in the region. */
vec4 image_editor_cover(vec2 pixel, sampler2D picture, vec4 place, vec3 light_cell, vec3 dark_cell,
                        float cell_size, const int signal, const bool is_emulated, mat3 to_screen)
{
  ivec2 size = textureSize(picture, 0);
  ivec2 at = clamp(ivec2((pixel - place.xy) / place.zw * vec2(size)), ivec2(0), size - 1);
  vec4 color = texelFetch(picture, at, 0);
  if (is_emulated) {
    vec3 light = on_screen(light_of(straight(color), signal), signal, true, to_screen);
    color = with_alpha_of(linear_to_srgb(light), color);
  }
  ivec2 cell = ivec2(pixel / cell_size);
  vec3 behind = (cell.x & 1) == (cell.y & 1) ? light_cell : dark_cell;
  /* Blender shows the overlay buffer with a gamma of 2.2. */
  return vec4(pow(max(color.rgb + behind * (1.0 - color.a), 1e-9), vec3(2.2)), 1.0);
}

/* The same for the sequencer's preview: over black, and smooth, since its picture may be small.
 * `lines` is a copy of the overlay buffer, from `origin` on. Where Blender's own picture is opaque it
 * holds nothing but safe areas, outlines and the like; elsewhere also a backdrop. */
vec4 sequencer_cover(vec2 pixel, sampler2D picture, vec4 place, sampler2D lines, vec2 origin,
                     const bool keeps_lines)
{
  ivec2 last = textureSize(picture, 0) - 1;
  vec2 at = clamp((pixel - place.xy) / place.zw * vec2(last + 1) - 0.5, vec2(0.0), vec2(last));
  ivec2 low = ivec2(at);
  ivec2 high = min(low + 1, last);
  vec2 share = at - vec2(low);
  vec4 below = mix(texelFetch(picture, low, 0), texelFetch(picture, ivec2(high.x, low.y), 0), share.x);
  vec4 above = mix(texelFetch(picture, ivec2(low.x, high.y), 0), texelFetch(picture, high, 0), share.x);
  vec4 color = mix(below, above, share.y);
  bool has_lines = keeps_lines && color.a > 0.999;
  vec4 front = has_lines ? texelFetch(lines, ivec2(pixel - origin), 0) : vec4(0.0);
  vec3 shown = pow(max(color.rgb, 1e-9), vec3(2.2));
  return vec4(shown * (1.0 - front.a) + srgb_to_linear(front.rgb), 1.0);
}
