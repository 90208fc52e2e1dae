/* The viewport's debug views: depth, mask, false color, wipe and difference. The first three return
 * linearized display values. */

/* Near is white, the focus distance mid-gray, the background black. */
vec4 show_depth(float depth, float middle)
{
  float ratio = max(depth, 0.0) / max(middle, 1e-3);
  return vec4(srgb_to_linear(vec3(1.0 / (1.0 + ratio * ratio))), 1.0);
}

vec4 show_mask(float weight) { return vec4(srgb_to_linear(vec3(weight)), 1.0); }

/* Bands by stops from 18 % gray. */
vec4 show_false_color(vec3 color)
{
  float stops = log2(max(luma(color), 1e-8) / 0.18);
  vec3 band = stops < -7.0 ? vec3(0.3, 0.0, 0.5) :
              stops < -4.0 ? vec3(0.0, 0.1, 0.9) :
              stops < -2.0 ? vec3(0.0, 0.6, 0.8) :
              stops < -0.5 ? vec3(0.3) :
              stops < 0.5  ? vec3(0.2, 0.8, 0.2) :
              stops < 2.0  ? vec3(0.7) :
              stops < 4.0  ? vec3(1.0, 0.9, 0.1) :
              stops < 6.0  ? vec3(1.0, 0.5, 0.0) :
                             vec3(1.0, 0.0, 0.0);
  return vec4(srgb_to_linear(band), 1.0);
}

vec4 wipe(vec2 pixel, vec4 before, vec4 after, float position)
{
  float line = floor(position * buffer_size().x);
  return floor(pixel.x) == line ? vec4(1.0) : (pixel.x < line ? before : after);
}

/* How far apart two pictures are, in sRGB values. */
float change_of(vec4 before, vec4 after)
{
  return max(max3(abs(linear_to_srgb(after.rgb) - linear_to_srgb(before.rgb))), abs(after.a - before.a));
}

/* The largest value in a block of 8×8. */
float change_peak(vec2 pixel, sampler2D source, vec2 source_size)
{
  float peak = 0.0;
  for (int i = 0; i < 64; i++) {
    ivec2 at = min(8 * ivec2(pixel) + ivec2(i % 8, i / 8), ivec2(source_size) - 1);
    peak = max(peak, texelFetch(source, at, 0).r);
  }
  return peak;
}
