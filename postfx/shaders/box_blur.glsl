/* Places along `axis` are in texels, counted from the picture's edge: texel x spans x to x + 1. */

vec4 box_blur_tap(sampler2D source, vec2 source_texel, vec2 pixel, vec2 axis, float place)
{
  return tap(source, (pixel * axis.yx + place * axis) * source_texel);
}

/* The sum over a stretch that touches at most 2 × `pairs` texels. */
vec4 box_blur_sum(
    sampler2D source, vec2 source_texel, vec2 pixel, vec2 axis, float start, float end, int pairs)
{
  vec4 sum = vec4(0.0);
  for (int i = 0; i < pairs; i++) {
    vec2 edges = floor(start) + vec2(float(2 * i), float(2 * i + 1));
    vec2 covered = max(min(edges + 1.0, end) - max(edges, start), 0.0);
    float weight = covered.x + covered.y;
    float place = edges.x + 0.5 + covered.y / max(weight, 1e-9);
    sum += weight * box_blur_tap(source, source_texel, pixel, axis, place);
  }
  return sum;
}

vec4 box_blur(
    vec2 pixel, sampler2D source, vec2 source_texel, vec2 axis, vec2 window, int pairs)
{
  vec2 ends = floor(dot(pixel, axis)) + window;
  return box_blur_sum(source, source_texel, pixel, axis, ends.x, ends.y, pairs) / (ends.y - ends.x);
}

vec4 box_blur_blocks(vec2 pixel, sampler2D source, vec2 source_texel, vec2 axis, float phase)
{
  float start = 4.0 * floor(dot(pixel, axis)) + phase;
  return 0.5 * (box_blur_tap(source, source_texel, pixel, axis, start + 1.0) +
                box_blur_tap(source, source_texel, pixel, axis, start + 3.0));
}

/* `marks`: where the core starts, where its whole blocks end, and where it ends. */
vec4 box_blur_core(
    vec2 pixel, vec4 whole, sampler2D source, vec2 source_texel, vec2 axis, vec3 marks)
{
  vec3 at = 4.0 * floor(dot(pixel, axis)) + marks;
  vec4 rest = box_blur_sum(source, source_texel, pixel, axis, at.y, at.z, 2);
  return (whole * (at.y - at.x) + rest) / (at.z - at.x);
}

/* `marks`: where the window starts, where its core starts and ends, and where it ends. */
vec4 box_blur_ends(
    vec2 pixel, sampler2D core, sampler2D source, vec2 source_texel, vec2 axis, vec4 marks)
{
  float x = floor(dot(pixel, axis)), block = floor(x / 4.0);
  vec4 at = marks + vec4(x, 4.0 * block, 4.0 * block, x);
  vec4 sum = texelFetch(core, ivec2(pixel * axis.yx + block * axis), 0) * (at.z - at.y);
  sum += box_blur_sum(source, source_texel, pixel, axis, at.x, at.y, 2);
  sum += box_blur_sum(source, source_texel, pixel, axis, at.z, at.w, 2);
  return sum / (at.w - at.x);
}
