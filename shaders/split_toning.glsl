/* Split toning: a soft-light blend, c + 2 t c (1 - c), where t is the tone less its own luma. */

vec3 split_toning(vec3 color, vec3 shadows, vec3 highlights, float balance)
{
  vec3 limited = clamp(color, 0.0, 1.0);
  vec3 tone = mix(shadows, highlights, smoothstep(0.1, 0.8, luma(limited) + 0.8 * balance));
  return color + 2.0 * clamp(tone - luma(tone), -0.5, 0.5) * limited * (1.0 - limited);
}
