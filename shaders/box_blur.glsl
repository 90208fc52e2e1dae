/* A separable, exact box blur in O(sqrt(radius)) taps: a long window is whole blocks, and two ends.
 *
 * Positions along `axis` count from the image's edge: texel x spans x to x + 1. */

/* The sum from `span.x` to `span.y` on the row or column of `pixel`, by taps that read two texels. */
vec4 box_blur_sum(sampler2D source, vec2 source_texel, vec2 pixel, vec2 axis, vec2 span)
{
  vec2 origin = (pixel * axis.yx + 0.5 * axis) * source_texel;
  vec4 sum = vec4(0.0);
  for (float at = floor(span.x); at < span.y; at += 2.0) {
    float far = clamp(span.y - at - 1.0, 0.0, 1.0);
    float both = min(at + 2.0, span.y) - max(at, span.x);
    sum += both * tap(source, origin + (at + far / max(both, 1e-9)) * (axis * source_texel));
  }
  return sum;
}

vec2 box_blur_window(vec2 pixel, vec2 axis, float reach)
{
  return dot(floor(pixel), axis) + vec2(-reach, reach + 1.0);
}

/* @taps reach + 2 */
vec4 box_blur_short(vec2 pixel, vec2 texel, sampler2D source, vec2 axis, float reach)
{
  vec2 window = box_blur_window(pixel, axis, reach);
  return box_blur_sum(source, texel, pixel, axis, window) / (window.y - window.x);
}

/* Each block's mean. The first and the last lie wholly outside, so clamping them equals clamping
 * the picture. */
/* @taps 0.5 * block */
vec4 box_blur_blocks(vec2 pixel, sampler2D source, vec2 source_texel, vec2 axis, float block)
{
  vec2 span = (dot(floor(pixel), axis) + vec2(-1.0, 0.0)) * block;
  return box_blur_sum(source, source_texel, pixel, axis, span) / block;
}

/* @taps 3 * block + 3 */
vec4 box_blur_long(vec2 pixel, vec2 texel, sampler2D source, sampler2D blocks, vec2 blocks_texel, vec2 axis,
                   float reach, float block)
{
  vec2 window = box_blur_window(pixel, axis, reach);
  vec2 whole = vec2(ceil(window.x / block), floor(window.y / block));
  vec4 sum = block * box_blur_sum(blocks, blocks_texel, pixel, axis, whole + 1.0) +
             box_blur_sum(source, texel, pixel, axis, vec2(window.x, whole.x * block)) +
             box_blur_sum(source, texel, pixel, axis, vec2(whole.y * block, window.y));
  return sum / (window.y - window.x);
}
