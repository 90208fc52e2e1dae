/* Sobel's kernel is separable. The first pass smooths and differences luma along each row. */

/* Premultiplied, so that an outline against a transparent background is as smooth as any other. */
float edge_detect_luma(sampler2D source, int width, ivec2 at)
{
  return clamp(luma(texelFetch(source, ivec2(clamp(at.x, 0, width - 1), at.y), 0).rgb), 0.0, 1.0);
}

/* Luma is limited before it is interpolated, so a highlight's edge moves smoothly. */
vec2 edge_detect_rows(
    vec2 pixel, sampler2D source, ivec2 source_size, float width, const bool is_whole)
{
  ivec2 at = ivec2(pixel), near = ivec2(int(width), 0), far = near + ivec2(1, 0);
  float left = edge_detect_luma(source, source_size.x, at - near);
  float right = edge_detect_luma(source, source_size.x, at + near);
  if (!is_whole) {
    left = mix(left, edge_detect_luma(source, source_size.x, at - far), fract(width));
    right = mix(right, edge_detect_luma(source, source_size.x, at + far), fract(width));
  }
  return vec2(right - left, left + 2.0 * edge_detect_luma(source, source_size.x, at) + right);
}

vec2 edge_detect_row(sampler2D rows, vec2 rows_size, vec2 position, bool is_whole)
{
  if (is_whole) {
    return texelFetch(rows, ivec2(clamp(position, vec2(0.5), rows_size - 0.5)), 0).xy;
  }
  return tap(rows, position / rows_size).xy;
}

vec2 edge_detect_gradient(
    vec2 pixel, vec2 row, sampler2D rows, vec2 rows_size, float width, const bool is_whole)
{
  vec2 below = edge_detect_row(rows, rows_size, pixel - vec2(0.0, width), is_whole);
  vec2 above = edge_detect_row(rows, rows_size, pixel + vec2(0.0, width), is_whole);
  return vec2(below.x + 2.0 * row.x + above.x, above.y - below.y);
}

vec3 edge_detect(
    vec3 picture, vec2 gradient, vec3 color, vec3 background, float edge_only, float strength)
{
  float edge = min(strength * (abs(gradient.x) + abs(gradient.y)), 1.0);
  return mix(mix(picture, background, edge_only), color, edge);
}
