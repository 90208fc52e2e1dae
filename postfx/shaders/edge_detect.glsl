/* Times alpha, so that an outline against a transparent background is as smooth as any other. */
float edge_detect_luma(vec4 color) { return clamp(luma(color.rgb), 0.0, 1.0); }

/* Sobel's differences along the two diagonals: Gx is their sum, and Gy their difference. */
vec2 edge_detect_corners(vec2 uv, vec2 offset, sampler2D lumas)
{
  vec2 across = vec2(offset.x, -offset.y);
  float rising = tap(lumas, uv + offset).x - tap(lumas, uv - offset).x;
  float falling = tap(lumas, uv + across).x - tap(lumas, uv - across).x;
  return vec2(rising + falling, rising - falling);
}

vec2 edge_detect_wide(vec2 uv, vec2 texel, sampler2D lumas, float width)
{
  vec2 x = vec2(width * texel.x, 0.0), y = vec2(0.0, width * texel.y);
  vec2 sides = vec2(tap(lumas, uv + x).x - tap(lumas, uv - x).x,
                    tap(lumas, uv + y).x - tap(lumas, uv - y).x);
  return edge_detect_corners(uv, x + y, lumas) + 2.0 * sides;
}

/* Up to a width of one pixel, four bilinear taps at half the distance weigh the same texels. */
vec2 edge_detect_narrow(vec2 uv, vec2 texel, sampler2D lumas, float width)
{
  return 4.0 * edge_detect_corners(uv, 0.5 * width * texel, lumas);
}

vec3 edge_detect(
    vec3 picture, vec2 gradient, vec3 color, vec3 background, float edge_only, float strength)
{
  float edge = min(strength * (abs(gradient.x) + abs(gradient.y)), 1.0);
  return mix(mix(picture, background, edge_only), color, edge);
}
