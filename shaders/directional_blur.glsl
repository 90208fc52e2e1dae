/* One pass of a box blur along a line. Passes with ever wider spacing multiply their taps. */

vec4 directional_blur(
    vec2 uv, vec2 texel, sampler2D source, vec2 path, const int taps, float spacing)
{
  vec2 stride = spacing * path * texel;
  vec4 sum = vec4(0.0);
  for (int i = 0; i < taps; i++) {
    sum += tap(source, uv + (float(i) - 0.5 * float(taps - 1)) * stride);
  }
  return sum / float(taps);
}
