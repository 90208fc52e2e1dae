/* One pass of a zoom and spin blur. Taps lie on a logarithmic spiral around the center, so passes
 * with ever wider spacing compose into an even blur. */

/* The complex number e^(x + i y), which scales by e^x and turns by y. */
vec2 radial_blur_factor(vec2 power) { return exp(power.x) * vec2(cos(power.y), sin(power.y)); }

vec4 radial_blur(
    vec2 uv, vec2 texel, sampler2D source, float zoom, float spin, vec2 center, float clear_radius,
    const int taps, float spacing)
{
  texel = to_pixels(texel);
  vec2 pivot = buffer_uv(center);
  vec2 offset = (uv - pivot) / texel;
  float outside = max(1.0 - clear_radius * frame_size().y / max(length(offset), 1e-6), 0.0);
  vec2 power = outside * spacing * vec2(zoom, spin);
  vec2 first = radial_blur_factor(-0.5 * float(taps - 1) * power), next = radial_blur_factor(power);

  offset = mat2(first.x, first.y, -first.y, first.x) * offset;
  vec4 sum = vec4(0.0);
  for (int i = 0; i < taps; i++) {
    sum += tap(source, pivot + offset * texel);
    offset = mat2(next.x, next.y, -next.y, next.x) * offset;
  }
  return sum / float(taps);
}
