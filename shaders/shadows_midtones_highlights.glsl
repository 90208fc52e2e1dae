/* Three-way color correction: a gain for each of three ranges of luminance, blended by smoothstep. */

vec3 shadows_midtones_highlights(vec3 color,
                                 vec3 shadows,
                                 vec3 midtones,
                                 vec3 highlights,
                                 float shadows_start,
                                 float shadows_end,
                                 float highlights_start,
                                 float highlights_end)
{
  vec2 start = vec2(shadows_start, highlights_start);
  vec2 end = max(vec2(shadows_end, highlights_end), start + 1e-4);
  vec2 above = smoothstep(start, end, linear_to_srgb(vec3(luma(color))).xx);
  return color * mix(mix(shadows, midtones, above.x), highlights, above.y);
}
