/* Camera shake: translates, rotates and zooms the image, which is mirrored past its border.
 * Resampling is conservative, with linear reconstruction and the monotonized central slope limiter. */

/* The limited slope: the mean of the steps to both neighbors, but 0 at a peak, and at most twice
 * the smaller step. */
vec4 shake_slope(vec4 before, vec4 own, vec4 after)
{
  vec4 left = own - before, right = after - own;
  return 2.0 * clamp(0.25 * (left + right), min(max(left, right), 0.0), max(min(left, right), 0.0));
}

/* The mean of a pixel that is `extent` texels large, with each texel as a tilted plane. It keeps the
 * detail that a bilinear tap would soften in bands, and draws no dark ring around a highlight.
 * Unlike `tap_sharp` it also keeps the sum, so a small lamp does not flicker as it moves. */
vec4 shake_tap(sampler2D source, vec2 source_size, vec2 position, float extent)
{
  vec2 corner = floor(position + 0.5);
  float reach = 0.5 * max(extent, 0.7); /* a smaller one would show texels as blocks */
  vec2 low = position - corner - reach, high = position - corner + reach;
  vec2 share = clamp(0.5 * high / reach, 0.0, 1.0);
  /* The middles of its parts before and after the corner, from those of their texels. */
  vec2 first = 0.5 * (low + min(high, 0.0) + 1.0), second = 0.5 * (max(low, 0.0) + high - 1.0);

  ivec4 x = ivec4(clamp(corner.x + vec4(-2.0, -1.0, 0.0, 1.0), 0.0, source_size.x - 1.0));
  vec4 sum = vec4(0.0), least = vec4(3e38), most = vec4(-3e38);
  /* One row at a time: all twelve texels at once would take too many registers. */
  for (int row = 0; row < not_unrolled(2); row++) {
    ivec3 y = ivec3(clamp(corner.y + float(row) + vec3(-2.0, -1.0, 0.0), 0.0, source_size.y - 1.0));
    float up = row == 0 ? first.y : second.y;
    vec4 a = texelFetch(source, ivec2(x.y, y.y), 0), b = texelFetch(source, ivec2(x.z, y.y), 0);
    vec4 in_a = a + first.x * shake_slope(texelFetch(source, ivec2(x.x, y.y), 0), a, b) +
                up * shake_slope(texelFetch(source, ivec2(x.y, y.x), 0), a, texelFetch(source, ivec2(x.y, y.z), 0));
    vec4 in_b = b + second.x * shake_slope(a, b, texelFetch(source, ivec2(x.w, y.y), 0)) +
                up * shake_slope(texelFetch(source, ivec2(x.z, y.x), 0), b, texelFetch(source, ivec2(x.z, y.z), 0));
    sum += (row == 0 ? 1.0 - share.y : share.y) * mix(in_a, in_b, share.x);
    least = min(least, min(a, b));
    most = max(most, max(a, b));
  }
  return clamp(sum, least, most);
}

vec4 shake(vec2 uv, sampler2D source, vec2 source_size, vec2 offset, float angle, float zoom)
{
  vec2 from_center = (frame_place(uv) - 0.5 * frame_extent()) / zoom;
  vec2 seen = cos(angle) * from_center + sin(angle) * vec2(from_center.y, -from_center.x) - offset;
  vec2 position = buffer_uv(0.5 + seen / frame_extent()) * source_size;
  position = source_size - abs(source_size - abs(position));
  return shake_tap(source, source_size, position, 1.0 / zoom);
}
