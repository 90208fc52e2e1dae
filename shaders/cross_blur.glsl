/* A one-pass blur of 13 taps in a cross, whose weights fall off by a factor of 0.32. */

vec4 cross_blur(vec2 uv, vec2 texel, sampler2D source, float spacing, float base)
{
  vec4 center = tap(source, uv);
  vec4 change = vec4(0.0);
  float weight = 1.0;
  for (int k = 1; k <= 3; k++) {
    vec2 offset = float(k) * spacing * to_pixels(texel);
    vec2 x = vec2(offset.x, 0.0), y = vec2(0.0, offset.y);
    weight *= 0.32;
    change += weight * (tap(source, uv + x) + tap(source, uv - x) + tap(source, uv + y) +
                        tap(source, uv - y) - 4.0 * center);
  }
  /* The center's weight can be negative, so the result can overshoot. */
  vec4 result = max(center + change / base, 0.0);
  return vec4(result.rgb, min(result.a, 1.0));
}
