/* Sobel edge detection on luma. */

/* It is clamped before it is interpolated, so that a highlight's edge moves smoothly, and
 * premultiplied, so that a silhouette on transparent film is smooth too. */
float edge_detect_luma(vec4 picture) { return clamp(luma(picture.rgb), 0.0, 1.0); }

float edge_detect_step(sampler2D lumas, vec2 uv, vec2 offset)
{
  return tap(lumas, uv + offset).r - tap(lumas, uv - offset).r;
}

/* |d/dx| + |d/dy|, by Sobel's kernel. */
float edge_detect_slope(sampler2D lumas, vec2 uv, vec2 apart)
{
  float rising = edge_detect_step(lumas, uv, apart);
  float falling = edge_detect_step(lumas, uv, vec2(apart.x, -apart.y));
  float across = edge_detect_step(lumas, uv, vec2(apart.x, 0.0));
  float up = edge_detect_step(lumas, uv, vec2(0.0, apart.y));
  return abs(2.0 * across + rising + falling) + abs(2.0 * up + rising - falling);
}

vec3 edge_detect(vec3 picture, vec2 uv, vec2 texel, sampler2D lumas, vec3 color, vec3 background,
                 float edge_only, float width, float strength)
{
  float slope = edge_detect_slope(lumas, uv, width * to_pixels(texel));
  return mix(mix(picture, background, edge_only), color, min(strength * slope, 1.0));
}
