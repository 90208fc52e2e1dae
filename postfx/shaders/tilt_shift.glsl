/* The blur circle's radius in pixels. `factor` is how many pixels wide this image's texels are. */
float tilt_shift_circle(
    vec2 pixel, float factor, float radius, vec2 center, float angle, float width, float falloff)
{
  vec2 offset = frame_pixel(pixel * factor / buffer_size()) - center * frame_size();
  float away = abs(dot(offset, vec2(-sin(angle), cos(angle)))) / frame_size().y;
  return radius * smoothstep(0.0, falloff, away - 0.5 * width);
}

/* The way down and up again blurs as a disc does whose squared radius is this. */
float tilt_shift_softness(float factor) { return 1.5 * factor * factor; }

/* Opposite pairs of taps on a spiral that covers a disc evenly. */
vec4 tilt_shift_disc(
    vec2 uv, vec2 texel, float circle, sampler2D source, float factor, float share, const int pairs)
{
  vec2 reach = share * sqrt(max(circle * circle - tilt_shift_softness(factor), 0.0)) / factor * texel;
  vec4 sum = vec4(0.0);
  for (int i = 0; i < pairs; i++) {
    /* The golden section of a half turn, since each pair covers both halves. */
    float turn = float(i) * PI * 0.381966;
    vec2 offset = reach * (sqrt((float(i) + 0.5) / float(pairs)) * vec2(cos(turn), sin(turn)));
    sum += tap(source, uv + offset) + tap(source, uv - offset);
  }
  return sum / float(2 * pairs);
}

vec4 tilt_shift(vec4 color, vec4 blurred, float circle, float factor)
{
  return blend(color, blurred, circle * circle / tilt_shift_softness(factor));
}

vec4 tilt_shift_focus(vec4 color, float circle)
{
  float sharp = 1.0 - smoothstep(0.0, 2.0 * frame_scale(), circle);
  return mix(color, vec4(0.05, 0.6, 0.15, 1.0), 0.4 * sharp);
}
