/* Tilt-shift: the circle of confusion grows with the distance from a line on the screen, and a
 * cascade of disc-shaped gathers blurs by it at a reduced size. */

/* The circle of confusion's radius in pixels. `factor` is a texel's width in pixels. */
float tilt_shift_coc(
    vec2 pixel, float factor, float radius, vec2 center, float angle, float width, float falloff)
{
  vec2 offset = frame_place(pixel * factor / buffer_size()) - center * frame_extent();
  float away = abs(dot(offset, vec2(-sin(angle), cos(angle)))) / frame_size().y;
  return radius * smoothstep(0.0, falloff, away - 0.5 * width);
}

/* Downsampling and upsampling blur as much as a disc of this squared radius. */
float tilt_shift_softness(float factor) { return 1.5 * factor * factor; }

/* Ring k has 8 k taps, so that every tap stands for the same area of the disc. */
vec4 tilt_shift_disc(
    vec2 uv, vec2 texel, float coc, sampler2D source, float factor, float share, const int rings)
{
  float rest = sqrt(max(coc * coc - tilt_shift_softness(factor), 0.0));
  vec2 spacing = share * rest / factor / (float(rings) + 0.5) * to_pixels(texel);
  vec4 sum = tap(source, uv);
  for (int ring = 1; ring <= rings; ring++) {
    for (int i = 0; i < 4 * ring; i++) {
      float turn = PI * (float(i) + 0.5) / float(4 * ring);
      vec2 offset = spacing * (float(ring) * vec2(cos(turn), sin(turn)));
      sum += tap(source, uv + offset) + tap(source, uv - offset);
    }
  }
  return sum / float((2 * rings + 1) * (2 * rings + 1));
}

vec4 tilt_shift(vec4 color, vec4 blurred, float coc, float factor)
{
  return blend(color, blurred, coc * coc / tilt_shift_softness(factor));
}

vec4 tilt_shift_focus(vec4 color, float coc)
{
  float sharp = 1.0 - smoothstep(0.0, 2.0 * frame_scale(), coc);
  return mix(color, vec4(0.05, 0.6, 0.15, 1.0), 0.4 * sharp);
}
