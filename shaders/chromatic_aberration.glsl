/* Lateral chromatic aberration: taps along the radius stand for wavelengths, each with its own
 * magnification.
 *
 * The spectrum runs from -2 to 2. Blue, green and red respond to it as tents around -1, 0 and 1,
 * each with `steps` taps on a side. One step is a plain RGB split. */

vec4 chromatic_aberration(
    vec2 uv, vec2 texel, sampler2D source, float amount, float falloff, vec2 center,
    const int steps)
{
  vec2 outward = (frame_uv(uv) - center) * frame_extent() / (0.5 * length(frame_extent()));
  vec2 shift = amount * outward * pow(clamp(length(outward), 1e-6, 4.0), falloff - 1.0) * to_pixels(texel);
  vec3 light = vec3(0.0), cover = vec3(0.0);
  for (int i = 1 - 2 * steps; i < 2 * steps; i++) {
    float hue = float(i) / float(steps);
    vec3 response = max(1.0 - abs(hue - vec3(1.0, 0.0, -1.0)), 0.0);
    vec4 color = tap(source, uv - hue * shift);
    light += response * color.rgb;
    cover += response * color.a;
  }
  return vec4(light, max3(cover)) / float(steps);
}
