/* Downsampling, upsampling and convolution.
 *
 * Positions are in pixels, not in uv, so that a level's texel is exactly two of the level below and
 * odd sizes shift nothing. Only `resize_bilinear` stretches one image over the other. */

/* The uv of `position` with the image mirrored at its border, which neither loses nor gains light.
 * `position` and `extent`, the image's size, are in texels. */
vec2 mirrored_uv(vec2 position, vec2 extent, vec2 source_texel)
{
  return (extent - abs(extent - abs(position))) * source_texel;
}

vec4 tap_corners(sampler2D source, vec2 low, vec2 high)
{
  return tap(source, low) + tap(source, vec2(high.x, low.y)) + tap(source, vec2(low.x, high.y)) +
         tap(source, high);
}

/* [1, 3, 3, 1] / 8 along each axis, in four taps. */
/* @filter */
vec4 downsample_half(vec2 pixel, sampler2D source, vec2 source_texel, float shift)
{
  vec2 low = (2.0 * pixel + shift - 0.75) * source_texel;
  return 0.25 * tap_corners(source, low, low + 1.5 * source_texel);
}

/* Two clamped halvings in one: [1, 3, 6, 10, 12, 12, 10, 6, 3, 1] / 64 along each axis, in five taps. */
/* @filter */
/* @taps 25 */
vec4 downsample_quarter(vec2 pixel, sampler2D source, vec2 source_texel, float shift)
{
  vec2 middle = (4.0 * pixel + shift) * source_texel;
  vec2 near = 1.875 * source_texel, far = 3.75 * source_texel;
  vec4 sum = vec4(0.0);
  for (int row = 0; row < not_unrolled(5); row++) {
    vec2 at = vec2(middle.x, middle.y + float(row - 2) * near.y);
    vec4 line = 6.0 * tap(source, at) +
                4.0 * (tap(source, vec2(at.x - near.x, at.y)) + tap(source, vec2(at.x + near.x, at.y))) +
                tap(source, vec2(at.x - far.x, at.y)) + tap(source, vec2(at.x + far.x, at.y));
    sum += (row == 2 ? 6.0 : ((row & 1) == 1 ? 4.0 : 1.0)) / 256.0 * line;
  }
  return sum;
}

/* One of the eight (offset, weight) that a matrix holds. */
vec2 packed_tap(mat4 taps, int index) { return (index & 1) == 0 ? taps[index / 2].xy : taps[index / 2].zw; }

/* A symmetric kernel. `taps` holds (offset, weight) for each of `pairs` taps on one side. */
/* @filter */
vec4 convolve(
    vec2 uv, vec2 texel, sampler2D source, vec2 axis, float center, mat4 taps, const int pairs)
{
  vec4 sum = center * tap(source, uv);
  for (int i = 0; i < pairs; i++) {
    vec2 entry = packed_tap(taps, i);
    vec2 offset = entry.x * axis * texel;
    sum += entry.y * (tap(source, uv + offset) + tap(source, uv - offset));
  }
  return sum;
}

/* `convolve` along both axes at once, for up to two pairs. `rows` is `pairs` again, as a uniform:
 * unrolled, all fetches would be in flight together, and RDNA 3 would run few waves. */
/* @filter */
/* @taps 4 * pairs * pairs + 4 * pairs + 1 */
vec4 convolve_both(vec2 uv, vec2 texel, sampler2D source, vec2 centers, mat4 across, vec4 up,
                   const int pairs, int rows)
{
  const vec2 axis = vec2(1.0, 0.0);
  vec4 sum = centers.y * convolve(uv, texel, source, axis, centers.x, across, pairs);
  for (int i = 0; i < rows; i++) {
    vec2 entry = i == 0 ? up.xy : up.zw;
    vec2 offset = vec2(0.0, entry.x * texel.y);
    sum += entry.y * (convolve(uv + offset, texel, source, axis, centers.x, across, pairs) +
                      convolve(uv - offset, texel, source, axis, centers.x, across, pairs));
  }
  return sum;
}

/* A cubic B-spline in four bilinear taps. `position` is in texels of `source`. */
vec4 tap_cubic(sampler2D source, vec2 source_texel, vec2 position)
{
  vec2 base = floor(position - 0.5);
  vec2 f = position - 0.5 - base;
  vec2 g = 1.0 - f;
  vec2 w0 = g * g * g / 6.0;
  vec2 w3 = f * f * f / 6.0;
  vec2 w1 = 2.0 / 3.0 - f * f * (1.0 - 0.5 * f);
  vec2 left = w0 + w1;
  vec2 right = 1.0 - left;
  vec2 low = (base - 0.5 + w1 / left) * source_texel;
  vec2 high = (base + 1.5 + w3 / right) * source_texel;
  return mix(mix(tap(source, low), tap(source, vec2(high.x, low.y)), right.x),
             mix(tap(source, vec2(low.x, high.y)), tap(source, high), right.x),
             right.y);
}

/* Catmull-Rom, which keeps detail that a bilinear tap would soften in bands. The four corner taps
 * weigh next to nothing and are left out. Staying within the taps' range keeps dark rings from
 * forming around highlights. */
vec4 tap_sharp(sampler2D source, vec2 source_texel, vec2 position)
{
  vec2 base = floor(position - 0.5) + 0.5;
  vec2 f = position - base;
  vec2 before = -0.5 * f * (1.0 - f) * (1.0 - f);
  vec2 after = -0.5 * f * f * (1.0 - f);
  vec2 inner = 1.0 - before - after;
  vec2 middle = (base + f * (0.5 + f * (2.0 - 1.5 * f)) / inner) * source_texel;
  vec2 low = (base - 1.0) * source_texel, high = (base + 2.0) * source_texel;

  vec4 center = tap(source, middle);
  vec4 left = tap(source, vec2(low.x, middle.y)), right = tap(source, vec2(high.x, middle.y));
  vec4 below = tap(source, vec2(middle.x, low.y)), above = tap(source, vec2(middle.x, high.y));
  vec4 sharp = center + before.x * (left - center) + after.x * (right - center) +
               before.y * (below - center) + after.y * (above - center);
  return clamp(sharp,
               min(center, min(min(left, right), min(below, above))),
               max(center, max(max(left, right), max(below, above))));
}

/* Samples an image that is scaled and cropped to fill the frame. */
vec4 tap_covering(sampler2D picture, vec2 picture_size, vec2 uv)
{
  vec2 needed = frame_extent() / picture_size;
  vec2 place = 0.5 + (frame_uv(uv) - 0.5) * needed / max(needed.x, needed.y);
  vec2 rim = 0.5 / picture_size;
  return max(tap(picture, clamp(place, rim, 1.0 - rim)), 0.0);
}

/* A texel of a user's picture, as it shows on black. */
vec3 on_black(vec4 texel, bool is_straight) { return is_straight ? texel.rgb * texel.a : texel.rgb; }

vec4 upsample_cubic(vec2 pixel, sampler2D source, vec2 source_texel, float factor, float shift)
{
  return tap_cubic(source, source_texel, pixel / factor + shift);
}

vec4 upsample_bilinear(vec2 pixel, sampler2D source, vec2 source_texel, vec2 factor, vec2 shift)
{
  return tap(source, (pixel / factor + shift) * source_texel);
}

vec4 resize_bilinear(vec2 uv, sampler2D source) { return tap(source, uv); }

/* Upsamples by a fractional factor. A bilinear tap is the mean of a box one texel wide, and that
 * box is cut to whole pixels here, which keeps the sum. */
vec4 upsample_fractional(vec2 pixel, sampler2D source, vec2 source_texel, vec2 factor)
{
  vec2 corner = floor(pixel / factor + 0.5);
  vec2 offset = clamp((pixel - corner * factor) / floor(factor), -0.5, 0.5);
  return tap(source, (corner + offset) * source_texel);
}

/* Downsamples by a whole factor, under a tent that reaches `factor` pixels each way. A tap reads
 * two. */
/* @filter */
vec4 downsample_tent(vec2 pixel, sampler2D source, vec2 source_texel, ivec2 factor)
{
  vec2 reach = vec2(factor);
  vec2 middle = pixel * reach;
  vec2 first = floor(middle - reach + 0.25) + 0.5;
  vec4 sum = vec4(0.0);
  for (int y = 0; y < factor.y; y++) {
    for (int x = 0; x < factor.x; x++) {
      vec2 position = first + 2.0 * vec2(float(x), float(y));
      vec2 second = reach - abs(position + 1.0 - middle);
      vec2 both = reach - abs(position - middle) + second;
      sum += both.x * both.y * tap(source, (position + second / both) * source_texel);
    }
  }
  return sum / (reach.x * reach.x * reach.y * reach.y);
}

/* The sum of 8×8 texels: one step of a parallel reduction. */
vec4 sum_blocks(vec2 pixel, sampler2D source, vec2 source_size)
{
  ivec2 first = 8 * ivec2(pixel), end = min(first + 8, ivec2(source_size));
  vec4 sum = vec4(0.0);
  for (int y = first.y; y < end.y; y++) {
    for (int x = first.x; x < end.x; x++) {
      sum += texelFetch(source, ivec2(x, y), 0);
    }
  }
  return sum;
}
