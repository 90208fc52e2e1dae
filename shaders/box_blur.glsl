/* A separable, exact box blur in O(log radius) passes: four neighboring texels share the core of
 * their windows, which is a box blur of a quarter the size.
 *
 * Positions along `axis` count from the image's edge: texel x spans x to x + 1. */

/* `taps` holds (place, weight) for each of `count` taps. */
vec4 box_blur_taps(
    vec2 pixel, sampler2D source, vec2 source_texel, vec2 axis, float stride, mat4 taps,
    const int count)
{
  vec2 origin = (pixel * axis.yx + stride * floor(pixel) * axis) * source_texel;
  vec4 sum = vec4(0.0);
  for (int i = 0; i < count; i++) {
    vec2 entry = (i & 1) == 0 ? taps[i / 2].xy : taps[i / 2].zw;
    sum += entry.y * tap(source, origin + entry.x * axis * source_texel);
  }
  return sum;
}

vec4 box_blur_texel(sampler2D source, ivec2 source_size, ivec2 at)
{
  return texelFetch(source, clamp(at, ivec2(0), source_size - 1), 0);
}

/* A window's whole texels run from `whole.x` to `whole.y`. All but three are in its block's core;
 * those three lie before or after the core, by the texel's place in the block. */
vec4 box_blur_ends(
    vec2 pixel, sampler2D core, sampler2D source, ivec2 source_size, ivec2 axis, ivec2 whole,
    vec2 fractions, const bool has_fractions)
{
  ivec2 at = ivec2(pixel);
  int x = at.x * axis.x + at.y * axis.y;
  int core_length = whole.y - whole.x - 3;
  vec4 sum = float(core_length) * texelFetch(core, at * axis.yx + (x >> 2) * axis, 0);
  for (int i = 0; i < 3; i++) {
    int offset = whole.x + i + ((x & 3) + i < 3 ? 0 : core_length);
    sum += box_blur_texel(source, source_size, at + offset * axis);
  }
  if (has_fractions) {
    sum += fractions.x * box_blur_texel(source, source_size, at + (whole.x - 1) * axis) +
           fractions.y * box_blur_texel(source, source_size, at + whole.y * axis);
  }
  return sum / (float(whole.y - whole.x) + fractions.x + fractions.y);
}
