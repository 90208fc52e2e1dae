/* Three-way color correction: a gain for each of three ranges of luminance, blended by smoothstep.
 *
 * Past a knee the gain follows level / (tone + curve.x)^curve.y, until the blend catches up. The
 * first column of `knees` and `levels` is for darker tones, the others for brighter ones. */

vec3 shadows_midtones_highlights(vec3 color, vec3 shadows, vec3 midtones, vec3 highlights,
                                 vec2 starts, vec2 widths, mat3 knees, mat3 levels, vec2 curve)
{
  vec3 tone = linear_to_srgb(vec3(max(luma(color), 0.0)));
  vec2 above = smoothstep(vec2(0.0), widths, tone.xx - starts);
  vec3 gain = mix(mix(shadows, midtones, above.x), highlights, above.y);

  float falloff = pow(tone.x + curve.x, -curve.y);
  gain = mix(gain, min(gain, levels[0] * falloff), lessThan(tone, knees[0]));
  gain = mix(gain, max(gain, levels[1] * falloff), greaterThan(tone, knees[1]));
  gain = mix(gain, max(gain, levels[2] * falloff), greaterThan(tone, knees[2]));
  return color * gain;
}
