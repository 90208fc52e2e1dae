/* Sobel edge detection on luma.
 *
 * The image is cut into four bands, `band` rows high, and each band's luma gets a channel, so one
 * fetch serves four pixels. */

/* Packs the bands' luma, with `margin` more rows at each end. It is clamped before it is
 * interpolated, so that a highlight's edge moves smoothly, and premultiplied, so that a silhouette
 * on transparent film is smooth too. */
vec4 edge_detect_lumas(vec2 pixel, sampler2D source, ivec2 source_size, int band, int margin)
{
  ivec2 at = ivec2(pixel);
  ivec4 rows = clamp(at.y - margin + band * ivec4(0, 1, 2, 3), 0, source_size.y - 1);
  vec4 lumas;
  for (int i = 0; i < 4; i++) {
    lumas[i] = luma(texelFetch(source, ivec2(at.x, rows[i]), 0).rgb);
  }
  return clamp(lumas, 0.0, 1.0);
}

vec4 edge_detect_tap(sampler2D lumas, vec2 size, float x, float y, bool is_whole)
{
  return is_whole ? texelFetch(lumas, ivec2(x, y), 0) : tap(lumas, vec2(x, y) / size);
}

/* |d/dx| + |d/dy|, by Sobel's kernel. */
vec4 edge_detect_slopes(
    vec2 pixel, sampler2D lumas, vec2 lumas_size, float margin, float width, const bool is_whole)
{
  vec2 at = pixel + vec2(0.0, margin);
  vec2 apart = to_pixels(vec2(width));
  vec2 low = max(at - apart, 0.5), high = min(at + apart, lumas_size - 0.5);
  vec4 rising = edge_detect_tap(lumas, lumas_size, high.x, high.y, is_whole) -
                edge_detect_tap(lumas, lumas_size, low.x, low.y, is_whole);
  vec4 falling = edge_detect_tap(lumas, lumas_size, high.x, low.y, is_whole) -
                 edge_detect_tap(lumas, lumas_size, low.x, high.y, is_whole);
  vec4 across = edge_detect_tap(lumas, lumas_size, high.x, at.y, is_whole) -
                edge_detect_tap(lumas, lumas_size, low.x, at.y, is_whole);
  vec4 up = edge_detect_tap(lumas, lumas_size, at.x, high.y, is_whole) -
            edge_detect_tap(lumas, lumas_size, at.x, low.y, is_whole);
  return abs(2.0 * across + rising + falling) + abs(2.0 * up + rising - falling);
}

vec3 edge_detect(vec3 picture, vec2 pixel, sampler2D slopes, float band, vec3 color, vec3 background,
                 float edge_only, float strength)
{
  float index = floor(pixel.y / band);
  vec4 four = texelFetch(slopes, ivec2(pixel.x, pixel.y - index * band), 0);
  float slope = index < 2.0 ? (index < 1.0 ? four.x : four.y) : (index < 3.0 ? four.z : four.w);
  return mix(mix(picture, background, edge_only), color, min(strength * slope, 1.0));
}
