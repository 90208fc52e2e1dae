/* Simple bloom: light above a luminance threshold goes through the iterated blur, and is added. */

vec4 threshold_bloom_source(vec4 color, float threshold)
{
  return color * clamp(luma(color.rgb) - threshold, 0.0, 1.0);
}

vec4 threshold_bloom(vec4 color, vec4 glow, float intensity)
{
  return add_light(color, glow.rgb * intensity);
}
