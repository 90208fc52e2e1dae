/* Eye adaptation: a parallel reduction finds the weighted mean of log2 luminance, and the exposure
 * approaches its target exponentially.
 *
 * A sum holds the weighted log2 luminance (for Godot's metering, the brightest channel) and the
 * weight. */

#define METER_BLOCK 8

float meter_weight(vec2 uv, int metering)
{
  vec2 offset = frame_uv(uv) - 0.5;
  vec2 round_offset = offset * vec2(frame_aspect(), 1.0);
  /* A viewport sees past the camera frame. A final frame does not, and they must agree. */
  float inside = float(all(lessThanEqual(abs(offset), vec2(0.5))));
  if (metering == AUTO_EXPOSURE_METERING_SPOT) {
    return inside * exp(-100.0 * dot(round_offset, round_offset));
  }
  return inside * (metering == AUTO_EXPOSURE_METERING_CENTER ? exp(-8.0 * dot(offset, offset)) : 1.0);
}

vec2 meter_read(vec2 pixel, sampler2D source, vec2 source_size, int metering)
{
  ivec2 first = METER_BLOCK * ivec2(pixel);
  ivec2 end = min(first + METER_BLOCK, ivec2(source_size));
  vec2 sum = vec2(0.0);
  for (int y = first.y; y < end.y; y++) {
    for (int x = first.x; x < end.x; x++) {
      vec4 color = texelFetch(source, ivec2(x, y), 0);
      float stops = log2(clamp(luma(straight(color)), 1e-9, 1e9));
      float covered = min(coverage(color), 1.0);
      /* A black backdrop would drag the mean down without end. */
      float weight = covered * smoothstep(-17.0, -14.0, stops);
      vec2 reading = metering == AUTO_EXPOSURE_METERING_MEAN ?
                         vec2(clamp(max3(color.rgb), 0.0, 65504.0), covered) :
                         weight * vec2(stops, 1.0);
      sum += meter_weight((vec2(x, y) + 0.5) / source_size, metering) * reading;
    }
  }
  return sum;
}

/* The target exposure in stops, and its weight: 0 if there was nothing to measure. */
vec2 meter_stops(vec2 sums, int metering, float compensation, float max_brighten, float max_darken)
{
  float mean = sums.x / max(sums.y, 1e-30);
  mean = metering == AUTO_EXPOSURE_METERING_MEAN ? log2(max(mean, 1e-9)) : mean;
  float stops = log2(0.18) + compensation - mean;
  return sums.y > 0.0 ? vec2(clamp(stops, -max_darken, max_brighten), 1.0) : vec2(0.0);
}

/* Moves the exposure toward its target. Black frames hold it, while its weight decays. */
vec2 meter_adapt(vec2 wanted, vec2 previous, vec2 lags)
{
  if (wanted.y <= 0.0) {
    return vec2(previous.x, previous.y * max(lags.x, lags.y));
  }
  return vec2(mix(wanted.x, previous.x, previous.y * (wanted.x > previous.x ? lags.x : lags.y)), 1.0);
}

vec3 auto_exposure(vec3 color, sampler2D stops)
{
  vec2 exposure = texelFetch(stops, ivec2(0), 0).xy;
  return color * exp2(exposure.x * exposure.y);
}
